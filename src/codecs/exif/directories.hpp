// The directories that TIFF, BigTIFF and EXIF are made of, with no meaning given to their tags.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "codecs/tag.hpp"

namespace pixweld::exif {

inline constexpr std::uint32_t sub_directories = 330, camera_pointer = 34665, gps_pointer = 34853,
                               interoperability_pointer = 40965, maker_note = 37500, user_comment = 37510;

// The types that Tag has no name for.
inline constexpr int pointers = 13, wide_longs = 16, wide_pointers = 18;

/// 0 for an unknown type.
std::size_t size_of_type(int type);

/// Reverses each run of `size` bytes.
void reverse_each(std::span<std::byte> bytes, std::size_t size);

struct Dialect {
    bool big_endian = false;
    bool wide = false;  ///< BigTIFF.

    std::size_t offset_size() const { return wide ? 8 : 4; }
    std::size_t count_size() const { return wide ? 8 : 2; }
    std::size_t entry_size() const { return wide ? 20 : 12; }

    std::uint64_t load(std::span<const std::byte> bytes) const;
    void store(std::uint64_t value, std::span<std::byte> bytes) const;

    /// Between the file's byte order and the machine's, either way.
    void convert(int type, std::span<std::byte> values) const;

    std::vector<std::byte> header(std::uint64_t first_directory) const;
};

/// Trusts nothing: it stays inside the file, visits a directory once, and reads at most twice the file.
class DirectoryReader {
public:
    /// Fills the bytes, which lie in the file, from an offset.
    using Source = std::function<void(std::uint64_t, std::span<std::byte>)>;

    struct Entry {
        std::uint32_t number;
        int type;
        std::uint64_t count;
        std::array<std::byte, 8> field;  ///< The values if they fit, and else their offset.
    };

    struct Directory {
        std::vector<Entry> entries;
        std::uint64_t next = 0;
        bool whole = false;
    };

    DirectoryReader(Source source, std::uint64_t size, Dialect dialect)
        : source_(std::move(source)), size_(size), allowance_(2 * size), dialect_(dialect) {}

    /// A reader of the same file that has read nothing yet.
    DirectoryReader afresh() const { return {source_, size_, dialect_}; }

    Dialect dialect() const { return dialect_; }
    std::uint64_t size() const { return size_; }

    /// As much of it as is there.
    Directory directory(std::uint64_t offset);

    /// Unset if the entry is damaged. Text is made to end with a zero.
    std::optional<Tag> value(const Entry& entry);

    /// The first value of an entry of unsigned integers, or 0.
    std::uint64_t number(const Entry& entry);

    /// All values of such an entry. Empty if it is damaged or of another type.
    std::vector<std::uint64_t> numbers(const Entry& entry);

    std::uint64_t offset(const Entry& entry) const;

    /// Bytes that lie in the file. They do not count towards the limit on reading.
    std::vector<std::byte> copy(std::uint64_t offset, std::uint64_t size) const;

private:
    /// Empty unless the file has them all.
    std::vector<std::byte> read(std::uint64_t offset, std::uint64_t size);

    Source source_;
    std::uint64_t size_;
    std::uint64_t allowance_;
    Dialect dialect_;
    std::set<std::uint64_t> visited_;
};

/// Lays out one image's directory, its values and EXIF's directories as a run of bytes.
class DirectoryWriter {
public:
    /// The run is for the even offset `start` of a file. With `note_stays` it leaves the maker note's old
    /// place free, and the caller puts the note there.
    DirectoryWriter(Dialect dialect, std::uint64_t start, const Exif& exif, bool note_stays);

    /// Returns the directory's offset. Rationals must be pairs of integers.
    std::uint64_t add(const std::vector<Tag>& tags);

    /// Where in the file the directory that was added points to the next one. It points to none.
    std::uint64_t link() const { return link_; }

    const std::vector<std::byte>& bytes() const { return bytes_; }

private:
    std::uint64_t add(const std::vector<Tag>& tags, const std::vector<std::uint32_t>& children);
    std::uint64_t add_child(std::uint32_t pointer);
    std::uint64_t add_note(const Tag& note);
    std::uint64_t allocate(std::size_t size);
    std::span<std::byte> at(std::uint64_t offset, std::size_t size);

    Dialect dialect_;
    std::uint64_t start_;
    const Exif& exif_;
    const Tag* staying_note_;
    std::uint64_t link_ = 0;
    std::vector<std::byte> bytes_;
};

/// The maker note, unless there is none or it can be read wherever it lies and whatever the file's byte
/// order.
const Tag* anchored_note(const Exif& exif);

/// A note that was further into its file is not worth the gap before it.
inline constexpr std::uint64_t farthest_note = 1 << 18;

/// For a writer that cannot leave the `anchored_note` where it was. Most notes are corrected for their new
/// place.
void report_moved_note(const Exif& exif, Findings& findings);

template <class Number>
Tag tag_of(std::uint32_t number, int type, const std::vector<Number>& values) {
    Tag tag{.number = number, .type = type};
    tag.set_numbers(values);
    return tag;
}

}  // namespace pixweld::exif
