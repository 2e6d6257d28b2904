#include "codecs/tiff/writing/storage.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <utility>

#include "codecs/codec.hpp"
#include "codecs/tiff/handle.hpp"
#include "codecs/tiff/layout.hpp"
#include "codecs/tiff/reading/tags.hpp"
#include "core/formats.hpp"
#include "core/numbers.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::int64_t tile_multiple = 16;
constexpr std::int64_t usual_tile_side = 256;
constexpr std::int64_t widest_jpeg = 65500;
constexpr int max_jpeg_channels = 4;

bool is_for_bilevel(int codec) { return is_fax(codec) || codec == COMPRESSION_JBIG; }

/// The user's choice, or else the input's codec if pixweld writes it. Other bilevel codecs become Group 4,
/// and the rest Deflate.
int codec_for(const Page& page) {
    const int read_codec = page.storage.codec;
    if (page.storage.compression) {
        // In the order of Compression.
        constexpr std::array codecs = {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE,
                                       COMPRESSION_ZSTD, COMPRESSION_JPEG};
        return codecs.at(static_cast<std::size_t>(*page.storage.compression));
    }
    if (is_for_bilevel(read_codec) && stored_bits(page) == 1 && page.format.channels == 1)
        return read_codec <= COMPRESSION_CCITTFAX4 ? read_codec : COMPRESSION_CCITTFAX4;
    const bool is_written =
        read_codec == COMPRESSION_NONE || read_codec == COMPRESSION_PACKBITS || has_predictor(read_codec);
    return is_written ? read_codec : COMPRESSION_ADOBE_DEFLATE;
}

void choose_storage(Page& page) {
    Storage& storage = page.storage;
    const int read_codec = std::exchange(storage.codec, codec_for(page));
    const bool predictor_would_help =
        !is_float(page.format.type) && !is_for_bilevel(read_codec) && !page.palette;
    // TIFF readers do not support a predictor on packed samples.
    storage.uses_predictor =
        has_predictor(storage.codec) &&
        stored_bits(page) == 8 * static_cast<int>(size_of(page.format.type)) &&
        (storage.uses_predictor || (storage.codec != read_codec && predictor_would_help));
    const bool is_jpeg = storage.codec == COMPRESSION_JPEG;
    storage.planar = is_jpeg ? page.format.channels > max_jpeg_channels
                             : storage.planar && page.format.channels > 1 && !storage.cloud_optimized;
    if (storage.planar && storage.cloud_optimized)
        throw FileError("a Cloud-Optimised GeoTIFF of more than 4 bands cannot have `--compress jpeg`");

    const bool needs_tiles = storage.cloud_optimized || (is_jpeg && page.width > widest_jpeg);
    if ((needs_tiles && storage.tile_width == 0) ||
        (is_jpeg && std::max(storage.tile_width, storage.tile_height) > widest_jpeg))
        storage.tile_width = storage.tile_height = usual_tile_side;
    // A large tile is mostly padding after a crop.
    const auto limit_tile_side = [](std::int64_t& side, std::int64_t image_side) {
        constexpr std::int64_t largest_usual = 1024;
        side = round_up(std::min(side, std::max(image_side, largest_usual)), tile_multiple);
    };
    limit_tile_side(storage.tile_width, page.width);
    limit_tile_side(storage.tile_height, page.height);
}

Size reduced_size(const Page& page, int factor) {
    return {divide_up(page.width, factor), divide_up(page.height, factor)};
}

/// Leaves out the overviews that no longer reduce a smaller page. A COG needs overviews down to a single
/// tile.
void choose_overviews(Page& page) {
    std::vector<int> factors;
    Size smallest = page.size();
    const auto add = [&](int factor) {
        if (std::exchange(smallest, reduced_size(page, factor)) != reduced_size(page, factor))
            factors.push_back(factor);
    };
    std::ranges::for_each(page.overviews.factors, add);
    const Storage& storage = page.storage;
    if (storage.cloud_optimized) {
        // Validators want an overview of anything larger than this.
        constexpr std::int64_t largest_side = 512;
        const bool had_overviews = !factors.empty();
        const auto limit = [&](std::int64_t tile) {
            return had_overviews ? std::max(tile, largest_side) : std::min(tile, largest_side);
        };
        while (smallest.width > limit(storage.tile_width) || smallest.height > limit(storage.tile_height))
            add(factors.empty() ? 2 : 2 * factors.back());
        page.overviews.in_sub_directories = false;
    }
    if (is_slide(page)) {
        constexpr std::int64_t thumbnail_side = 1024;
        int factor = factors.empty() ? 2 : 2 * factors.back();
        while (std::max(page.width, page.height) > factor * thumbnail_side) factor *= 2;
        factors.push_back(factor);
        page.overviews.in_sub_directories = false;
    }
    page.overviews.factors = std::move(factors);
}

