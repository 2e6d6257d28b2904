#include "codecs/jpeg/appended_data.hpp"

#include <utility>

#include "codecs/exif/maker_note.hpp"
#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/tags.hpp"
#include "codecs/photo/trailer.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::jpeg {
namespace {

using photo::big_endian;
using photo::number_at;

constexpr std::uint32_t picture_count_tag = 0xb001, picture_entries_tag = 0xb002, picture_ids_tag = 0xb003;

/// An MP entry has an image's flags and type, its size, its offset and the numbers of two dependent images.
constexpr std::size_t picture_entry_size = 16, max_pictures = 1024;

/// The contents of an MPF block.
struct PictureIndex {
    std::vector<Tag> tags;
    std::vector<Tag> attributes;       ///< The first image's attributes, such as its place in a stereo pair.
    std::vector<std::string> entries;  ///< The MP entries, big-endian.
};

PictureIndex parse_index(std::string_view block) {
    PictureIndex index;
    if (block.size() < 8) return index;
    const exif::TiffVariant variant{.big_endian = block.starts_with("MM")};
    const auto source = [block](std::uint64_t offset, std::span<std::byte> bytes) {
        std::ranges::copy(photo::bytes_of(block.substr(offset, bytes.size())), bytes.begin());
    };
    exif::IfdReader reader(source, block.size(), variant);
    std::uint64_t offset = variant.load(photo::bytes_of(block.substr(4, 4)));
    for (std::vector<Tag>* tags : {&index.tags, &index.attributes}) {
        const exif::IfdReader::Ifd directory = reader.directory(offset);
        for (const exif::IfdReader::Entry& entry : directory.entries) {
            if (std::optional tag = reader.value(entry)) tags->push_back(std::move(*tag));
        }
        offset = directory.next;
    }
    const auto list = std::ranges::find(index.tags, picture_entries_tag, &Tag::number);
    if (list == index.tags.end()) return index;
    for (std::span rest(list->data); rest.size() >= picture_entry_size && index.entries.size() < max_pictures;
         rest = rest.subspan(picture_entry_size)) {
        if (!variant.big_endian) {
            exif::reverse_each(rest.first(12), 4);
            exif::reverse_each(rest.subspan(12, 4), 2);
        }
        index.entries.emplace_back(photo::view_of(rest.first(picture_entry_size)));
    }
    return index;
}

/// The MPF block for `pictures`, which follow an image of `image_size` bytes. The block lies at `offset`.
std::string make_index(std::string_view old_block, const std::vector<AppendedImage>& pictures,
                       std::uint64_t image_size, std::uint64_t offset) {
    PictureIndex index = parse_index(old_block);
    std::vector<std::string> entries = {
        index.entries.at(0).replace(4, 8, big_endian(image_size, 4) + big_endian(0, 4))};
    std::uint64_t next = image_size;
    for (const AppendedImage& picture : pictures) {
        if (!picture.entry.empty()) {
            entries.push_back(picture.entry);
            entries.back().replace(4, 8, big_endian(picture.bytes.size, 4) + big_endian(next - offset, 4));
        }
        next += picture.bytes.size;
    }
    if (next >> 32 != 0) throw FileError("JPEG cannot index further pictures past 4 GiB");

    // Once an image is dropped, the entry numbers that tie the others together are invalid.
    const bool is_complete = entries.size() == index.entries.size();
    std::string list;
    for (std::string& entry : entries) {
        // This clears both dependent images, and the flags for a parent and a child image.
        if (!is_complete) entry.replace(12, 4, 4, '\0').front() &= 0x3f;
        list += entry;
    }
    std::erase_if(index.tags, [&](const Tag& tag) {
        return tag.number == picture_count_tag || tag.number == picture_entries_tag ||
               (tag.number == picture_ids_tag && !is_complete);
    });
    index.tags.push_back(
        exif::tag_of(picture_count_tag, Tag::longs, std::vector{static_cast<std::uint32_t>(entries.size())}));
    index.tags.push_back(photo::opaque_tag(picture_entries_tag, "", {}, list));

    const exif::TiffVariant variant{.big_endian = true};
    const Exif none;
    exif::IfdWriter writer(variant, /*start=*/8, none, /*keeps_note_offset=*/false);
    std::string block(photo::view_of(variant.header(writer.add(index.tags))));
    const std::uint64_t link = writer.link();
    const std::uint64_t second = index.attributes.empty() ? 0 : writer.add(index.attributes);
    return block.append(photo::view_of(writer.bytes())).replace(link, 4, big_endian(second, 4));
}

/// Whether a segment is the APP2 segment that holds the MPF block.
bool is_index(unsigned marker, std::string_view data) {
    return marker == app0_marker + 2 && data.starts_with(identifier::mpf);
}

/// Divides the bytes after the primary image into appended images, previews and a trailer.
class TrailingData {
public:
    TrailingData(const std::shared_ptr<const platform::File>& file, const Segments& segments)
        : file_(file),
          start_(segments.end.value_or(file->size() - segments.scan_bytes)),
          has_end_(segments.end) {}

