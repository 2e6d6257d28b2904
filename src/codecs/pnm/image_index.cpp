#include "codecs/pnm/image_index.hpp"

#include <fmt/format.h>

#include <utility>

#include "codecs/exif/catalog.hpp"
#include "codecs/raster.hpp"
#include "core/text.hpp"

namespace pixweld::pnm {
namespace {

constexpr std::size_t max_images = 1 << 20;

enum class Following { nothing, image, other };

/// Classifies what follows `offset` and any white space, and leaves the cursor at its start.
Following what_follows(Cursor& cursor, std::uint64_t offset) {
    cursor.seek(offset);
    while (is_space(cursor.peek())) cursor.take();
    if (cursor.peek() != 'P') return cursor.peek() == Cursor::end ? Following::nothing : Following::other;
    cursor.take();
    const int kind = cursor.peek();
    cursor.seek(cursor.offset() - 1);
    const bool known = kind == Cursor::end || (kind >= '1' && kind <= '7') || kind == 'f' || kind == 'F';
    return known ? Following::image : Following::other;
}

/// Throws a FileError unless the file has `bytes` more bytes from the start of the samples.
void check_not_truncated(const platform::File& file, const Raster& raster, std::uint64_t bytes) {
    if (bytes <= file.size() - raster.start) return;
    throw FileError(fmt::format("truncated PNM: {}x{} needs {}{} bytes of samples, but {} are left",
                                raster.header.width, raster.header.height,
                                raster.header.is_plain() ? "at least " : "", bytes,
                                file.size() - raster.start));
}

/// Finds the end of a plain (ASCII) image by parsing all of its samples.
void locate_plain(const platform::File& file, Cursor& cursor, Raster& raster) {
    Header& header = raster.header;
    const std::uint64_t samples = header.width * header.height * header.format.channels;
    raster.start = cursor.offset();
    // A sample takes at least a digit and, except in a bitmap, a separator.
    check_not_truncated(file, raster, header.is_bitmap() ? samples : 2 * samples);
    for (std::uint64_t n = 0; n < samples; ++n)
        cursor.take_sample(header.is_bitmap(), header.maxval, header.comments);
    cursor.skip_separators(header.comments);
    raster.end = cursor.offset();
    if (is_digit(static_cast<char>(cursor.peek()))) {
        throw FileError(fmt::format("damaged PNM: it has more samples than the {}x{} that its header gives",
                                    header.width, header.height));
    }
}

/// Skips blank lines and comments after the header, and takes the first start from which the samples end
/// exactly at the next image or at the end of the file.
void try_later_starts(const platform::File& file, Cursor& cursor, Raster& raster) {
    constexpr std::uint64_t max_skipped = 4096;
    const std::uint64_t bytes = raster.end - raster.start;
    Comments comments;
    for (std::uint64_t start = raster.start; start - raster.start < max_skipped;) {
        cursor.seek(start);
        const int symbol = cursor.peek();
        if (symbol != '#' && !is_space(symbol)) return;
        symbol == '#' ? cursor.take_comment(comments) : void(cursor.take());
        start = cursor.offset();
        if (bytes > file.size() - start) return;
        if (symbol != '#' && symbol != '\n') continue;
        cursor.seek(start + bytes);
        if (is_space(cursor.peek()) || what_follows(cursor, start + bytes) == Following::other) continue;
        raster.header.comments.text += comments.text;
        raster.start = start;
        raster.end = start + bytes;
        return;
    }
}

/// One byte of white space should end the header, but CRLF, a trailing space and a last comment all occur.
/// Such bytes could also be samples, so the position where the image would end decides.
void locate_raw(const platform::File& file, Cursor& cursor, Raster& raster) {
    Header& header = raster.header;
    const std::uint64_t bytes = header.row_bytes() * header.height;
    const int delimiter = cursor.peek();
    delimiter == '#' ? cursor.take_comment(header.comments) : void(cursor.take());
    const bool crlf = header.starts_with_crlf && delimiter == '\r' && cursor.peek() == '\n';
    raster.start = cursor.offset() + (crlf ? 1 : 0);
    check_not_truncated(file, raster, bytes);
    raster.end = raster.start + bytes;
    const bool fits = what_follows(cursor, raster.end) != Following::other;
    if (fits && (delimiter == '\n' || crlf || cursor.offset() == raster.end)) return;
    try_later_starts(file, cursor, raster);
    if (crlf && what_follows(cursor, raster.end) == Following::other) {
        throw FileError(
            "damaged PNM: its lines end with CRLF and it is too long, as after being written or copied as "
            "text");
    }
}

Raster locate(const platform::File& file, Cursor& cursor, std::uint64_t offset,
              AdjacentComment adjacent_comment) {
    cursor.seek(offset);
    Raster raster{read_header(cursor, adjacent_comment)};
    raster.header.is_plain() ? locate_plain(file, cursor, raster) : locate_raw(file, cursor, raster);
    return raster;
}

/// Tries both readings of a comment after a digit. The second is used only if it accounts for the file's
/// length and the first does not.
Raster locate_either(const platform::File& file, Cursor& cursor, std::uint64_t offset) {
    for (const AdjacentComment adjacent_comment :
         {AdjacentComment::ends_number, AdjacentComment::within_number}) {
        try {
            Raster raster = locate(file, cursor, offset, adjacent_comment);
            if (what_follows(cursor, raster.end) != Following::other) return raster;
        } catch (const FileError&) {
            continue;
        }
    }
    return locate(file, cursor, offset, AdjacentComment::ends_number);
}

/// Makes the comments the page's description, or reports why they cannot be.
void keep_comments(std::string text, Page& page, Findings& findings) {
    if (text.find_first_not_of(" \t\n") == std::string::npos) return;
    text.pop_back();
    Tag tag{.number = Tag::description, .type = Tag::text, .name = exif::name_of_tag(Tag::description)};
    tag.set_string(text);
    const char* const reason = text.size() >= Comments::max_bytes     ? "they are longer than 1 MiB"
                               : text.find('\0') != std::string::npos ? "they have a zero byte"
                               : exif::subject_of(tag) != Tag::Describes::nothing_that_changes
                                   ? "other programs would take them for the image's layout"
                                   : nullptr;
    if (reason == nullptr) return page.tags.push_back(std::move(tag));
    findings.lose(fmt::format("the result has none of its comments, as {}", reason));
}

Page page_of(Header& header, Findings& findings) {
    Page page{static_cast<std::int64_t>(header.width), static_cast<std::int64_t>(header.height),
              header.format, header.rgb};
    page.pfm_scale = header.scale;
    page.storage.fills_bytes = header.maxval > 1;
    keep_comments(std::exchange(header.comments.text, {}), page, findings);
    if (!header.tuple_type.empty())
        findings.drop(fmt::format("tuple type ({})", raster::printable_prefix(header.tuple_type)),
                      Cause::unsupported);
    if (!header.is_float() && header.maxval != white_of(header.format.type)) page.maximum = header.maxval;
    return page;
}

FileInfo info_of(const Header& header, const std::vector<Page>& pages) {
    std::string layout = header.is_plain() ? "plain" : "raw";
    if (header.is_float()) {
        layout = fmt::format("{}-endian, scale {}", header.order == std::endian::big ? "big" : "little",
                             header.scale);
    } else if (!header.is_bitmap()) {
        layout += fmt::format(", maxval {}", header.maxval);
    }
    return {.container = header.is_float()    ? "PFM"
                         : header.kind == '7' ? "PAM"
                                              : "PNM",
            .width = pages.front().width,
            .height = pages.front().height,
            .channels = header.format.channels,
            .type = header.is_bitmap() ? "u1" : to_string(header.format.type),
            .pages = pages.size(),
            .alpha = header.format.alpha,
            .layout = fmt::format("P{}, {}", header.kind, layout),
            .compression = "none"};
}

}  // namespace

ImageIndex scan_images(const platform::File& file) {
    ImageIndex found{{.container = Container::pnm}};
    Contents& contents = found.contents;
    Cursor cursor(file);
    Following following = what_follows(cursor, 0);
    if (following != Following::image) throw FileError("damaged PNM: it has no signature");
    while (following == Following::image) {
        const std::size_t page = found.rasters.size();
        if (page == max_images) throw FileError(fmt::format("it is past the limit of {} images", max_images));
        try {
            found.rasters.push_back(locate_either(file, cursor, cursor.offset()));
        } catch (const FileError& error) {
            if (page == 0) throw;
            throw FileError(fmt::format("page {}: {}", page, error.what()));
        }
        contents.pages.push_back(page_of(found.rasters.back().header, contents.findings));
        if (found.rasters.back().header.kind == '7') contents.container = Container::pam;
        following = what_follows(cursor, found.rasters.back().end);
    }
    if (following == Following::other) {
        contents.findings.lose(
            fmt::format("the result lacks the {} bytes after its last image; the header's size may be wrong",
                        file.size() - found.rasters.back().end));
    }
    contents.info = info_of(found.rasters.front().header, contents.pages);
    return found;
}

}  // namespace pixweld::pnm