/// Drops whatever TIFF cannot express about `page`.
void fit_to_tiff(Page& page, Findings& findings) {
    Format& format = page.format;
    const int alpha = alpha_index(format);
    if (alpha == 0) {
        findings.warn("TIFF cannot mark the first channel as alpha, so it is written as an ordinary one");
        format.alpha = Alpha::none;
    }
    const auto starts_with_colors = [&](int count) {
        return format.channels >= count && (alpha <= 0 || alpha >= count);
    };
    page.rgb = page.rgb && starts_with_colors(3);
    format.cmyk = format.cmyk && starts_with_colors(4);
    page.exif.has_ycbcr_positioning = false;
    drop_unwritten({.png_chunks = std::move(page.png_chunks),
                    .jpeg_segments = std::move(page.jpeg_segments),
                    .pfm_scale = page.pfm_scale,
                    .trailer = page.trailer,
                    .appended_images = page.appended_images},
                   findings);
}

Page overview_of(const Page& page, int factor) {
    const Size size = reduced_size(page, factor);
    Page overview{size.width, size.height, page.format, page.rgb, page.nodata, page.storage};
    overview.maximum = page.maximum;
    overview.palette = page.palette;
    if (is_slide(page)) {
        if (factor == page.overviews.factors.back())
            overview.storage.tile_width = overview.storage.tile_height = 0;
        const std::string_view heading =
            description_of(page).substr(0, description_of(page).find_first_of("\r\n"));
        overview.tags.emplace_back(Tag{Tag::description, Tag::text})
            .set_string(
                fmt::format("{}\n{}x{} -> {}x{}", heading, page.width, page.height, size.width, size.height));
        return overview;
    }
    overview.subfile_type = FILETYPE_REDUCEDIMAGE;
    if (page.overviews.nearest) {
        overview.tags.emplace_back(Tag{Tag::gdal_metadata, Tag::text})
            .set_string(
                "<GDALMetadata>\n  <Item name=\"RESAMPLING\" sample=\"0\">NEAREST</Item>\n</GDALMetadata>\n");
    }
    if (Storage& storage = overview.storage; storage.tile_width == 0) {
        storage.tile_width = std::min(round_up(size.width, tile_multiple), usual_tile_side);
        storage.tile_height = std::min(round_up(size.height, tile_multiple), usual_tile_side);
    }
    return overview;
}

Page mask_of(const Page& page) {
    Page mask{page.width, page.height};
    mask.storage = {.codec = Storage::deflate,
                    .tile_width = page.storage.tile_width,
                    .tile_height = page.storage.tile_height};
    mask.maximum = 1;
    mask.subfile_type = FILETYPE_MASK | (page.subfile_type & FILETYPE_REDUCEDIMAGE);
    return mask;
}

}  // namespace

void finalize_page(Page& page, Findings& findings) {
    choose_storage(page);
    choose_overviews(page);
    fit_to_tiff(page, findings);
}

bool is_slide(const Page& page) {
    return description_of(page).starts_with("Aperio") && page.storage.tile_width > 0 &&
           !page.storage.cloud_optimized && !page.is_attachment && !page.has_mask;
}

int stored_bits(const Page& page) {
    if (page.format.bits != 0) return page.format.bits;
    const bool is_packed = page.maximum != 0 && !page.storage.fills_bytes &&
                           std::has_single_bit(page.maximum + 1) && !is_signed_integer(page.format.type);
    return is_packed ? static_cast<int>(std::bit_width(page.maximum))
                     : static_cast<int>(8 * size_of(page.format.type));
}

std::vector<Page> auxiliary_images_of(const Page& page) {
    std::vector<Page> auxiliaries;
    if (page.has_mask) auxiliaries.push_back(mask_of(page));
    for (const int factor : page.overviews.factors) auxiliaries.push_back(overview_of(page, factor));
    for (std::size_t n = 1; page.has_mask && n <= page.overviews.factors.size(); ++n)
        auxiliaries.push_back(mask_of(auxiliaries[n]));
    return auxiliaries;
}

}  // namespace pixweld::tiff
