// Describes the supported formats (`pixweld formats`) and single files (`inspect`).
#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "codecs/input.hpp"
#include "core/formats.hpp"
#include "core/spelling.hpp"

namespace pixweld {
namespace {

std::string layout_of(const Format& format) {
    const Packing* packing = format.packing;
    if (packing == nullptr) return to_string(format);
    const char* const model = !packing->yuv         ? "RGB"
                              : packing->down > 1   ? "YUV 4:2:0"
                              : packing->across > 1 ? "YUV 4:2:2"
                                                    : "YUV 4:4:4";
    return fmt::format("{}, {} bits: {}", model, packing->bits, packing->help);
}

}  // namespace

std::string describe_formats() {
    std::string text = fmt::format(
        "File formats, read and written:\n"
        "  tif         TIFF and BigTIFF (.tif, .tiff, .btf, .gtiff, .svs, .lsm, .stk, ...): any sample "
        "type, channels and pages\n"
        "  cog         a Cloud-Optimised GeoTIFF (.tif): tiled, with overviews\n"
        "  png         PNG (.png): u8 or u16, grey or RGB, with alpha or without\n"
        "  jpg         JPEG (.jpg, .jpeg, .mpo, ...): u8, grey, RGB or CMYK\n"
        "  pnm         PBM, PGM, PPM and PFM (.pnm, .pbm, .pgm, .ppm, .pfm): u8, u16 or f32, grey or RGB\n"
        "  pam         PAM (.pam): u8 or u16, any channels, with alpha or without\n"
        "  npy         a NumPy array (.npy): any sample type, H x W, H x W x C, or with other axes\n"
        "  txt         a text matrix (.txt), one row a line: one channel, of f32 or f64\n"
        "  csv         the same (.csv), written with commas\n"
        "  y4m         YUV4MPEG2 (.y4m): {}\n"
        "  raw         frames without a header (.raw, .yuv), in any named memory format\n"
        "\nSidecars of TIFF, PNG, JPEG and PNM, read and written: world files (.tfw, .pgw, .jgw, .wld), "
        ".prj,\n"
        ".aux.xml, .msk and RPC files. The overviews of an .ovr are rebuilt inside a TIFF.\n"
        "\nMemory formats, for raw frames and the library (a name may end in le, as FFmpeg's do):\n",
        y4m::format_list());
    for (const std::string_view name : format_names())
        text += fmt::format("  {:<12}{}\n", name, layout_of(Format::named(name)));
    return text +
           fmt::format(
               "The library also takes 1 to {} channels of u8, i8, u16, i16, u32, i32, f16, f32 or f64, "
               "interleaved or in planes.\n",
               max_channels);
}

FileInfo inspect(const std::filesystem::path& path, const std::optional<RawFrames>& raw) {
    return inspect_with(path, {.raw = raw});
}

FileInfo inspect_with(const std::filesystem::path& path, const FileOptions& options) {
    if (options.raw) validate(*options.raw);
    try {
        const Input input = open_input(path, platform::is_stream(path), hints_of(options));
        FileInfo info = input.contents().info;
        if (!input.contents().pages.empty()) info.orientation = input.contents().pages.front().orientation;
        if (info.georeferenced && info.georeferencing.empty()) info.georeferencing = {"GeoTIFF"};
        constexpr int first_transposed = 5;
        if (info.orientation >= first_transposed) std::swap(info.width, info.height);
        for (; input.frames && input.frames->next(); ++info.pages) input.frames->skip();
        info.unsupported = spelled(info.unsupported, options.spell_option);
        return info;
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", path.string(), spelled(error.what(), options.spell_option)));
    }
}

}  // namespace pixweld
