#include "codecs/unsupported_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

void reject_unsupported_format(std::string_view start) {
    using namespace std::string_view_literals;
    struct FormatSignature {
        std::string_view pattern;  ///< A ? matches any byte.
        std::string_view name;
        std::string_view advice = "`pixweld formats` lists those that are";
    };
    constexpr std::string_view unpack = "unpack it first";
    constexpr std::string_view decode = "decode it to Y4M, as with ffmpeg -i FILE -f yuv4mpegpipe -";
    static constexpr auto formats = std::to_array<FormatSignature>({
        {"GIF87a", "GIF"},
        {"GIF89a", "GIF"},
        {"RIFF????WEBP", "WebP"},
        {"BM?????????????\0\0\0"sv, "BMP"},
        {"????ftypavi", "AVIF"},
        {"????ftyphe", "HEIC"},
        {"????ftypmif1", "HEIF (HEIC or AVIF)"},
        {"????ftypmsf1", "HEIF (HEIC or AVIF)"},
        {"????ftypcrx", "Canon raw"},
        {"????ftyp", "MP4 and QuickTime", decode},
        {"RIFF????AVI ", "AVI", decode},
        {"\x1a\x45\xdf\xa3", "Matroska and WebM", decode},
        {"\0\0\0\x0cjP  "sv, "JPEG 2000"},
        {"\xff\x4f\xff\x51", "JPEG 2000"},
        {"\0\0\0\x0cJXL "sv, "JPEG XL"},
        {"\xff\x0a", "JPEG XL"},
        {"II\xbc", "JPEG XR"},
        {"v/1\x01", "OpenEXR"},
        {"#?RADIANCE", "Radiance HDR"},
        {"#?RGBE", "Radiance HDR"},
        {"PH\n", "half-float PFM"},
        {"Ph\n", "half-float PFM"},
        {"8BPS\0"sv, "Photoshop"},
        {"qoif\0"sv, "QOI"},
        {"SIMPLE  =", "FITS"},
        {"%PDF-", "PDF"},
        {"%!PS", "PostScript"},
        {"<svg", "SVG"},
        {"\x89HDF", "HDF5"},
        {"MATLAB ?.? MAT-file", "MATLAB .mat", "save the matrix with writematrix or imwrite"},
        {"PK\x03\x04", "zip, .npz and .xlsx", "unpack it, or save one array as .npy or one sheet as CSV"},
        {"\x1f\x8b", "gzip", unpack},
        {"\x28\xb5\x2f\xfd", "Zstandard", unpack},
        {"\xfd\x37zXZ", "xz", unpack},
    });
    const auto refuse = [](const FormatSignature& format) {
        throw FileError(fmt::format("{} files are not supported: {}", format.name, format.advice));
    };
    for (const FormatSignature& format : formats) {
        const auto matches = [](char wanted, char symbol) { return wanted == '?' || wanted == symbol; };
        if (std::ranges::equal(format.pattern, start.substr(0, format.pattern.size()), matches))
            refuse(format);
    }
    if (start.size() > 128 && start.substr(128).starts_with("DICM")) refuse({"", "DICOM"});
    if (start.starts_with("<?xml") && has_substring(start, "<svg")) refuse({"", "SVG"});
}

