#include "codecs/tiff/reading/classify.hpp"

#include <tiff.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "codecs/descriptions.hpp"
#include "codecs/tiff/reading/microscopes.hpp"
#include "codecs/xml.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::uint32_t ndpi_version_tag = 65420, ndpi_magnification_tag = 65421;

/// A thumbnail may be padded to a fixed shape, so up to this size its proportions say nothing.
constexpr std::int64_t largest_padded_thumbnail = 256;

/// Some files list each level for all pages in turn. This bounds the search for the page of an overview.
constexpr std::size_t max_pages_before_overview = 256;

struct ImageShape {
    explicit ImageShape(IfdEntries& entries)
        : width(side(entries, TIFFTAG_IMAGEWIDTH)),
          height(side(entries, TIFFTAG_IMAGELENGTH)),
          tile_side(std::max(side(entries, TIFFTAG_TILEWIDTH), side(entries, TIFFTAG_TILELENGTH))),
          channels(std::max<std::int64_t>(side(entries, TIFFTAG_SAMPLESPERPIXEL), 1)) {}

    static std::int64_t side(IfdEntries& entries, std::uint32_t tag) {
        return static_cast<std::uint32_t>(entries.number(tag));
    }

    bool is_smaller_than(const Page& page) const {
        return width > 0 && height > 0 && width <= page.width && height <= page.height &&
               (width < page.width || height < page.height);
    }

    /// Whether the aspect ratio is that of `page`, if each side may be off by `slack` pixels.
    bool has_shape_of(const Page& page, std::int64_t slack) const {
        return std::abs(static_cast<double>(width) * static_cast<double>(page.height) -
                        static_cast<double>(height) * static_cast<double>(page.width)) <=
               static_cast<double>(slack) * static_cast<double>(page.width + page.height);
    }

    /// Writers round a reduced side up or down.
    bool is_reduced_by(const Page& page, std::int64_t factor) const {
        const auto fits = [factor](std::int64_t full, std::int64_t reduced) {
            return reduced == full / factor || reduced == divide_up(full, factor);
        };
        return factor >= 2 && fits(page.width, width) && fits(page.height, height);
    }

    std::int64_t width;
    std::int64_t height;
    std::int64_t tile_side;  ///< 0 for strips.
    std::int64_t channels;
};

/// The reduction factor, or 0 for a thumbnail: a copy in strips that no integer factor explains, or one with
/// other channels.
int overview_factor(const ImageShape& copy, const Page& page) {
    if (copy.channels != page.format.channels) return 0;
    const double ratio = page.width >= page.height
                             ? static_cast<double>(page.width) / static_cast<double>(copy.width)
                             : static_cast<double>(page.height) / static_cast<double>(copy.height);
    const std::int64_t nearest = std::clamp<std::int64_t>(std::llround(ratio), 2, 1 << 29);
    // Many factors give the same small copy, and powers of two are the usual ones.
    const auto below = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(nearest)));
    const bool is_rounded_up =
        divide_up(page.width, nearest) == copy.width && divide_up(page.height, nearest) == copy.height;
    for (const std::int64_t power : {below, 2 * below}) {
        if (divide_up(page.width, power) == copy.width && divide_up(page.height, power) == copy.height)
            return static_cast<int>(power);
    }
    for (const std::int64_t factor : {is_rounded_up ? nearest : below, 2 * below, nearest, nearest + 1}) {
        if (copy.is_reduced_by(page, factor)) return static_cast<int>(factor);
    }
    return copy.tile_side > 0 ? static_cast<int>(nearest) : 0;
}

/// Unset if the image is not a reduced copy of any candidate. Philips pads each level to whole tiles.
std::optional<IfdClass> as_reduced_copy(const ImageShape& copy, std::span<const Page> candidates,
                                        Producer producer) {
    const std::int64_t slack = 1 + (producer == Producer::slide_scanner ? copy.tile_side : 0);
    const std::size_t first = candidates.size() - std::min(candidates.size(), max_pages_before_overview);
    std::optional<IfdClass> ifd_class;
    for (std::size_t number = candidates.size(); number-- > first;) {
        const Page& page = candidates[number];
        if (page.is_attachment || !copy.is_smaller_than(page) || !copy.has_shape_of(page, slack)) continue;
        ifd_class = {IfdClass::Kind::other_derived};
        const int factor = overview_factor(copy, page);
        if (factor > 0 && std::ranges::count(page.overviews.factors, factor) == 0)
            return {{IfdClass::Kind::overview, number, factor}};
    }
    return ifd_class;
}

/// Scanners name their extra images at the start of a line of the description, or in an element of its XML.
bool is_named(std::string_view description, std::initializer_list<std::string> names) {
    return std::ranges::any_of(names, [description](const std::string& name) {
        return description.starts_with(name) || has_substring(description, '\n' + name) ||
               has_substring(description, "<imagetype>" + name);
    });
}

