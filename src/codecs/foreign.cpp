#include "codecs/foreign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

void refuse_if_foreign(std::string_view start) {
    using namespace std::string_view_literals;
    struct Foreign {
        std::string_view pattern;  ///< A ? stands for any byte.
        std::string_view name;
        std::string_view advice = "`pixweld formats` lists those that are";
    };
    constexpr std::string_view unpack = "unpack it first";
    constexpr std::string_view decode = "decode it to Y4M, as with ffmpeg -i FILE -f yuv4mpegpipe -";
    static constexpr auto formats = std::to_array<Foreign>({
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
    const auto refuse = [](const Foreign& format) {
        throw FileError(fmt::format("{} files are not supported: {}", format.name, format.advice));
    };
    for (const Foreign& format : formats) {
        const auto agrees = [](char wanted, char symbol) { return wanted == '?' || wanted == symbol; };
        if (std::ranges::equal(format.pattern, start.substr(0, format.pattern.size()), agrees))
            refuse(format);
    }
    if (start.size() > 128 && start.substr(128).starts_with("DICM")) refuse({"", "DICOM"});
    if (start.starts_with("<?xml") && mentions(start, "<svg")) refuse({"", "SVG"});
}

}  // namespace pixweld