std::optional<UnsupportedFormat> unsupported_format_of(const std::filesystem::path& path) {
    using enum UnsupportedFormat::Kind;
    struct Named {
        std::string_view extensions;  ///< Each extension is followed by a space.
        UnsupportedFormat format;
    };
    static constexpr auto formats = std::to_array<Named>({
        {".heic .heif .hif ", {"HEIC", image}},
        {".avif ", {"AVIF", image}},
        {".webp ", {"WebP", image}},
        {".gif ", {"GIF", image}},
        {".apng .mng ", {"animated PNG", image}},
        {".bmp .dib ", {"BMP", image}},
        {".jp2 .j2k .j2c .jpc .jpf .jpx .jph .jpm ", {"JPEG 2000", image}},
        {".jxl ", {"JPEG XL", image}},
        {".jxr .wdp .hdp ", {"JPEG XR", image}},
        {".jls ", {"JPEG-LS", image}},
        {".jb2 .jbig2 .jbg ", {"JBIG", image}},
        {".exr ", {"OpenEXR", image}},
        {".rgbe ", {"Radiance HDR", image}},
        {".psd .psb ", {"Photoshop", image}},
        {".xcf ", {"GIMP", image}},
        {".qoi ", {"QOI", image}},
        {".tga ", {"Targa", image}},
        {".pcx ", {"PCX", image}},
        {".sgi ", {"SGI", image}},
        {".dds .ktx .ktx2 ", {"texture", image}},
        {".dpx .cin ", {"DPX and Cineon", image}},
        {".xbm .xpm ", {"X bitmap", image}},
        {".fits .fit .fts ", {"FITS", image}},
        {".dcm .dicom ", {"DICOM", image}},
        {".nii ", {"NIfTI", image}},
        {".nrrd ", {"NRRD", image}},
        {".mha ", {"MetaImage", image}},
        {".mrc .mrcs ", {"MRC", image}},
        {".dm3 .dm4 ", {"DigitalMicrograph", image}},
        {".czi .zvi ", {"Zeiss CZI and ZVI", image}},
        {".nd2 ", {"Nikon ND2", image}},
        {".lif ", {"Leica LIF", image}},
        {".oib .oif .oir .vsi ", {"Olympus", image}},
        {".ims ", {"Imaris", image}},
        {".mrxs ", {"MIRAX", image}},
        {".isyntax ", {"iSyntax", image}},
        {".ecw ", {"ECW", image}},
        {".sid ", {"MrSID", image}},
        {".ntf .nitf ", {"NITF", image}},
        {".3fr .ari .arw .bay .cr2 .cr3 .crw .dcr .dng .erf .fff .gpr .iiq .k25 .kdc .mef .mos .mrw .nef "
         ".nrw "
         ".orf .ori .pef .raf .rw2 .rwl .sr2 .srf .srw .x3f ",
         {"camera raw", camera_raw}},
        {".mp4 .m4v .mov .avi .mkv .webm .mpg .mpeg .mts .m2ts .mxf .wmv .flv .ogv .3gp .mjpg .mjpeg .h264 "
         ".h265 "
         ".hevc ",
         {"compressed video", other}},
        // ENVI and Analyze also use these two extensions, for files that hold only a header or only samples.
        {".hdr ", {"Radiance HDR", other}},
        {".img ", {"ERDAS Imagine and ENVI", other}},
        {".ico .icns ", {"icon", other}},
        {".pdf ", {"PDF", other}},
        {".ps .eps ", {"PostScript", other}},
        {".svg ", {"SVG", other}},
        {".djvu ", {"DjVu", other}},
        {".h5 .hdf5 .hdf .nc ", {"HDF and NetCDF", other}},
        {".zarr ", {"Zarr", other}},
        {".npz ", {".npz", other}},
        {".mat ", {"MATLAB .mat", other}},
        {".vrt ", {"GDAL VRT", other}},
        {".gpkg .mbtiles ", {"GeoPackage and MBTiles", other}},
    });
    const std::string extension = lower_case(path.extension().native());
    if (extension.empty() || has_substring(extension, " ")) return std::nullopt;
    const std::string word = extension + ' ';
    for (const Named& named : formats) {
        if (has_substring(named.extensions, word)) return named.format;
    }
    return std::nullopt;
}

bool is_camera_raw_name(const std::filesystem::path& path) {
    const std::optional<UnsupportedFormat> format = unsupported_format_of(path);
    return format && format->kind == UnsupportedFormat::Kind::camera_raw;
}

}  // namespace pixweld
