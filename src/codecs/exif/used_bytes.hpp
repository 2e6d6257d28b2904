// Maps the bytes of a TIFF or an EXIF block that its IFDs account for. Any other data is not copied to the
// output, so it must be noticed, and so must the private tags that point to it.
#pragma once

#include <map>

#include "codecs/exif/ifd.hpp"

namespace pixweld::exif {

/// The offset just past the last byte of the IFD at `offset` and of its values. Reads nothing. `previous` is
/// the offset of the IFD before it, or 0.
std::uint64_t end_of(const IfdReader& reader, const IfdReader::Ifd& directory, std::uint64_t offset,
                     std::uint64_t previous);

class UsedBytes {
public:
    /// Walks all IFDs from the first, and marks their values, strips, tiles and thumbnails as used.
    UsedBytes(const IfdReader& reader, std::uint64_t first_directory);

    /// Marks bytes to which no IFD points, such as the later images of a stack.
    void add(std::uint64_t offset, std::uint64_t size);

    /// Marks the values and previews of a maker note, which may lie outside its stated length.
    void add_maker_note(const Exif& exif);

    /// The offset just past the last used byte.
    std::uint64_t end() const { return used_.rbegin()->second; }

    /// How far the used bytes may once have reached, if they end with a compressed strip or tile that an
    /// in-place update has made shorter.
    std::uint64_t end_before_update() const { return last_block_.end == end() ? last_block_.max_end : end(); }

    /// Drops the private tags that point to unaccounted data, as that data is not copied.
    void drop_offset_tags(std::vector<Tag>& tags, Findings& findings);

    /// Searches `bytes` for the entry table of an image's IFD, such as one that an editor has abandoned.
    /// Returns its start and its end.
    std::optional<std::pair<std::size_t, std::size_t>> find_directory(std::span<const std::byte> bytes) const;

private:
    /// Marks the strips, tiles, free space and thumbnail that an IFD lists.
    void add_blocks(const IfdReader::Ifd& directory);
    /// Whether `offset` lies in unused bytes that are neither blank nor inside an abandoned IFD's table.
    bool points_to_data(std::uint64_t offset);

    /// A range of unused bytes.
    struct Gap {
        bool is_blank = true;
        std::uint64_t abandoned_end = 0;  ///< If the gap starts with an abandoned IFD: the end of its table.
    };

    /// A strip or tile: where it ends, and where it could end at most.
    struct Block {
        std::uint64_t end = 0;
        std::uint64_t max_end = 0;
    };

    IfdReader reader_;
    /// Maps the start of each used range to its end. No two touch.
    std::map<std::uint64_t, std::uint64_t> used_;
    std::map<std::uint64_t, Gap> gaps_;  ///< The gaps that have been read so far, by start.
    Block last_block_;                   ///< The block that ends last in the file.
};

}  // namespace pixweld::exif
