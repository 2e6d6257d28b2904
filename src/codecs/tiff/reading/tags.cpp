#include "codecs/tiff/reading/tags.hpp"

#include <array>
#include <numeric>

#include "codecs/exif/extract_metadata.hpp"
#include "codecs/photo/tags.hpp"
#include "codecs/tiff/reading/microscopes.hpp"
#include "core/text.hpp"

namespace pixweld::tiff {
namespace {

/// ImageJ's labels, ranges, colour tables and regions are declared as bytes, but are in the file's byte
/// order. The first part lists the kinds and counts of the others. Converts them to little-endian, and
/// returns false if they are invalid.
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
        for (auto count = exif::TiffVariant{.big_endian = true}.load(list.subspan(at + 4, 4)); count > 0;
             --count) {
            if (size == sizes.end()) return false;
            exif::reverse_each(rest.first(*size), width);
            rest = rest.subspan(*size++);
        }
    }
    exif::reverse_each(list, 4);
    return true;
}

/// Makes ImageJ's two binary tags little-endian, and sets what they describe. Invalid ones are made to
/// describe the stored samples, so that they are dropped.
void prepare_imagej_tags(std::vector<Tag>& tags, bool big_endian) {
    using enum Tag::Describes;
    const auto sizes = std::ranges::find(tags, Tag::imagej_sizes, &Tag::number);
    const auto metadata = std::ranges::find(tags, Tag::imagej_metadata, &Tag::number);
    Tag::Describes subject = stored_samples;
    if (sizes != tags.end() && metadata != tags.end() && sizes->type == Tag::longs &&
        (!big_endian || unswap_imagej(*metadata, sizes->numbers<std::uint32_t>()))) {
        const std::string_view kinds = metadata->string().substr(0, sizes->numbers<std::uint32_t>()[0]);
        // The kinds "roi " and "over" are spelled backwards in little-endian.
        const bool has_regions = has_substring(kinds, " ior") || has_substring(kinds, "revo");
        subject = has_regions ? layout : channel_layout;
    }
    if (sizes != tags.end()) sizes->describes = subject;
    if (metadata != tags.end()) metadata->describes = subject;
}

/// ImageJ stores the display colours of a grey image in a ColorMap.
void add_display_table(IfdEntries& entries, std::vector<Tag>& tags, Findings& findings) {
    // libtiff reads indices as grey if their palette is missing or of the wrong length.
    if (entries.number(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_PALETTE)
        return findings.drop("palette", Cause::damaged);
    if (entries.count(TIFFTAG_COLORMAP) == 0) return;
    const std::string name = "display colour table";
    std::optional<Tag> table = entries.value(TIFFTAG_COLORMAP);
    if (!table) return findings.drop(name, Cause::damaged);
    table->name = name;
    table->describes = Tag::Describes::channel_layout;
    tags.push_back(std::move(*table));
}

}  // namespace

void read_tags(IfdEntries& entries, const Coding& coding, Page& page, Findings& findings) {
    using enum Tag::Describes;
    exif::IfdReader::Ifd directory = entries.directory();
    std::erase_if(directory.entries, [](const IfdEntries::Entry& entry) {
        return entry.number == TIFFTAG_SUBIFD || is_microscope_record(entry.number);
    });
    exif::ExtractedMetadata found = exif::extract_metadata(entries.reader(), directory, findings);
    prepare_imagej_tags(found.tags, entries.reader().variant().big_endian);
    if (!page.palette) add_display_table(entries, found.tags, findings);
    page.tags.reserve(found.tags.size());
    for (Tag& tag : found.tags) {
        if (tag.number == Tag::gdal_nodata) {
            if (tag.type != Tag::text) findings.drop(tag.name, Cause::damaged);
            if (tag.type == Tag::text && tag.count > 1) page.nodata = tag.string();
            // GDAL reads, and in some locales once wrote, a decimal comma.
            if (page.nodata && std::ranges::count(*page.nodata, ',') == 1)
                std::ranges::replace(*page.nodata, ',', '.');
            continue;
        }
        if (coding.model == Coding::Model::lab) {
            // The conversion to sRGB is already reported, and that covers the profile and the white point.
            if (tag.describes == color_model || tag.describes == colorimetry) continue;
            constexpr std::array about_samples = {channel_layout, sample_values, levels, units};
            if (std::ranges::count(about_samples, tag.describes) > 0) tag.describes = stored_samples;
        }
        page.tags.push_back(std::move(tag));
    }
    page.exif = std::move(found.exif);
    photo::apply_xmp_orientation(page);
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