    /// An editor that changed the metadata may have left the offsets stale. The images are then assumed to
    /// follow each other.
    void add_pictures(const Segment& segment, const Page& page) {
        const std::vector entries =
            parse_index(std::string_view(segment.data).substr(identifier::mpf.size())).entries;
        std::uint64_t next = start_;
        for (std::size_t n = 1; n < entries.size(); ++n) {
            const std::uint64_t size = number_at(entries[n], 4, 4);
            const std::uint64_t stated =
                segment.offset + identifier::mpf.size() + number_at(entries[n], 8, 4);
            const std::uint64_t offset = has_picture(stated, size, 1) ? stated : next;
            if (!has_picture(offset, size, 1)) continue;
            constexpr unsigned large_thumbnails = 1;
            pieces_.push_back(
                {{{file_, offset, size}, entries[n]}, number_at(entries[n], 1, 1) == large_thumbnails});
            describe(pieces_.back().picture, page);
            next = offset + size;
        }
    }

    /// A maker note's offset counts from the EXIF block or, with some makers, from the start of the file.
    void add_preview(exif::ByteRange preview, std::uint64_t exif_offset) {
        const auto size = static_cast<std::uint64_t>(preview.size);
        const auto stated = static_cast<std::uint64_t>(preview.offset);
        for (const std::uint64_t offset : {exif_offset + stated, stated, start_}) {
            // Some makers overwrite a preview's first byte, and Sony puts 32 bytes before it.
            if (!has_picture(offset, size, 1) && !has_picture(offset, size, 33)) continue;
            if (offset == start_ && !has_substring(read(offset + size - 16, 16), "\xff\xd9")) continue;
            return pieces_.push_back({{{file_, offset, size}}, /*is_preview=*/true});
        }
    }

    /// Padding in front of an image is kept, as the lengths in XMP may include it.
    void move_into(Page& page) {
        std::ranges::stable_sort(pieces_, {}, [](const Piece& piece) { return piece.picture.bytes.offset; });
        std::uint64_t next = start_;
        for (Piece& piece : pieces_) {
            const Trailer& bytes = piece.picture.bytes;
            if (bytes.offset > next && (has_end_ || next != start_)) {
                const std::optional between = photo::trailer_between(file_, next, bytes.offset);
                if (between || !piece.is_preview)
                    page.appended_images.push_back(
                        {between.value_or(Trailer{file_, next, bytes.offset - next})});
            }
            const bool is_new = bytes.offset >= next;
            next = std::max(next, bytes.offset + bytes.size);
            if (is_new && !piece.is_preview) page.appended_images.push_back(std::move(piece.picture));
        }
        if (has_end_ || next != start_) page.trailer = photo::trailer_between(file_, next, file_->size());
    }

private:
    struct Piece {
        AppendedImage picture;
        bool is_preview;
    };

    std::string read(std::uint64_t offset, std::size_t size) const {
        return std::string(photo::Cursor(*file_, offset, 0).take(size));
    }

    /// Whether the range lies after the primary image, and has the second byte of a JPEG at offset `skipped`.
    bool has_picture(std::uint64_t offset, std::uint64_t size, std::size_t skipped) const {
        return offset >= start_ && size > 64 && offset + size <= file_->size() &&
               read(offset + skipped, 2) == "\xd8\xff";
    }

