#include "codecs/tiff/ledger.hpp"

#include <tiff.h>

#include <limits>
#include <utility>

#include "core/numbers.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::uint64_t widest_header = 16;

Tag places_tag(std::uint32_t number, const std::vector<std::uint64_t>& values, bool wide) {
    if (wide) return exif::tag_of(number, exif::wide_longs, values);
    return exif::tag_of(number, Tag::longs, std::vector<std::uint32_t>(values.begin(), values.end()));
}

/// An upper bound, for a classic TIFF, that leaves out the places of the blocks.
std::uint64_t directory_size_of(const Page& page) {
    std::uint64_t size = 128;
    for (const std::vector<Tag>* tags :
         {&page.tags, &page.exif.camera, &page.exif.gps, &page.exif.interoperability}) {
        for (const Tag& tag : *tags) size += exif::Dialect{}.entry_size() + tag.data.size() + 1;
    }
    return size;
}

/// Whether the file's byte order makes no difference to what is copied into it as bytes.
bool ignores_byte_order(const Page& page) {
    return size_of(page.format.type) == 1 &&
           std::ranges::count(page.tags, Tag::imagej_metadata, &Tag::number) == 0;
}

}  // namespace

Ledger::Ledger(platform::NewFile& file, std::vector<Page> pages, Findings& findings)
    : file_(file), pages_(std::move(pages)), end_(widest_header) {
    dialect_.wide = pages_.front().count == std::numeric_limits<std::int64_t>::max();
    place_maker_note(findings);
}

void Ledger::place_maker_note(Findings& findings) {
    for (std::size_t n = 0; n < pages_.size(); ++n) {
        const Exif& exif = pages_[n].exif;
        const Tag* note = exif::anchored_note(exif);
        if (note == nullptr) continue;
        if (noted_page_ || exif.note_offset < end_ || exif.note_offset > exif::farthest_note ||
            (exif.big_endian && !std::ranges::all_of(pages_, ignores_byte_order))) {
            findings.lose(std::string(exif::moved_note_warning));
            return;
        }
        noted_page_ = n;
        dialect_.big_endian = exif.big_endian;
        file_.write(exif.note_offset, note->data);
        end_ = round_up(exif.note_offset + note->data.size(), widest_header);
    }
}

std::uint64_t Ledger::claim(std::uint64_t size) { return std::exchange(end_, end_ + size); }

void Ledger::add(Image image) {
    images_.push_back(std::move(image));
    if (dialect_.wide) write_directories();
}

void Ledger::finish() {
    dialect_.wide = dialect_.wide || passes_classic_limit();
    write_directories();
}

bool Ledger::passes_classic_limit() const {
    std::uint64_t size = end_;
    for (const Image& image : images_)
        size += directory_size_of(pages_[image.page]) + 8 * image.offsets.size();
    return size > std::numeric_limits<std::uint32_t>::max();
}

void Ledger::write_directories() {
    for (const Image& image : images_) {
        const Page& page = pages_[image.page];
        const bool tiled = page.storage.tile_width > 0;
        std::vector<Tag> tags = page.tags;
        tags.push_back(
            places_tag(tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS, image.offsets, dialect_.wide));
        tags.push_back(
            places_tag(tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS, image.sizes, dialect_.wide));

        end_ = round_up(end_, 2);
        exif::DirectoryWriter writer(dialect_, end_, page.exif, noted_page_ == image.page);
        // A header ends with a link like those between directories.
        const std::vector header = dialect_.header(writer.add(tags));
        file_.write(claim(writer.bytes().size()), writer.bytes());
        file_.write(link_, link_ == 0 ? std::span(header) : std::span(header).last(dialect_.offset_size()));
        link_ = writer.link();
    }
    images_.clear();
}

}  // namespace pixweld::tiff
