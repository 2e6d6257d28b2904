#include "codecs/tiff/writing/directory_tags.hpp"

#include <tiff.h>

#include "codecs/exif/extract_metadata.hpp"
#include "codecs/tiff/writing/storage.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

/// The values of ExtraSamples: the kind of each channel after the colours.
std::vector<std::uint16_t> extra_samples_of(const Page& page) {
    const int first = page.format.cmyk ? 4 : page.rgb ? 3 : 1;
    std::vector<std::uint16_t> kinds(static_cast<std::size_t>(page.format.channels - first),
                                     EXTRASAMPLE_UNSPECIFIED);
    if (page.format.alpha != Alpha::none) {
        kinds[alpha_index(page.format) - first] =
            page.format.alpha == Alpha::straight ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_ASSOCALPHA;
    }
    return kinds;
}

int photometric_of(const Page& page, const PageEncoder& encoder) {
    if ((page.subfile_type & FILETYPE_MASK) != 0) return PHOTOMETRIC_MASK;
    if (page.palette) return PHOTOMETRIC_PALETTE;
    if (page.format.cmyk) return PHOTOMETRIC_SEPARATED;
    if (page.rgb) return encoder.coding().chroma_subsampling != 0 ? PHOTOMETRIC_YCBCR : PHOTOMETRIC_RGB;
    return page.storage.white_is_zero ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK;
}

/// The ColorMap: all the reds, then the greens and then the blues, with an entry for every possible index.
std::vector<std::uint16_t> color_map_of(const Page& page) {
    const std::size_t entries = std::size_t{1} << stored_bits(page);
    std::vector<std::uint16_t> map(3 * entries);
    for (std::size_t index = 0; index < std::min(entries, page.palette->size()); ++index) {
        for (std::size_t color = 0; color < 3; ++color)
            map[color * entries + index] = (*page.palette)[index].at(color);
    }
    return map;
}

}  // namespace

Tag locations_tag(std::uint32_t number, const std::vector<std::uint64_t>& values, bool is_bigtiff) {
    if (is_bigtiff) return exif::tag_of(number, exif::long8_type, values);
    return exif::tag_of(number, Tag::longs, std::vector<std::uint32_t>(values.begin(), values.end()));
}

std::vector<Tag> directory_tags(const Page& page, const BlockLocations& locations, bool is_bigtiff) {
    std::vector<Tag> tags = exif::stored_tags(page.tags, page.exif);
    const auto set = [&](Tag tag) {
        std::erase_if(tags, [&](const Tag& other) { return other.number == tag.number; });
        tags.push_back(std::move(tag));
    };
    const auto set_long = [&](std::uint32_t number, std::int64_t value) {
        set(exif::tag_of(number, Tag::longs, std::vector{static_cast<std::uint32_t>(value)}));
    };
    const auto set_shorts = [&](std::uint32_t number, int value, int count = 1) {
        set(exif::tag_of(number, Tag::shorts,
                         std::vector(static_cast<std::size_t>(count), static_cast<std::uint16_t>(value))));
    };
    const PageEncoder encoder(page);
    const Grid& grid = encoder.grid();
    const Format& format = page.format;
    const int bits = stored_bits(page);
    if (page.subfile_type != 0) set_long(TIFFTAG_SUBFILETYPE, page.subfile_type);
    set_long(TIFFTAG_IMAGEWIDTH, page.width);
    set_long(TIFFTAG_IMAGELENGTH, page.height);
    if (page.orientation != 1) set_shorts(TIFFTAG_ORIENTATION, page.orientation);
    set_shorts(TIFFTAG_SAMPLESPERPIXEL, format.channels);
    set_shorts(TIFFTAG_BITSPERSAMPLE, bits, format.channels);
    set_shorts(TIFFTAG_SAMPLEFORMAT,
               is_float(format.type)            ? SAMPLEFORMAT_IEEEFP
               : is_signed_integer(format.type) ? SAMPLEFORMAT_INT
                                                : SAMPLEFORMAT_UINT,
               format.channels);
    if (page.maximum != 0 && bits <= 16 && page.maximum != (1U << bits) - 1)
        set_shorts(TIFFTAG_MAXSAMPLEVALUE, static_cast<int>(page.maximum), format.channels);
    if (page.nodata) tags.emplace_back(Tag{Tag::gdal_nodata, Tag::text}).set_string(*page.nodata);

    set_shorts(TIFFTAG_PHOTOMETRIC, photometric_of(page, encoder));
    if (page.palette) set(exif::tag_of(TIFFTAG_COLORMAP, Tag::shorts, color_map_of(page)));
    if (format.cmyk) set_shorts(TIFFTAG_INKSET, INKSET_CMYK);
    if (const int subsampling = encoder.coding().chroma_subsampling; subsampling != 0) {
        set_shorts(TIFFTAG_YCBCRSUBSAMPLING, subsampling, 2);
        const std::vector<std::array<std::uint32_t, 2>> full_range = {{0, 1},   {255, 1}, {128, 1},
                                                                      {255, 1}, {128, 1}, {255, 1}};
        set(exif::tag_of(TIFFTAG_REFERENCEBLACKWHITE, Tag::rationals, full_range));
    }
    if (const std::vector extras = extra_samples_of(page); !extras.empty())
        set(exif::tag_of(TIFFTAG_EXTRASAMPLES, Tag::shorts, extras));

    set_shorts(TIFFTAG_PLANARCONFIG, page.storage.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    set_shorts(TIFFTAG_COMPRESSION, page.storage.codec);
    if (encoder.predictor() != PREDICTOR_NONE) set_shorts(TIFFTAG_PREDICTOR, encoder.predictor());
    if (grid.tiled) set_long(TIFFTAG_TILEWIDTH, grid.width);
    set_long(grid.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, grid.height);
    set(locations_tag(grid.tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS, locations.offsets,
                      is_bigtiff));
    set(locations_tag(grid.tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS, locations.sizes,
                      is_bigtiff));
    return tags;
}

}  // namespace pixweld::tiff
