#include "codecs/exif/directories.hpp"
#include "core/numbers.hpp"

namespace pixweld::exif {

const Tag* anchored_note(const Exif& exif) {
    using namespace std::string_view_literals;
    // These count their offsets from their own start, and say their own byte order.
    constexpr std::array free_standing = {"Nikon\0\2"sv, "OLYMPUS\0"sv, "OM SYSTEM"sv,
                                          "FUJIFILM"sv,  "Apple iOS"sv, "PENTAX \0"sv};
    constexpr std::size_t least_directory = 14;
    const auto note = std::ranges::find(exif.camera, maker_note, &Tag::number);
    if (note == exif.camera.end() || note->data.size() < least_directory) return nullptr;
    const std::string_view content = note->string();
    // A directory's types have zero bytes. Text has none, except as padding.
    const bool is_text = content.find_first_not_of('\0', content.find('\0')) == std::string_view::npos;
    const auto starts = [content](std::string_view mark) { return content.starts_with(mark); };
    return is_text || std::ranges::any_of(free_standing, starts) ? nullptr : &*note;
}

DirectoryWriter::DirectoryWriter(Dialect dialect, std::uint64_t start, const Exif& exif, bool note_stays)
    : dialect_(dialect),
      start_(start),
      exif_(exif),
      staying_note_(note_stays ? anchored_note(exif) : nullptr) {}

std::uint64_t DirectoryWriter::add(const std::vector<Tag>& tags) {
    std::vector<std::uint32_t> children;
    if (!exif_.camera.empty() || !exif_.interoperability.empty()) children.push_back(camera_pointer);
    if (!exif_.gps.empty()) children.push_back(gps_pointer);
    const std::uint64_t offset = add(tags, children);
    link_ = offset + dialect_.count_size() + (tags.size() + children.size()) * dialect_.entry_size();
    return offset;
}

std::uint64_t DirectoryWriter::add(const std::vector<Tag>& tags, const std::vector<std::uint32_t>& children) {
    std::vector<std::pair<std::uint32_t, const Tag*>> entries;
    entries.reserve(tags.size() + children.size());
    for (const Tag& tag : tags) entries.emplace_back(tag.number, &tag);
    for (const std::uint32_t pointer : children) entries.emplace_back(pointer, nullptr);
    std::ranges::sort(entries);

    const std::size_t field_size = dialect_.offset_size();
    const std::uint64_t offset =
        allocate(dialect_.count_size() + entries.size() * dialect_.entry_size() + field_size);
    std::uint64_t position = offset;
    const auto put = [&](std::uint64_t value, std::size_t size) {
        dialect_.store(value, at(position, size));
        position += size;
    };
    put(entries.size(), dialect_.count_size());
    for (const auto& [number, tag] : entries) {
        const int pointer_type = dialect_.wide ? wide_pointers : Tag::longs;
        put(number, 2);
        put(static_cast<std::uint64_t>(tag != nullptr ? tag->type : pointer_type), 2);
        put(tag != nullptr ? tag->count : 1, field_size);
        if (tag == nullptr || tag == staying_note_) {
            put(tag == nullptr ? add_child(number) : exif_.note_offset, field_size);
            continue;
        }
        const std::size_t size = tag->data.size();
        const std::uint64_t place = size <= field_size ? position : allocate(size);
        put(place == position ? 0 : place, field_size);
        std::ranges::copy(tag->data, at(place, size).begin());
        dialect_.convert(tag->type, at(place, size));
    }
    return offset;
}

std::uint64_t DirectoryWriter::add_child(std::uint32_t pointer) {
    if (pointer == gps_pointer) return add(exif_.gps, {});
    if (pointer == interoperability_pointer) return add(exif_.interoperability, {});
    if (exif_.interoperability.empty()) return add(exif_.camera, {});
    return add(exif_.camera, {interoperability_pointer});
}

std::uint64_t DirectoryWriter::allocate(std::size_t size) {
    std::uint64_t offset = start_ + bytes_.size();
    if (staying_note_ != nullptr && offset + size > exif_.note_offset)
        offset = std::max(offset, round_up(exif_.note_offset + staying_note_->data.size(), 2));
    bytes_.resize(round_up(offset + size - start_, 2));
    return offset;
}

std::span<std::byte> DirectoryWriter::at(std::uint64_t offset, std::size_t size) {
    return std::span(bytes_).subspan(offset - start_, size);
}

}  // namespace pixweld::exif
