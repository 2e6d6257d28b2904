#include "codecs/exif/catalog.hpp"

#include <fmt/format.h>

#include "codecs/descriptions.hpp"
#include "codecs/exif/directories.hpp"
#include "core/text.hpp"

namespace pixweld::exif {
namespace {

using enum Tag::Describes;

struct KnownTag {
    std::uint32_t number;
    std::string_view name;
    std::optional<Tag::Describes> describes = nothing_that_changes;  ///< Unset if it is never copied.
};

constexpr auto known_tags = std::to_array<KnownTag>({
    {263, "Threshholding", values},
    {269, "DocumentName"},
    {Tag::description, "ImageDescription"},
    {271, "Make"},
    {272, "Model"},
    {280, "MinSampleValue", values},
    {281, "MaxSampleValue", values},
    {Tag::x_resolution, "XResolution"},
    {Tag::y_resolution, "YResolution"},
    {285, "PageName"},
    {Tag::x_position, "XPosition"},
    {Tag::y_position, "YPosition"},
    {290, "GrayResponseUnit", values},
    {291, "GrayResponseCurve", values},
    {Tag::resolution_unit, "ResolutionUnit"},
    {Tag::page_number, "PageNumber"},
    {301, "TransferFunction", bands},
    {305, "Software"},
    {306, "DateTime"},
    {315, "Artist"},
    {316, "HostComputer"},
    {318, "WhitePoint", color_model},
    {319, "PrimaryChromaticities", color_model},
    {321, "HalftoneHints", values},
    {330, "SubIFDs with overviews or other images", std::nullopt},
    {333, "InkNames", std::nullopt},
    {336, "DotRange", bands},
    {337, "TargetPrinter"},
    {340, "SMinSampleValue", values},
    {341, "SMaxSampleValue", values},
    {343, "ClipPath", std::nullopt},
    {400, "GlobalParametersIFD", std::nullopt},
    {433, "Decode", std::nullopt},
    {Tag::xmp, "XMP"},
    {18246, "Rating"},
    {18249, "RatingPercent"},
    {33432, "Copyright"},
    {Tag::model_pixel_scale, "GeoTIFF ModelPixelScale"},
    {33628, "MetaMorph UIC1", std::nullopt},
    {33629, "MetaMorph UIC2", std::nullopt},
    {33630, "MetaMorph UIC3", std::nullopt},
    {33631, "MetaMorph UIC4", std::nullopt},
    {Tag::iptc, "IPTC"},
    {Tag::model_tiepoint, "GeoTIFF ModelTiepoint"},
    {Tag::model_transformation, "GeoTIFF ModelTransformation"},
    {Tag::photoshop, "Photoshop", values},
    {34412, "Zeiss LSM", std::nullopt},
    {Tag::icc_profile, "ICC profile", color_model},
    {Tag::geo_keys, "GeoTIFF GeoKeyDirectory"},
    {34736, "GeoTIFF GeoDoubleParams"},
    {34737, "GeoTIFF GeoAsciiParams"},
    {37439, "StoNits", values},
    {maker_note, "MakerNote", std::nullopt},
    {37510, "UserComment"},
    {37724, "Photoshop layers", std::nullopt},
    {40091, "XPTitle"},
    {40092, "XPComment"},
    {40093, "XPAuthor"},
    {40094, "XPKeywords"},
    {40095, "XPSubject"},
    {interoperability_pointer, "InteroperabilityIFD", std::nullopt},
    {Tag::gdal_metadata, "GDAL_METADATA", bands},
    {Tag::gdal_nodata, "GDAL_NODATA"},
    {50341, "PrintIM"},
    {50706, "DNGVersion", std::nullopt},
    {50707, "DNGBackwardVersion", std::nullopt},
    {50708, "UniqueCameraModel"},
    {50709, "LocalizedCameraModel"},
    {50735, "CameraSerialNumber"},
    {50736, "LensInfo"},
    {Tag::imagej_sizes, "ImageJ metadata sizes", bands},
    {Tag::imagej_metadata, "ImageJ metadata", bands},
    {Tag::rpc_coefficients, "RPC coefficients"},
    {50908, "TIFF_RSID"},
    {50909, "GEO_METADATA", places},
    {65420, "Hamamatsu NDPI", std::nullopt},
});

/// First and last numbers.
constexpr auto storage_tags = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({
    {254, 262},      // The role, size, depth, compression and colours.
    {264, 266},      // Dithering cells and FillOrder.
    {273, 274},      // StripOffsets and Orientation.
    {277, 279},      // SamplesPerPixel and strips.
    {284, 284},      // PlanarConfiguration.
    {288, 289},      // Free space.
    {292, 293},      // Fax options.
    {317, 317},      // Predictor.
    {320, 320},      // ColorMap.
    {322, 328},      // Tiles, and the quality of a fax.
    {332, 332},      // InkSet.
    {334, 334},      // NumberOfInks.
    {338, 339},      // ExtraSamples and SampleFormat.
    {346, 347},      // Indexed and JPEGTables.
    {401, 405},      // Fax profiles.
    {512, 521},      // Old-style JPEG.
    {529, 532},      // YCbCr.
    {32995, 32998},  // Older forms of ExtraSamples and SampleFormat, and depths.
    {50674, 50674},  // LERC.
    {59932, 59932},  // Padding.
});

const KnownTag* known_tag(std::uint32_t number) {
    const auto* const found = std::ranges::find(known_tags, number, &KnownTag::number);
    return found == known_tags.end() ? nullptr : found;
}

/// DNG's tags say how to develop raw samples.
bool is_dng(std::uint32_t number) { return number >= 50706 && number < 52600; }

bool is_printable(std::string_view bytes) {
    return std::ranges::none_of(bytes.substr(0, bytes.find_last_not_of('\0') + 1),
                                [](unsigned char symbol) { return symbol < '\t'; });
}

/// Microscopes write the size of a pixel into tags of their own.
Tag::Describes subject_of_text(std::string_view content) {
    constexpr std::array words = {"pixel", "width", "resolution", "scale"};
    const std::string lower = lower_case(content);
    const auto is_in_text = [&](const char* word) { return mentions(lower, word); };
    return std::ranges::any_of(words, is_in_text) ? places : nothing_that_changes;
}

bool states_layout(std::string_view description) {
    return is_imagej(description) || is_ome(description) || is_tifffile(description);
}

}  // namespace

std::string name_of_tag(std::uint32_t number) {
    const KnownTag* known = known_tag(number);
    return known != nullptr ? fmt::format("{} ({})", known->name, number) : fmt::format("tag {}", number);
}

bool is_about_storage(std::uint32_t number) {
    return std::ranges::any_of(
        storage_tags, [number](auto range) { return number >= range.first && number <= range.second; });
}

bool is_bound_to_file(std::uint32_t number) {
    const KnownTag* known = known_tag(number);
    return known != nullptr && !known->describes;
}

std::optional<Tag::Describes> subject_of(const Tag& tag, std::uint64_t file_size) {
    if (tag.number == Tag::description && states_layout(tag.string())) return layout;
    if (const KnownTag* known = known_tag(tag.number)) return known->describes;
    const bool opaque = tag.type == Tag::bytes || tag.type == Tag::undefined;
    if (opaque && tag.data.size() > 4 && !is_printable(tag.string())) return std::nullopt;
    const auto may_be_offset = [file_size](std::uint32_t value) { return value > 0 && value <= file_size; };
    if (tag.type == Tag::longs && std::ranges::any_of(tag.numbers<std::uint32_t>(), may_be_offset))
        return std::nullopt;
    if (is_dng(tag.number)) return values;
    if (opaque || tag.type == Tag::text) return subject_of_text(tag.string());
    // Some writers put the camera's settings here, rather than in a directory of their own.
    const bool is_setting = tag.number == 33434 || tag.number == 33437 ||
                            (tag.number >= 34850 && tag.number <= 34869) ||
                            (tag.number >= 36864 && tag.number <= 37386);
    return is_setting ? nothing_that_changes : places;
}

bool suits_block(const Tag& tag) {
    constexpr auto elsewhere = std::to_array<std::uint32_t>(
        {Tag::xmp, Tag::iptc, Tag::photoshop, Tag::icc_profile, Tag::model_pixel_scale, Tag::model_tiepoint,
         Tag::model_transformation, Tag::geo_keys, 34736, 34737, Tag::gdal_metadata, Tag::imagej_sizes,
         Tag::imagej_metadata, Tag::rpc_coefficients});
    return std::ranges::count(elsewhere, tag.number) == 0 && tag.describes != values &&
           tag.describes != bands;
}

}  // namespace pixweld::exif