    /// Phones leave gain maps and depth maps untyped in the index, and identify them in the map's own
    /// metadata.
    void describe(AppendedImage& picture, const Page& page) const {
        constexpr unsigned untyped = 0, gain_maps = 5;
        const unsigned type = number_at(picture.entry, 1, 1);
        std::string head = read(picture.bytes.offset, std::min<std::uint64_t>(picture.bytes.size, 16 << 10));
        if (const Tag* const xmp = photo::find_tag(page, Tag::xmp))
            head += xmp->string().substr(0, max_segment_bytes);
        const bool is_gain_map =
            type == gain_maps ||
            (type == untyped && (has_substring(head, "hdr-gain-map") || has_substring(head, "HDRGainMap") ||
                                 has_substring(head, identifier::gain_map)));
        const bool is_depth_map =
            type == untyped && (has_substring(head, "AuxiliaryImageType") || has_substring(head, "depthmap"));
        picture.overlays = is_gain_map || is_depth_map;
        picture.bytes.name = is_gain_map    ? "HDR gain map"
                             : is_depth_map ? "depth map or matte"
                                            : "further pictures (MPF)";
    }

    const std::shared_ptr<const platform::File> file_;
    const std::uint64_t start_;  ///< The end of the primary image or, if that is unknown, its first scan.
    const bool has_end_;         ///< The primary image has its EOI marker.
    std::vector<Piece> pieces_;
};

}  // namespace

void read_appended_data(const std::shared_ptr<const platform::File>& file, const Segments& segments,
                        Page& page) {
    if (segments.end == file->size()) return;
    TrailingData tail(file, segments);
    const std::vector<Segment>& all = segments.metadata;
    const auto index =
        std::ranges::find_if(all, [](const Segment& each) { return is_index(each.marker, each.data); });
    if (index != all.end()) tail.add_pictures(*index, page);
    const auto block = std::ranges::find_if(
        all, [](const Segment& each) { return each.data.starts_with(identifier::exif); });
    if (block != all.end() && page.exif.maker_note_layout) {
        // One byte of padding lies between the identifier and the TIFF header.
        for (const exif::ByteRange preview : page.exif.maker_note_layout->previews)
            tail.add_preview(preview, block->offset + identifier::exif.size() + 1);
    }
    tail.move_into(page);
}

OutputFile::OutputFile(Output& output, Page& page, Findings& findings)
    : output_(output),
      pictures_(std::exchange(page.appended_images, {})),
      trailer_(std::exchange(page.trailer, {})) {
    const bool has_listed =
        std::ranges::any_of(pictures_, [](const AppendedImage& each) { return !each.entry.empty(); });
    const bool has_overlay = std::ranges::any_of(pictures_, &AppendedImage::overlays);
    std::erase_if(page.jpeg_segments, [&](const Tag& tag) {
        if (!is_index(tag.number, tag.string()))
            return !has_overlay && tag.string().starts_with(identifier::gain_map);
        if (has_listed && old_index_.empty()) old_index_ = tag.string().substr(identifier::mpf.size());
        return true;
    });
    head_ = make_marker(soi_marker) + take_metadata(page, findings);
    if (old_index_.empty()) return;
    const std::string index = std::string(identifier::mpf) + make_index(old_index_, pictures_, 0, 0);
    if (index.size() > max_segment_bytes)
        throw FileError("damaged JPEG: its index of further pictures is too long");
    head_ += make_segment(app0_marker + 2, index);
    index_offset_ = head_.size() - index.size() + identifier::mpf.size();
}

void OutputFile::append(std::string_view bytes) {
    if (!head_.empty()) put(std::exchange(head_, {}));
    put(bytes);
}

void OutputFile::commit() {
    if (!old_index_.empty())
        output_.file().write(index_offset_,
                             photo::bytes_of(make_index(old_index_, pictures_, size_, index_offset_)));
    const auto put_piece = [this](std::string_view bytes) { put(bytes); };
    for (const AppendedImage& picture : pictures_) photo::copy_trailer(picture.bytes, put_piece);
    if (trailer_) photo::copy_trailer(*trailer_, put_piece);
    output_.commit();
}

void OutputFile::put(std::string_view bytes) {
    old_index_.empty() ? output_.append(photo::bytes_of(bytes))
                       : output_.file().write(size_, photo::bytes_of(bytes));
    size_ += bytes.size();
}

}  // namespace pixweld::jpeg
