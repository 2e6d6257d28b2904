#include "codecs/tiff/reading/libtiff_diagnostics.hpp"

#include <algorithm>
#include <array>

#include "codecs/exif/catalog.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Whether libtiff would have to guess at the pixels to continue after this message.
bool affects_pixels(std::string_view message) {
    constexpr std::array signs = {
        "IO error",      "Bogus",           "Wrong \"StripByteCounts", "\"Predictor\"",    "\"FillOrder\"",
        "\"Photometric", "\"Orientation\"", "\"SampleFormat\"",        "\"ExtraSamples\"", "42113"};
    return std::ranges::any_of(signs, [&](const char* sign) { return has_substring(message, sign); });
}

/// Metadata is read without libtiff, so its messages about such tags do not affect what is kept.
bool is_about_metadata(const Handle& handle, std::string_view message) {
    if (has_substring(message, "TIFF_SETGET_UNDEFINED")) return true;
    const std::size_t start = message.find('"');
    if (start == std::string_view::npos) return false;
    const std::string name(message.substr(start + 1, message.find('"', start + 1) - start - 1));
    const TIFFField* const field = TIFFFieldWithName(handle.get(), name.c_str());
    return field != nullptr &&
           (TIFFFieldTag(field) == TIFFTAG_COLORMAP || !exif::is_storage_tag(TIFFFieldTag(field)));
}

/// Whether the page is one strip that can be read whatever its StripByteCounts says. Decoding detects a
/// truncated compressed strip. An uncompressed one must not overlap an IFD.
bool needs_no_byte_count(const Handle& handle, const Layout& layout, bool is_only_ifd) {
    const std::vector<Extent> blocks = read_extents(handle, layout);
    if (blocks.size() != 1) return false;
    if (layout.codec != COMPRESSION_NONE) return true;
    const auto is_outside = [strip = blocks.front()](std::uint64_t directory) {
        return directory < strip.offset || directory >= strip.offset + strip.size;
    };
    IfdEntries entries = handle.entries();
    return !layout.grid.tiled && (is_only_ifd || entries.number(TIFFTAG_STRIPBYTECOUNTS) == 0) &&
           is_outside(handle.offset()) && is_outside(entries.directory().next);
}

}  // namespace

void check_diagnostics(Handle& handle, const Layout* layout, bool is_only_ifd, Findings& findings) {
    for (const std::vector<std::string>& messages : {handle.take_errors(), handle.take_warnings()}) {
        for (const std::string& message : messages) {
            const bool is_repaired = has_substring(message, "missing required \"StripByteCounts") ||
                                     (has_substring(message, "Bogus \"StripByteCounts") &&
                                      layout != nullptr && needs_no_byte_count(handle, *layout, is_only_ifd));
            if (is_repaired) {
                findings.lose(
                    "the length of its image data (StripByteCounts) is missing or wrong, and is guessed");
            } else if (affects_pixels(message)) {
                throw FileError("truncated or damaged TIFF: " + message);
            } else if (!is_about_metadata(handle, message)) {
                findings.lose("its directory is faulty, and is read as libtiff repairs it: " + message);
            }
        }
    }
}

}  // namespace pixweld::tiff
