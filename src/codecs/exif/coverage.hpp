// Which bytes of a TIFF or of an EXIF block are in use, so that data outside its structure can be noticed.
#pragma once

#include <map>

#include "codecs/exif/directories.hpp"

namespace pixweld::exif {

/// Just past the last byte of the directory at `offset` and of its values. Reads nothing. `previous` is the
/// offset of the directory before it, or 0.
std::uint64_t end_of(const DirectoryReader& reader, const DirectoryReader::Directory& directory,
                     std::uint64_t offset, std::uint64_t previous);

class Coverage {
public:
    /// Walks through all directories from the first, with their values, strips, tiles and thumbnails.
    Coverage(const DirectoryReader& reader, std::uint64_t first_directory);

    /// Adds bytes to which no directory leads, such as the further images of a stack.
    void add(std::uint64_t offset, std::uint64_t size);

    /// Adds the values and previews of a maker note, which may lie outside its stated length.
    void add_note(const Exif& exif);

    /// Just past the last byte in use.
    std::uint64_t end() const { return used_.rbegin()->second; }

    /// How far the bytes in use may once have reached, if they end with a compressed strip or tile that an
    /// update has made shorter.
    std::uint64_t former_end() const { return last_block_.end == end() ? last_block_.reach : end(); }

    /// Drops the private tags that point to data for which nothing else accounts, as that is not copied.
    void drop_pointers(std::vector<Tag>& tags, Findings& findings);

    /// Where `bytes` have the table of an image's directory, such as one that an editor has abandoned.
    /// Gives its start and its end.
    std::optional<std::pair<std::size_t, std::size_t>> find_directory(std::span<const std::byte> bytes) const;

private:
    void add_blocks(const DirectoryReader::Directory& directory);
    bool leads_to_data(std::uint64_t offset);

    /// A run of unused bytes.
    struct Gap {
        bool is_blank = true;
        std::uint64_t abandoned_end = 0;  ///< Of the table of a directory with which it starts.
    };

    struct Block {
        std::uint64_t end = 0;
        std::uint64_t reach = 0;
    };

    DirectoryReader reader_;
    std::map<std::uint64_t, std::uint64_t> used_;  ///< The end of each run, by its start. No two touch.
    std::map<std::uint64_t, Gap> gaps_;            ///< Those that have been read, by their starts.
    Block last_block_;
};

}  // namespace pixweld::exif
