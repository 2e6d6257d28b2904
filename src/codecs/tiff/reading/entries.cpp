#include "codecs/tiff/reading/entries.hpp"

#include <algorithm>

#include "pixweld/error.hpp"

namespace pixweld::tiff {

IfdEntries::IfdEntries(const platform::File& file, exif::TiffVariant variant, std::uint64_t offset)
    : reader_(
          [&file](std::uint64_t position, std::span<std::byte> bytes) {
              if (file.read(position, bytes) != bytes.size()) throw FileError("cannot read its tags");
          },
          file.size(), variant),
      directory_(reader_.directory(offset)) {}

bool IfdEntries::is_valid() const {
    const auto is_known = [](const Entry& entry) { return exif::size_of_type(entry.type) > 0; };
    const auto known = std::ranges::count_if(directory_.entries, is_known);
    return directory_.is_complete && 2 * known > std::ssize(directory_.entries);
}

const IfdEntries::Entry* IfdEntries::find(std::uint32_t tag) const {
    const auto found = std::ranges::find(directory_.entries, tag, &Entry::number);
    return found == directory_.entries.end() ? nullptr : &*found;
}

std::optional<Tag> IfdEntries::value(std::uint32_t tag) {
    return has(tag) ? reader_.value(*find(tag)) : std::nullopt;
}

std::string IfdEntries::text(std::uint32_t tag) {
    const std::optional<Tag> found = value(tag);
    return found && found->type == Tag::text ? std::string(found->string()) : std::string();
}

std::uint64_t IfdEntries::number(std::uint32_t tag) { return has(tag) ? reader_.number(*find(tag)) : 0; }

std::vector<std::uint64_t> IfdEntries::offsets(std::uint32_t tag) {
    const std::optional<Tag> found = value(tag);
    if (!found) return {};
    if (found->type == exif::long8_type || found->type == exif::ifd8_type)
        return found->numbers<std::uint64_t>();
    if (found->type != Tag::longs && found->type != exif::ifd_type) return {};
    const std::vector narrow = found->numbers<std::uint32_t>();
    return {narrow.begin(), narrow.end()};
}

}  // namespace pixweld::tiff
