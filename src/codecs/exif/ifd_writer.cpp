// IfdWriter and the relocation of maker notes, which are declared in ifd.hpp.
#include "codecs/exif/ifd.hpp"
#include "codecs/exif/maker_note.hpp"
#include "core/numbers.hpp"

namespace pixweld::exif {
namespace {

/// Corrects the offsets in a copy of the maker note's `data`, which is to be written at `offset`.
void move_note(const Exif& exif, std::span<std::byte> data, std::uint64_t offset) {
    const MakerNoteLayout& layout = *exif.maker_note_layout;
    for (const std::size_t value_offset : layout.offsets) {
        const std::span field = data.subspan(value_offset, 4);
        layout.variant.store(layout.variant.load(field) + offset - exif.maker_note_offset, field);
    }
}

}  // namespace

const Tag* anchored_maker_note(const Exif& exif) {
    const auto note = std::ranges::find(exif.camera, maker_note, &Tag::number);
    return note == exif.camera.end() || !exif.maker_note_layout ||
                   exif.maker_note_layout->is_position_independent
               ? nullptr
               : &*note;
}

void report_moved_maker_note(const Exif& exif, Findings& findings) {
    if (exif.maker_note_layout->can_move) return;
    findings.lose(
        "programs may misread the camera's maker note, which cannot keep its offset and byte order");
}

IfdWriter::IfdWriter(TiffVariant variant, std::uint64_t start, const Exif& exif, bool keeps_note_offset)
    : variant_(variant),
      start_(start),
      exif_(exif),
      fixed_note_(keeps_note_offset ? anchored_maker_note(exif) : nullptr) {}

std::uint64_t IfdWriter::add(const std::vector<Tag>& tags) {
    std::vector<std::uint32_t> children;
    if (!exif_.camera.empty() || !exif_.interoperability.empty()) children.push_back(exif_ifd_tag);
    if (!exif_.gps.empty()) children.push_back(gps_ifd_tag);
    const std::uint64_t offset = add(tags, children);
    link_ = offset + variant_.count_size() + (tags.size() + children.size()) * variant_.entry_size();
    return offset;
}

std::uint64_t IfdWriter::add(const std::vector<Tag>& tags, const std::vector<std::uint32_t>& children) {
    std::vector<std::pair<std::uint32_t, const Tag*>> entries;
    entries.reserve(tags.size() + children.size());
    for (const Tag& tag : tags) entries.emplace_back(tag.number, &tag);
    for (const std::uint32_t pointer : children) entries.emplace_back(pointer, nullptr);
    std::ranges::sort(entries);

    const std::size_t field_size = variant_.offset_size();
    const std::uint64_t offset =
        allocate(variant_.count_size() + entries.size() * variant_.entry_size() + field_size);
    std::uint64_t position = offset;
    const auto put = [&](std::uint64_t value, std::size_t size) {
        variant_.store(value, at(position, size));
        position += size;
    };
    put(entries.size(), variant_.count_size());
    for (const auto& [number, tag] : entries) {
        const int pointer_type = variant_.is_bigtiff ? ifd8_type : Tag::longs;
        put(number, 2);
        put(static_cast<std::uint64_t>(tag != nullptr ? tag->type : pointer_type), 2);
        put(tag != nullptr ? tag->count : 1, field_size);
        if (tag == nullptr || (number == maker_note && &tags == &exif_.camera && exif_.maker_note_layout)) {
            put(tag == nullptr ? add_child(number) : add_maker_note(*tag), field_size);
            continue;
        }
        const std::size_t size = tag->data.size();
        const std::uint64_t value_offset = size <= field_size ? position : allocate(size);
        put(value_offset == position ? 0 : value_offset, field_size);
        std::ranges::copy(tag->data, at(value_offset, size).begin());
        variant_.convert(tag->type, at(value_offset, size));
        // UserComment has the type UNDEFINED, but its UTF-16 text is in the file's byte order.
        if (number == user_comment && variant_.big_endian != exif_.big_endian &&
            tag->string().starts_with({"UNICODE\0", 8}))
            reverse_each(at(value_offset, size).subspan(8), 2);
    }
    return offset;
}

std::uint64_t IfdWriter::add_child(std::uint32_t pointer) {
    if (pointer == gps_ifd_tag) return add(exif_.gps, {});
    if (pointer == interoperability_ifd_tag) return add(exif_.interoperability, {});
    if (exif_.interoperability.empty()) return add(exif_.camera, {});
    return add(exif_.camera, {interoperability_ifd_tag});
}

std::uint64_t IfdWriter::add_maker_note(const Tag& note) {
    if (&note == fixed_note_) return exif_.maker_note_offset + exif_.maker_note_layout->start;
    const std::uint64_t value_offset = allocate(note.data.size());
    std::ranges::copy(note.data, at(value_offset, note.data.size()).begin());
    move_note(exif_, at(value_offset, note.data.size()), value_offset);
    return value_offset + exif_.maker_note_layout->start;
}

std::uint64_t IfdWriter::allocate(std::size_t size) {
    std::uint64_t offset = start_ + bytes_.size();
    if (fixed_note_ != nullptr && offset + size > exif_.maker_note_offset)
        offset = std::max(offset, round_up(exif_.maker_note_offset + fixed_note_->data.size(), 2));
    bytes_.resize(round_up(offset + size - start_, 2));
    return offset;
}

std::span<std::byte> IfdWriter::at(std::uint64_t offset, std::size_t size) {
    return std::span(bytes_).subspan(offset - start_, size);
}

}  // namespace pixweld::exif
