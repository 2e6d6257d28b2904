#include "codecs/exif/catalog.hpp"

#include <fmt/format.h>

#include "codecs/descriptions.hpp"
#include "codecs/exif/ifd.hpp"
#include "core/text.hpp"

namespace pixweld::exif {
namespace {

using enum Tag::Describes;

/// The `describes` of a tag that is useless in another file, such as one that holds file offsets.
constexpr std::optional<Tag::Describes> never_copied;

/// The tags with the numbers from `first` to `last`, inclusive.
struct KnownTag {
    std::uint32_t first;
    std::uint32_t last;
    std::string_view name;
    std::optional<Tag::Describes> describes = nothing_that_changes;
    Role role = Role::content;
};

/// Ranges of tags that share a name, sorted by number.
constexpr auto known_tags = std::to_array<KnownTag>({
    {11, 11, "name of the software", nothing_that_changes, Role::derived},
    {263, 263, "record of dithering", sample_values, Role::derived},
    {269, 269, "document name"},
    {270, 270, "description"},
    {271, 272, "make and model of the device"},
    {280, 281, "range of values (MinSampleValue, MaxSampleValue)", levels},
    {282, 283, "resolution"},
    {285, 285, "page name"},
    {286, 287, "position on the page"},
    {290, 291, "optical densities (GrayResponseCurve)", levels},
    {296, 296, "resolution"},
    {297, 297, "page number", nothing_that_changes, Role::derived},
    {301, 301, "transfer function", levels},
    {305, 305, "name of the software", nothing_that_changes, Role::derived},
    {306, 306, "date"},
    {315, 315, "name of the artist"},
    {316, 316, "name of the computer"},
    {318, 319, "white point and primaries", colorimetry},
    {321, 321, "halftone hints", levels},
    {330, 330, "further images (SubIFDs)", never_copied},
    {333, 333, "ink names", channel_layout},
    {336, 336, "dot range", levels},
    {337, 337, "target printer"},
    {340, 341, "range of values (SMinSampleValue, SMaxSampleValue)", levels},
    {342, 342, "transfer range", levels},
    {343, 345, "clipping path", field_of_view},
    {351, 351, "OPI proxy flag"},
    {400, 400, "fax parameters", never_copied, Role::derived},
    {433, 433, "decoding range", never_copied, Role::derived},
    {700, 700, "XMP"},
    {769, 771, "gamma and rendering intent", colorimetry},
    {18246, 18249, "rating"},
    {20507, 20539, "thumbnail", never_copied, Role::derived},
    {20624, 20625, "quantisation tables", never_copied, Role::derived},
    {20752, 20754, "copy of the resolution", pixel_positions, Role::derived},
    {32781, 32781, "OPI image name"},
    {32932, 32932, "annotations (Wang)", pixel_positions},
    {33300, 33301, "size of the full frame", pixel_positions},
    {33302, 33306, "texture and camera settings (Pixar)", field_of_view},
    {33432, 33432, "copyright"},
    {33445, 33446, "scale of the values (Molecular Dynamics)", units},
    {33448, 33451, "notes on the sample (Molecular Dynamics)"},
    {33452, 33452, "unit of the values (Molecular Dynamics)", units},
    {33471, 33471, "acquisition settings (Olympus)", pixel_positions},
    {33550, 33550, "pixel size on the ground"},
    {33560, 33560, "calibration (Olympus SIS)", never_copied},
    {33628, 33631, "calibration, times and stage positions (MetaMorph)", never_copied},
    {33723, 33723, "IPTC captions"},
    {33918, 33920, "position on the ground (Intergraph)", pixel_positions},
    {33922, 33922, "position on the ground"},
    {34118, 34119, "pixel size and settings (Zeiss SEM)", pixel_positions},
    {34264, 34264, "position on the ground"},
    {34361, 34362, "calibration and times (FluoView)", never_copied},
    {34377, 34377, "Photoshop resources"},
    {34412, 34412, "calibration and settings (Zeiss LSM)", never_copied},
    {34675, 34675, "ICC profile", colorimetry},
    {34680, 34683, "pixel size and settings (FEI)", pixel_positions},
    {34735, 34737, "coordinate system"},
    {34908, 34911, "record of the fax's reception"},
    {37439, 37439, "luminance scale (StoNits)", units},
    {37500, 37500, "maker note", never_copied},
    {37510, 37510, "comment (UserComment)"},
    {37679, 37679, "recognised text"},
    {37680, 37681, "layout of the recognised text", pixel_positions},
    {37706, 37706, "calibration (TVIPS)", never_copied},
    {37724, 37724, "Photoshop layers", sample_values},
    {40091, 40095, "title, comment, author and keywords (Windows)"},
    {40965, 40965, "EXIF interoperability", never_copied, Role::derived},
    {42112, 42112, "GDAL metadata", channel_layout},
    {42113, 42113, "nodata value"},
    {50255, 50255, "Photoshop annotations", pixel_positions},
    {50341, 50341, "print settings (PrintIM)"},
    {50706, 50707, "DNG version", never_copied, Role::derived},
    {50708, 50709, "make and model of the device"},
    {50712, 50712, "linearisation table", levels},
    {50713, 50714, "black level", levels},
    {50715, 50716, "black level of each row and column", sample_values},
    {50717, 50717, "white level", levels},
    {50718, 50720, "default crop (DNG)", pixel_positions},
    {50721, 50729, "colour calibration (DNG)", colorimetry},
    {50730, 50734, "baseline exposure and noise (DNG)", levels},
    {50735, 50735, "serial number of the camera"},
    {50736, 50736, "description of the lens"},
    {50778, 50779, "colour calibration (DNG)", colorimetry},
    {50780, 50780, "default crop (DNG)", pixel_positions},
    {50781, 50781, "digest of the samples", sample_values, Role::derived},
    {50827, 50827, "name of the raw file"},
    {50829, 50830, "active area of the sensor (DNG)", pixel_positions},
    {50838, 50839, "ImageJ metadata", channel_layout},
    {50844, 50844, "RPC coefficients"},
    {50898, 50899, "title (Panasonic)"},
    {50908, 50908, "identifier of the data set"},
    {50909, 50909, "geographic metadata (GEO_METADATA)", pixel_positions},
    {50972, 50973, "digest of the samples", sample_values, Role::derived},
    {51008, 51022, "lens corrections (DNG)", sample_values},
    {51041, 51041, "noise profile (DNG)", sample_values},
    {51111, 51111, "digest of the samples", sample_values, Role::derived},
    {51123, 51123, "time and stage position of each plane (Micro-Manager)"},
    {59933, 59933, "record of the maker note's move", nothing_that_changes, Role::derived},
    {65420, 65420, "slide layout (Hamamatsu NDPI)", never_copied},
});

static_assert(std::ranges::is_sorted(known_tags, {}, &KnownTag::last));

/// The first and last number of each range of tags that describe the storage.
constexpr auto storage_tags = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({
    {254, 262},      // NewSubfileType, the size, BitsPerSample, Compression and PhotometricInterpretation.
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

/// Null if the catalogue does not list the tag.
const KnownTag* known_tag(std::uint32_t number) {
    const auto* const found = std::ranges::lower_bound(known_tags, number, {}, &KnownTag::last);
    return found == known_tags.end() || found->first > number ? nullptr : found;
}

/// Some writers put these in the image's IFD rather than in the Exif IFD.
bool is_camera_setting(std::uint32_t number) {
    return number == 33434 || number == 33437 || (number >= 34850 && number <= 34869) ||
           (number >= 36864 && number <= 37386) || (number >= 41985 && number <= 42037);
}

/// DNG's tags say how to develop raw samples.
bool is_dng(std::uint32_t number) { return number >= 50706 && number < 52600; }

/// Whether `bytes` look like text: apart from final zeros, none is a control character below the tab.
bool is_printable(std::string_view bytes) {
    return std::ranges::none_of(bytes.substr(0, bytes.find_last_not_of('\0') + 1),
                                [](unsigned char symbol) { return symbol < '\t'; });
}

/// Microscopes write the pixel size into private text tags, which is wrong once the pixels move.
Tag::Describes subject_of_text(std::string_view content) {
    constexpr std::array words = {"pixel", "width", "resolution", "scale"};
    const std::string lower = lower_case(content);
    const auto is_in_text = [&](const char* word) { return has_substring(lower, word); };
    return std::ranges::any_of(words, is_in_text) ? pixel_positions : nothing_that_changes;
}

/// Whether the description defines how the file's pages are arranged.
bool states_layout(std::string_view description) {
    return is_imagej(description) || is_ome(description) || is_tifffile(description);
}

}  // namespace

std::string name_of_tag(std::uint32_t number) {
    if (const KnownTag* known = known_tag(number)) return std::string(known->name);
    if (is_camera_setting(number)) return "camera settings";
    return is_dng(number) ? "settings for developing raw samples (DNG)"
                          : fmt::format("private tag {}", number);
}

Role role_of_tag(std::uint32_t number) {
    const KnownTag* known = known_tag(number);
    return known != nullptr ? known->role : Role::content;
}

bool is_storage_tag(std::uint32_t number) {
    return std::ranges::any_of(
        storage_tags, [number](auto range) { return number >= range.first && number <= range.second; });
}

bool is_bound_to_file(std::uint32_t number) {
    const KnownTag* known = known_tag(number);
    return known != nullptr && !known->describes;
}

bool may_hold_offsets(const Tag& tag) {
    return tag.type == Tag::longs && known_tag(tag.number) == nullptr && !is_camera_setting(tag.number);
}

std::optional<Tag::Describes> subject_of(const Tag& tag) {
    if (tag.number == Tag::description && states_layout(tag.string())) return layout;
    if (const KnownTag* known = known_tag(tag.number)) return known->describes;
    if (is_camera_setting(tag.number)) return nothing_that_changes;
    const bool opaque = tag.type == Tag::bytes || tag.type == Tag::undefined;
    if (opaque && tag.data.size() > 4 && !is_printable(tag.string())) return std::nullopt;
    if (is_dng(tag.number)) return levels;
    // Numbers in a private tag may be coordinates.
    return opaque || tag.type == Tag::text ? subject_of_text(tag.string()) : pixel_positions;
}

std::optional<Tag::Describes> subject_in_block(const Tag& tag) {
    if (known_tag(tag.number) != nullptr || is_dng(tag.number)) return subject_of(tag);
    return nothing_that_changes;
}

bool belongs_in_exif_block(const Tag& tag) {
    constexpr auto elsewhere = std::to_array<std::uint32_t>(
        {Tag::xmp, Tag::iptc, Tag::photoshop, Tag::icc_profile, Tag::model_pixel_scale, Tag::model_tiepoint,
         Tag::model_transformation, Tag::geo_keys, 34736 /* GeoDoubleParams */, 34737 /* GeoAsciiParams */,
         Tag::gdal_metadata, Tag::imagej_sizes, Tag::imagej_metadata, Tag::rpc_coefficients});
    return std::ranges::count(elsewhere, tag.number) == 0 && tag.describes != sample_values &&
           tag.describes != channel_layout;
}

}  // namespace pixweld::exif
