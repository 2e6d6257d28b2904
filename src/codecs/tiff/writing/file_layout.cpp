#include "codecs/tiff/writing/file_layout.hpp"

#include <tiff.h>

#include <limits>
#include <utility>

#include "codecs/tiff/writing/directory_tags.hpp"
#include "codecs/tiff/writing/storage.hpp"
#include "core/numbers.hpp"

namespace pixweld::tiff {
namespace {

/// The size of BigTIFF's header, which is reserved before the variant is known.
constexpr std::uint64_t widest_header = 16;

/// An upper bound on the size of the page's IFD in a classic TIFF, without the block offsets and byte counts.
std::uint64_t directory_size_of(const Page& page) {
    constexpr std::uint64_t storage_tags = 512;
    std::uint64_t size =
        storage_tags + 8 * page.format.channels + (page.palette ? 6 << stored_bits(page) : 0);
    for (const std::vector<Tag>* tags :
         {&page.tags, &page.exif.camera, &page.exif.gps, &page.exif.interoperability}) {
        for (const Tag& tag : *tags) size += exif::TiffVariant{}.entry_size() + tag.data.size() + 1;
    }
    return size;
}

/// Whether the samples and the opaque tags, which are copied as bytes, are valid in either byte order.
bool ignores_byte_order(const Page& page) {
    return size_of(page.format.type) == 1 &&
           std::ranges::count(page.tags, Tag::imagej_metadata, &Tag::number) == 0;
}

}  // namespace

TiffFileLayout::TiffFileLayout(BlockFile& file, const std::vector<Page>& pages, Findings& findings)
    : file_(file), pages_(pages) {
    file_.claim(widest_header);
    variant_.is_bigtiff = pages_.front().count == std::numeric_limits<std::int64_t>::max();
    place_maker_note(findings);
}

void TiffFileLayout::place_maker_note(Findings& findings) {
    for (std::size_t n = 0; n < pages_.size(); ++n) {
        const Exif& exif = pages_[n].exif;
        const Tag* note = exif::anchored_maker_note(exif);
        if (note == nullptr) continue;
        const bool keeps_place = !maker_note_page_ && exif.maker_note_offset >= file_.end &&
                                 exif.maker_note_offset <= exif::max_maker_note_offset;
        const bool keeps_order = !exif.big_endian || std::ranges::all_of(pages_, ignores_byte_order);
        if (!keeps_place || !keeps_order) exif::report_moved_maker_note(exif, findings);
        if (!keeps_place) continue;
        maker_note_page_ = n;
        variant_.big_endian = exif.big_endian && keeps_order;
        file_.file.write(exif.maker_note_offset, note->data);
        file_.end = round_up(exif.maker_note_offset + note->data.size(), widest_header);
    }
}

void TiffFileLayout::add(Image image) {
    images_.push_back(std::move(image));
    if (variant_.is_bigtiff) write_directories();
}

void TiffFileLayout::finish() {
    variant_.is_bigtiff = variant_.is_bigtiff || exceeds_classic_limit();
    write_directories();
}

bool TiffFileLayout::exceeds_classic_limit() const {
    std::uint64_t size = file_.end;
    for (const Image& image : images_) {
        for (const BlockLocations& locations : image.locations)
            size += directory_size_of(pages_[image.page]) + 8 * locations.offsets.size();
    }
    return size > std::numeric_limits<std::uint32_t>::max();
}

void TiffFileLayout::write_directories() {
    for (const Image& image : images_) {
        const Page& page = pages_[image.page];
        const std::vector<Page> auxiliaries = auxiliary_images_of(page);
        const auto write_auxiliaries = [&](bool are_chained) {
            std::vector<std::uint64_t> offsets;
            // A slide's thumbnail is its last overview, but must be written first.
            const std::size_t first = is_slide(page) ? auxiliaries.size() - 1 : 0;
            for (std::size_t position = 0; position < auxiliaries.size(); ++position) {
                const std::size_t n = (first + position) % auxiliaries.size();
                offsets.push_back(write_directory(
                    directory_tags(auxiliaries[n], image.locations[n + 1], variant_.is_bigtiff), {},
                    /*keeps_note_offset=*/false, are_chained));
            }
            return offsets;
        };
        std::vector<Tag> tags = directory_tags(page, image.locations.front(), variant_.is_bigtiff);
        const bool are_nested = page.overviews.in_sub_directories && !auxiliaries.empty();
        if (are_nested)
            tags.push_back(
                locations_tag(TIFFTAG_SUBIFD, write_auxiliaries(/*are_chained=*/false), variant_.is_bigtiff));
        write_directory(tags, page.exif, maker_note_page_ == image.page, /*is_chained=*/true);
        if (!are_nested) write_auxiliaries(/*are_chained=*/true);
    }
    images_.clear();
}

std::uint64_t TiffFileLayout::write_directory(const std::vector<Tag>& tags, const Exif& exif,
                                              bool keeps_note_offset, bool is_chained) {
    file_.end = round_up(file_.end, 2);
    exif::IfdWriter writer(variant_, file_.end, exif, keeps_note_offset);
    const std::uint64_t offset = writer.add(tags);
    file_.file.write(file_.claim(writer.bytes().size()), writer.bytes());
    if (!is_chained) return offset;
    // The header ends with the first IFD's offset, in the same form as a next-IFD field.
    const std::vector header = variant_.header(offset);
    file_.file.write(link_, link_ == 0 ? std::span(header) : std::span(header).last(variant_.offset_size()));
    link_ = writer.link();
    return offset;
}

}  // namespace pixweld::tiff
