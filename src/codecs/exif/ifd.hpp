// Reads and writes IFDs (image file directories), the tables of tags that TIFF, BigTIFF and EXIF are made of.
// The tags are not interpreted here. The reader accepts any input: damage gives empty results rather than
// exceptions.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "codecs/tag.hpp"

namespace pixweld::exif {

inline constexpr std::uint32_t sub_ifds_tag = 330, exif_ifd_tag = 34665, gps_ifd_tag = 34853,
                               interoperability_ifd_tag = 40965, maker_note = 37500, user_comment = 37510;

// The field types IFD, LONG8 and IFD8, which Tag has no names for.
inline constexpr int ifd_type = 13, long8_type = 16, ifd8_type = 18;

/// The bytes in one value of a field type, or 0 for an unknown type.
std::size_t size_of_type(int type);

/// Reverses each group of `size` bytes.
void reverse_each(std::span<std::byte> bytes, std::size_t size);

/// The byte order of a TIFF structure, and whether it is classic TIFF or BigTIFF.
struct TiffVariant {
    bool big_endian = false;
    bool is_bigtiff = false;

    /// The bytes in an offset, in an IFD's count of entries, and in one entry.
    std::size_t offset_size() const { return is_bigtiff ? 8 : 4; }
    std::size_t count_size() const { return is_bigtiff ? 8 : 2; }
    std::size_t entry_size() const { return is_bigtiff ? 20 : 12; }

    /// Reads or writes an unsigned integer that fills `bytes`, in the file's byte order.
    std::uint64_t load(std::span<const std::byte> bytes) const;
    void store(std::uint64_t value, std::span<std::byte> bytes) const;

    /// Converts values from the file's byte order to the machine's, or back.
    void convert(int type, std::span<std::byte> values) const;

    /// The file's header, which points to the IFD at the offset `first_directory`.
    std::vector<std::byte> header(std::uint64_t first_directory) const;
};

/// Safe on hostile input: it stays inside the file, visits each IFD once, and reads at most twice the file's
/// size in total.
class IfdReader {
public:
    /// Fills a span with the bytes at an offset. The range always lies inside the file.
    using Source = std::function<void(std::uint64_t, std::span<std::byte>)>;

    struct Entry {
        std::uint32_t number;
        int type;
        std::uint64_t count;
        std::array<std::byte, 8> field;  ///< The values if they fit, or else their offset.
    };

    struct Ifd {
        std::vector<Entry> entries;
        std::uint64_t next = 0;    ///< The offset of the next IFD, or 0.
        bool is_complete = false;  ///< `entries` has as many as the IFD declares.
    };

    IfdReader(Source source, std::uint64_t size, TiffVariant variant)
        : source_(std::move(source)), size_(size), read_budget_(2 * size), variant_(variant) {}

    /// A reader of the same file, with no IFDs visited and a full read budget.
    IfdReader fresh_copy() const { return {source_, size_, variant_}; }

    TiffVariant variant() const { return variant_; }
    std::uint64_t size() const { return size_; }

    /// Reads as much of the IFD at `offset` as the file has. It is empty if it was visited before.
    Ifd directory(std::uint64_t offset);

    /// The entry's value, or unset if it is damaged. Text always gets a final zero.
    std::optional<Tag> value(const Entry& entry);

    /// The first value of an entry of unsigned integers, or 0.
    std::uint64_t number(const Entry& entry);

    /// All values of an entry of unsigned integers. Empty if it is damaged or of another type.
    std::vector<std::uint64_t> numbers(const Entry& entry);

    /// The entry's `field` as a file offset, which it is only if the values do not fit there.
    std::uint64_t offset(const Entry& entry) const;

    /// Copies a range that must lie inside the file. It does not count towards the read budget.
    std::vector<std::byte> copy(std::uint64_t offset, std::uint64_t size) const;

private:
    /// Empty unless the whole range lies inside the file and within the read budget.
    std::vector<std::byte> read(std::uint64_t offset, std::uint64_t size);

    Source source_;
    std::uint64_t size_;
    std::uint64_t read_budget_;
    TiffVariant variant_;
    std::set<std::uint64_t> visited_;
};

/// Serialises one image's IFD, its values and its EXIF IFDs into consecutive bytes.
class IfdWriter {
public:
    /// The bytes will be written at the even offset `start`. With `keeps_note_offset`, they leave the maker
    /// note's original range free, and the caller writes the note there. `exif` must outlive the writer.
    IfdWriter(TiffVariant variant, std::uint64_t start, const Exif& exif, bool keeps_note_offset);

    /// Adds the IFD and returns its offset in the file. Rationals must be pairs of integers.
    std::uint64_t add(const std::vector<Tag>& tags);

    /// The file offset of the added IFD's next-IFD field, which is 0 until the caller overwrites it.
    std::uint64_t link() const { return link_; }

    const std::vector<std::byte>& bytes() const { return bytes_; }

private:
    /// `children` are the numbers of the tags that point to further IFDs, which are added too.
    std::uint64_t add(const std::vector<Tag>& tags, const std::vector<std::uint32_t>& children);
    std::uint64_t add_child(std::uint32_t pointer);
    std::uint64_t add_maker_note(const Tag& note);
    /// Reserves `size` bytes, clear of any maker note that keeps its offset. Returns their file offset.
    std::uint64_t allocate(std::size_t size);
    std::span<std::byte> at(std::uint64_t offset, std::size_t size);

    TiffVariant variant_;
    std::uint64_t start_;
    const Exif& exif_;
    const Tag* fixed_note_;  ///< The maker note that keeps its original offset, or null.
    std::uint64_t link_ = 0;
    std::vector<std::byte> bytes_;
};

/// The maker note, if there is one that depends on its offset or on the file's byte order. Otherwise null.
const Tag* anchored_maker_note(const Exif& exif);

/// A maker note keeps its offset only up to this one. Beyond it, the gap before the note would waste too
/// much.
inline constexpr std::uint64_t max_maker_note_offset = 1 << 18;

/// Called by a writer that cannot leave the `anchored_maker_note` at its offset. It reports a loss, unless
/// the note's offsets can be corrected, as most can.
void report_moved_maker_note(const Exif& exif, Findings& findings);

template <class Number>
Tag tag_of(std::uint32_t number, int type, const std::vector<Number>& values) {
    Tag tag{.number = number, .type = type};
    tag.set_numbers(values);
    return tag;
}

}  // namespace pixweld::exif
