// The entries of one directory as the file has them. libtiff would round rationals, mend lists that are too
// short, and pass over the tags that it does not expect.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codecs/exif/directories.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

class Entries {
public:
    using Entry = exif::DirectoryReader::Entry;

    /// Reads as much of the directory at `offset` as is there. `file` must outlive the object.
    Entries(const platform::File& file, exif::Dialect dialect, std::uint64_t offset);

    /// Whether it is all there and, unlike most runs of random bytes or of zeros, has mostly entries of known
    /// types.
    bool is_sound() const;

    /// Null if the directory lacks the tag.
    const Entry* find(std::uint32_t tag) const;
    bool has(std::uint32_t tag) const { return find(tag) != nullptr; }

    /// How many values the file gives the tag; 0 if it has none.
    std::uint64_t count(std::uint32_t tag) const { return has(tag) ? find(tag)->count : 0; }

    /// Unset, empty or 0 if the tag is absent, damaged or of another type.
    std::optional<Tag> value(std::uint32_t tag);
    std::string text(std::uint32_t tag);
    std::uint64_t number(std::uint32_t tag);
    std::vector<std::uint64_t> offsets(std::uint32_t tag);

    exif::DirectoryReader& reader() { return reader_; }
    const exif::DirectoryReader::Directory& directory() const { return directory_; }

private:
    exif::DirectoryReader reader_;
    exif::DirectoryReader::Directory directory_;
};

}  // namespace pixweld::tiff
