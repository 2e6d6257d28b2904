#include "codecs/exif/exif.hpp"

#include <utility>

#include "codecs/exif/catalog.hpp"
#include "codecs/exif/extract_metadata.hpp"
#include "codecs/exif/used_bytes.hpp"
#include "core/numbers.hpp"

namespace pixweld::exif {
namespace {

constexpr std::size_t block_header_size = 8;

/// Serialises an EXIF block. With `keeps_note_offset`, the maker note is placed at its original offset.
std::vector<std::byte> block_of(const std::vector<Tag>& tags, const Exif& exif, bool keeps_note_offset) {
    const TiffVariant variant{.big_endian = exif.big_endian};
    IfdWriter writer(variant, block_header_size, exif, keeps_note_offset);
    std::vector block = variant.header(writer.add(tags));
    block.insert(block.end(), writer.bytes().begin(), writer.bytes().end());
    if (keeps_note_offset) {
        const std::vector<std::byte>& note = anchored_maker_note(exif)->data;
        block.resize(std::max(block.size(), exif.maker_note_offset + note.size()));
        std::ranges::copy(note, &block[exif.maker_note_offset]);
    }
    return block;
}

/// Drops the largest tags from `lists` until the block is shorter by `excess` bytes.
void drop_largest_tags(std::initializer_list<std::vector<Tag>*> lists, std::size_t excess,
                       Findings& findings) {
    std::vector<Tag*> all;
    for (std::vector<Tag>* list : lists) {
        for (Tag& tag : *list) all.push_back(&tag);
    }
    std::ranges::stable_sort(all, std::greater{}, [](const Tag* tag) { return tag->data.size(); });
    std::size_t saved = 0;
    for (auto next = all.begin(); next != all.end() && saved < excess; ++next) {
        Tag& tag = **next;
        saved += TiffVariant{}.entry_size() + (tag.data.size() > 4 ? round_up(tag.data.size(), 2) : 0);
        findings.drop(tag.name + " of that size", Cause::container, tag.role);
        tag.type = 0;  // Marks the tag for removal below.
    }
    for (std::vector<Tag>* list : lists) std::erase_if(*list, [](const Tag& tag) { return tag.type == 0; });
}

/// Takes nothing if the block would hold only the resolution, as every format has its own place for that.
std::vector<Tag> take_tags(Page& page) {
    std::vector<Tag> taken;
    std::vector<Tag> left;
    std::set<std::uint32_t> seen;
    for (const Tag& tag : page.tags)
        (belongs_in_exif_block(tag) && seen.insert(tag.number).second ? taken : left).push_back(tag);
    if (page.exif.empty() && !page.exif.states_orientation && std::ranges::all_of(taken, is_resolution))
        return {};
    page.tags = std::move(left);
    return stored_tags(std::move(taken), page.exif);
}

}  // namespace

void read_block(std::span<const std::byte> block, Page& page, Findings& findings) {
    using namespace std::string_view_literals;
    const auto starts_with = [&](std::string_view prefix) {
        return std::string_view(reinterpret_cast<const char*>(block.data()), block.size())
            .starts_with(prefix);
    };
    // JPEG's APP1 identifier, which some writers repeat, or put in a PNG.
    while (starts_with("Exif\0\0"sv)) block = block.subspan(6);
    if (block.size() < block_header_size || !(starts_with("II*\0"sv) || starts_with("MM\0*"sv))) {
        findings.drop("EXIF", Cause::damaged);
        return;
    }
    const TiffVariant variant{.big_endian = starts_with("MM")};
    const auto source = [block](std::uint64_t offset, std::span<std::byte> bytes) {
        std::ranges::copy(block.subspan(offset, bytes.size()), bytes.begin());
    };
    IfdReader reader(source, block.size(), variant);
    const std::uint64_t offset = variant.load(block.subspan(4, 4));
    const IfdReader::Ifd first = reader.directory(offset);
    ExtractedMetadata found = extract_metadata(reader, first, findings, Origin::exif_block);
    if (!first.is_complete) findings.drop("damaged part of its EXIF", Cause::damaged);
    if (std::ranges::any_of(found.tags, may_hold_offsets)) {
        UsedBytes used_bytes(reader, offset);
        used_bytes.add_maker_note(found.exif);
        used_bytes.drop_offset_tags(found.tags, findings);
    }

    if (found.orientation >= 1 && found.orientation <= 8)
        page.orientation = static_cast<int>(found.orientation);
    page.exif = std::move(found.exif);
    for (Tag& tag : found.tags) {
        if (tag.number == Tag::gdal_nodata) {
            findings.drop(tag.name, Cause::unsupported);
            continue;
        }
        std::erase_if(page.tags, [&](const Tag& older) { return older.number == tag.number; });
        page.tags.push_back(std::move(tag));
    }
}

std::vector<std::byte> take_block(Page& page, std::size_t max_bytes, Findings& findings) {
    std::vector<Tag> tags = take_tags(page);
    Exif exif = std::exchange(page.exif, {});
    if (tags.empty() && exif.empty()) return {};

    std::vector block = block_of(tags, exif, /*keeps_note_offset=*/false);
    if (block.size() > max_bytes) {
        drop_largest_tags({&tags, &exif.camera, &exif.gps, &exif.interoperability}, block.size() - max_bytes,
                          findings);
        block = block_of(tags, exif, /*keeps_note_offset=*/false);
        if (block.size() > max_bytes) return {};
    }
    if (anchored_maker_note(exif) == nullptr) return block;
    if (exif.maker_note_offset <= max_maker_note_offset) {
        if (std::vector anchored = block_of(tags, exif, /*keeps_note_offset=*/true);
            anchored.size() <= max_bytes)
            return anchored;
    }
    report_moved_maker_note(exif, findings);
    return block;
}

}  // namespace pixweld::exif
