// The raw entries of one IFD, read without libtiff, which would round rationals, pad lists that are too
// short, and skip the tags that it does not expect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codecs/exif/ifd.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

class IfdEntries {
public:
    using Entry = exif::IfdReader::Entry;

    /// Reads as much of the IFD at `offset` as the file has. `file` must outlive the object.
    IfdEntries(const platform::File& file, exif::TiffVariant variant, std::uint64_t offset);

    /// Whether the IFD is complete and, unlike most runs of random bytes or of zeros, has mostly entries of
    /// known types.
    bool is_valid() const;

    /// Null if the IFD lacks the tag.
    const Entry* find(std::uint32_t tag) const;
    bool has(std::uint32_t tag) const { return find(tag) != nullptr; }

    /// The tag's number of values, or 0 if it is absent.
    std::uint64_t count(std::uint32_t tag) const { return has(tag) ? find(tag)->count : 0; }

    /// Unset, empty or 0 if the tag is absent, damaged or of another type.
    std::optional<Tag> value(std::uint32_t tag);
    std::string text(std::uint32_t tag);
    std::uint64_t number(std::uint32_t tag);
    std::vector<std::uint64_t> offsets(std::uint32_t tag);

    exif::IfdReader& reader() { return reader_; }
    const exif::IfdReader::Ifd& directory() const { return directory_; }

private:
    exif::IfdReader reader_;
    exif::IfdReader::Ifd directory_;
};

}  // namespace pixweld::tiff
