#include "codecs/tiff/tags.hpp"

#include <numeric>

#include "codecs/exif/harvest.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

exif::DirectoryReader directory_reader_of(const Handle& handle) {
    TIFF* const tiff = handle.get();
    const auto source = [tiff](std::uint64_t offset, std::span<std::byte> bytes) {
        TIFFGetSeekProc(tiff)(TIFFClientdata(tiff), offset, SEEK_SET);
        if (TIFFGetReadProc(tiff)(TIFFClientdata(tiff), bytes.data(), std::ssize(bytes)) != std::ssize(bytes))
            throw FileError("cannot read its tags");
    };
    return {source,
            TIFFGetSizeProc(tiff)(TIFFClientdata(tiff)),
            {.big_endian = TIFFIsBigEndian(tiff) != 0, .wide = TIFFIsBigTIFF(tiff) != 0}};
}

/// Whether the reader gives other numbers than the file has, in the eyes of the programs that wrote its tags.
bool is_converted(const Handle& handle, const Page& page) {
    constexpr std::array kept = {PHOTOMETRIC_MINISBLACK, PHOTOMETRIC_RGB, PHOTOMETRIC_SEPARATED,
                                 PHOTOMETRIC_YCBCR};
    const int bits =
        page.format.bits > 0 ? page.format.bits : static_cast<int>(8 * size_of(page.format.type));
    return handle.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1) != bits ||
           std::ranges::count(kept, handle.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB)) == 0;
}

bool profile_suits(std::string_view profile, const Page& page) {
    constexpr std::size_t color_space = 16;
    return profile.size() > color_space && profile.substr(color_space, 4) == (page.format.cmyk ? "CMYK"
                                                                              : page.rgb       ? "RGB "
                                                                                               : "GRAY");
}

/// ImageJ's labels, ranges, colour tables and regions are bytes in the file's order. The first piece lists
/// the kinds and numbers of the others. Makes them little-endian, and returns false if they make no sense.
bool unswap_imagej(Tag& metadata, const std::vector<std::uint32_t>& sizes) {
    std::span rest(metadata.data);
    if (sizes.empty() || sizes[0] % 8 != 4 ||
        std::reduce(sizes.begin(), sizes.end(), std::uint64_t{0}) > rest.size())
        return false;
    const std::span list = rest.first(sizes[0]);
    rest = rest.subspan(sizes[0]);
    auto size = sizes.begin() + 1;
    for (std::size_t at = 4; at < list.size(); at += 8) {
        const std::string_view kind = metadata.string().substr(at, 4);
        const std::size_t width = kind == "rang"                                       ? 8
                                  : kind == "info" || kind == "labl" || kind == "prop" ? 2
                                                                                       : 1;
        for (auto count = exif::Dialect{.big_endian = true}.load(list.subspan(at + 4, 4)); count > 0;
             --count) {
            if (size == sizes.end()) return false;
            exif::reverse_each(rest.first(*size), width);
            rest = rest.subspan(*size++);
        }
    }
    exif::reverse_each(list, 4);
    return true;
}

void settle_imagej(std::vector<Tag>& tags, bool big_endian) {
    using enum Tag::Describes;
    const auto sizes = std::ranges::find(tags, Tag::imagej_sizes, &Tag::number);
    const auto metadata = std::ranges::find(tags, Tag::imagej_metadata, &Tag::number);
    Tag::Describes subject = stored_samples;
    if (sizes != tags.end() && metadata != tags.end() && sizes->type == Tag::longs &&
        (!big_endian || unswap_imagej(*metadata, sizes->numbers<std::uint32_t>()))) {
        const std::string_view kinds = metadata->string().substr(0, sizes->numbers<std::uint32_t>()[0]);
        const bool has_regions = mentions(kinds, " ior") || mentions(kinds, "revo");
        subject = has_regions ? layout : bands;
    }
    if (sizes != tags.end()) sizes->describes = subject;
    if (metadata != tags.end()) metadata->describes = subject;
}

}  // namespace

std::vector<std::string> read_tags(const Handle& handle, Page& page) {
    using enum Tag::Describes;
    exif::DirectoryReader reader = directory_reader_of(handle);
    exif::Harvest found = exif::harvest(reader, reader.directory(TIFFCurrentDirOffset(handle.get())));
    settle_imagej(found.tags, reader.dialect().big_endian);
    const bool converted = is_converted(handle, page);
    for (Tag& tag : found.tags) {
        if (tag.number == Tag::gdal_nodata) {
            if (tag.type != Tag::text) found.dropped.push_back(tag.name);
            if (tag.type == Tag::text && tag.count > 1) page.nodata = tag.string();
            // GDAL reads, and in some locales once wrote, a decimal comma.
            if (page.nodata && std::ranges::count(*page.nodata, ',') == 1)
                std::ranges::replace(*page.nodata, ',', '.');
            continue;
        }
        const bool of_samples = tag.describes == layout || tag.describes == bands || tag.describes == values;
        if (converted && (tag.number == Tag::icc_profile ? !profile_suits(tag.string(), page) : of_samples))
            tag.describes = stored_samples;
        page.tags.push_back(std::move(tag));
    }
    page.exif = std::move(found.exif);
    return std::move(found.dropped);
}

bool is_georeferenced(const Page& page) {
    constexpr std::array signs = {Tag::model_tiepoint, Tag::model_transformation, Tag::geo_keys,
                                  Tag::rpc_coefficients};
    return std::ranges::find_first_of(page.tags, signs, {}, &Tag::number) != page.tags.end();
}

std::string_view description_of(const Page& page) {
    std::string_view description;
    for (const Tag& tag : page.tags) {
        if (tag.number == Tag::description &&
            (description.empty() || tag.describes != Tag::Describes::nothing_that_changes))
            description = tag.string();
    }
    return description;
}

}  // namespace pixweld::tiff