/// Classifies an IFD in a slide scanner's main chain. `is_flagged` says that it is marked as a reduced image.
IfdClass classify_slide_ifd(IfdEntries& entries, std::span<const Page> candidates, bool is_flagged) {
    using enum IfdClass::Kind;
    const std::string description = lower_case(entries.text(Tag::description));
    // Hamamatsu gives the picture of the whole slide, and its map of the tissue, a negative magnification.
    const std::optional<Tag> magnification = entries.value(ndpi_magnification_tag);
    const bool has_negative_magnification = magnification && magnification->type == Tag::floats &&
                                            magnification->count > 0 &&
                                            magnification->numbers<float>()[0] < 0;
    if (has_negative_magnification || is_named(description, {"label", "macro", "overview", "probability"}))
        return {attachment};
    if (is_named(description, {"thumbnail"})) return {other_derived};

    const ImageShape shape(entries);
    const std::optional<IfdClass> copy = as_reduced_copy(shape, candidates, Producer::slide_scanner);
    const bool is_strips_among_tiles = shape.tile_side == 0 && candidates.front().storage.tile_width > 0;
    if (!is_strips_among_tiles) return copy.value_or(IfdClass{page});
    // Among tiled levels, Aperio flags only the label and the macro picture, which it does not always name.
    return {copy && !is_flagged ? other_derived : attachment};
}

}  // namespace

Producer producer_of(IfdEntries& entries) {
    if (entries.has(lsm_info_tag)) return Producer::zeiss_lsm;
    const std::string description = entries.text(Tag::description);
    if (entries.has(ndpi_version_tag)) return Producer::hamamatsu;
    if (is_ome(description)) return Producer::ome;
    const std::string software = entries.text(TIFFTAG_SOFTWARE);
    constexpr std::array scanners = {"Philips DP", "PerkinElmer-QPI", "MedScan", "ScanOutputManager"};
    const bool is_slide =
        description.starts_with("Aperio") || has_substring(description, "leica-microsystems.com/scn") ||
        std::ranges::any_of(scanners, [&](const char* name) { return software.starts_with(name); });
    return is_slide ? Producer::slide_scanner : Producer::other;
}

IfdClass classify_ifd(IfdEntries& entries, std::span<const Page> candidates, Producer producer,
                      bool in_sub_directory) {
    using enum IfdClass::Kind;
    // An invalid IFD is read as a page, which produces the right error.
    if (!entries.is_valid()) return {page};
    constexpr std::array image_tags = {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_STRIPOFFSETS,
                                       TIFFTAG_TILEOFFSETS};
    // EXIF stores a thumbnail as a JPEG file, and states no size.
    if (std::ranges::none_of(image_tags, [&](std::uint32_t tag) { return entries.has(tag); }))
        return {entries.has(TIFFTAG_JPEGIFOFFSET) ? other_derived : tags_only};
    const std::uint64_t type = entries.number(TIFFTAG_SUBFILETYPE);
    const bool is_flagged =
        (type & FILETYPE_REDUCEDIMAGE) != 0 || entries.number(TIFFTAG_OSUBFILETYPE) == OFILETYPE_REDUCEDIMAGE;
    if ((type & FILETYPE_MASK) != 0) return {is_flagged ? other_derived : mask};
    if (producer == Producer::zeiss_lsm && is_flagged) return {other_derived};
    if ((producer == Producer::slide_scanner || producer == Producer::hamamatsu) && !in_sub_directory)
        return classify_slide_ifd(entries, candidates, is_flagged);
    // OME-TIFF has no other use for SubIFDs, and only recommends the flag.
    if (!is_flagged && !(producer == Producer::ome && in_sub_directory)) return {page};

    const ImageShape shape(entries);
    if (const std::optional<IfdClass> copy = as_reduced_copy(shape, candidates, producer)) return *copy;
    if (!is_flagged || !shape.is_smaller_than(candidates.back())) return {page};
    return {std::max(shape.width, shape.height) <= largest_padded_thumbnail ? other_derived : attachment};
}

bool states_nearest_overviews(std::string_view gdal_metadata) {
    pugi::xml_document document;
    if (!parse_xml(gdal_metadata, document)) return false;
    // The last is rio-cogeo's.
    constexpr std::array names = {"resampling", "overview_resampling", "ovr_resampling_alg"};
    for (const pugi::xml_node item : document.document_element().children("Item")) {
        const std::string method = lower_case(item.child_value());
        if (std::ranges::count(names, lower_case(item.attribute("name").value())) > 0)
            return method.starts_with("near") || method == "mode";
    }
    return false;
}

}  // namespace pixweld::tiff
