#include "codecs/tiff/reading/colors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codecs/tiff/layout.hpp"
#include "core/formats.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

std::string photometric_name(int photometric) {
    switch (photometric) {
        case PHOTOMETRIC_ITULAB: return "colour fax (ITU Lab)";
        case PHOTOMETRIC_CFA: return "colour filter array";
        case PHOTOMETRIC_LOGL:
        case PHOTOMETRIC_LOGLUV: return "LogLuv";
        default: return fmt::format("photometric type {}", photometric);
    }
}

bool is_u8_or_u16(SampleType type) { return type == SampleType::u8 || type == SampleType::u16; }

/// Whether `format` starts with `count` channels that are not alpha.
bool starts_with_colors(const Format& format, int count) {
    return format.channels >= count && (format.alpha == Alpha::none || alpha_index(format) >= count);
}

/// This function, `read_ycbcr` and `read_lab` return why the page is not supported, or an empty string.
std::string read_palette(const Handle& handle, const Coding& coding, Page& page) {
    if (!is_u8_or_u16(coding.type))
        return "a palette is supported only for unsigned indices of up to 16 bits";
    std::array<const std::uint16_t*, 3> maps{};
    if (TIFFGetField(handle.get(), TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) != 1)
        throw FileError("damaged TIFF: its palette is missing");
    Palette palette(std::size_t{1} << coding.bits);

    // Old writers store 8-bit colours without scaling them to 16 bits.
    const bool is_narrow = std::ranges::all_of(maps, [&](const std::uint16_t* map) {
        return std::ranges::max(std::span(map, palette.size())) < 256;
    });
    for (std::size_t index = 0; index < palette.size(); ++index) {
        for (std::size_t color = 0; color < maps.size(); ++color)
            palette[index][color] = static_cast<std::uint16_t>(maps[color][index] * (is_narrow ? 257 : 1));
        palette[index][3] = UINT16_MAX;
    }
    page.palette = std::make_shared<const Palette>(std::move(palette));
    page.format.bits = 0;
    return "";
}

std::string read_ycbcr(const Handle& handle, Coding& coding, const Storage& storage) {
    if (!is_u8_or_u16(coding.type) || !coding.fills_type())
        return "YCbCr is supported only with unsigned samples of 8 or 16 bits";
    const bool upsampled = storage.codec == COMPRESSION_JPEG && !storage.planar;
    const Ycbcr ycbcr(handle, coding.bits, upsampled);
    if (upsampled && coding.channels == 3 && ycbcr.is_as_in_jpeg()) return "";
    if (ycbcr.is_subsampled() && storage.planar && is_left_to_libtiff(storage.codec))
        return "subsampled YCbCr in planes is not supported with this compression";
    if (ycbcr.is_subsampled() && coding.channels > 3)
        return "subsampled YCbCr with extra samples is not supported";
    if (ycbcr.is_subsampled() && storage.uses_predictor && !storage.planar)
        return "subsampled YCbCr with a predictor is not supported";
    coding.model = Coding::Model::ycbcr;
    coding.ycbcr = ycbcr;
    return "";
}

std::string read_lab(int photometric, Coding& coding, Page& page, Findings& findings) {
    // Some writers call the samples signed, as two of the three are.
    const std::size_t size = size_of(coding.type);
    if (!coding.fills_type() || is_float(coding.type) || size > 2 || !starts_with_colors(page.format, 3))
        return "Lab is supported only with three channels of 8- or 16-bit integers";
    page.format.type = coding.type = size == 1 ? SampleType::u8 : SampleType::u16;
    page.rgb = true;
    coding.model = Coding::Model::lab;
    coding.lab = photometric == PHOTOMETRIC_CIELAB ? LabEncoding::cie : LabEncoding::icc;
    findings.lose("its Lab colours are converted to sRGB, which cannot hold all of them");
    return "";
}

/// Whether the first four channels are cyan, magenta, yellow and black.
bool has_process_inks(const Handle& handle, const Format& format) {
    return handle.field<std::uint16_t>(TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK &&
           starts_with_colors(format, 4);
}

}  // namespace

std::string read_colors(const Handle& handle, Coding& coding, Page& page, Findings& findings) {
    Format& format = page.format;
    const int photometric = handle.field<std::uint16_t>(
        TIFFTAG_PHOTOMETRIC, format.channels == 3         ? PHOTOMETRIC_RGB
                             : is_fax(page.storage.codec) ? PHOTOMETRIC_MINISWHITE
                                                          : PHOTOMETRIC_MINISBLACK);
    switch (photometric) {
        case PHOTOMETRIC_MASK:
        case PHOTOMETRIC_MINISBLACK: return "";
        case PHOTOMETRIC_MINISWHITE: page.storage.white_is_zero = true; return "";
        case PHOTOMETRIC_SEPARATED:
            format.cmyk = has_process_inks(handle, format);
            if (!format.cmyk) findings.lose("its inks are not CMYK, so they become plain bands");
            return "";
        case PHOTOMETRIC_PALETTE: return read_palette(handle, coding, page);
        case PHOTOMETRIC_CIELAB:
        case PHOTOMETRIC_ICCLAB: return read_lab(photometric, coding, page, findings);
        case PHOTOMETRIC_YCBCR:
            if (format.channels == 1) return "";
            [[fallthrough]];
        case PHOTOMETRIC_RGB:
            // Zeiss's microscopes call two channels RGB. GDAL and tifffile read them as they are.
            if (photometric == PHOTOMETRIC_RGB && format.channels == 2 && page.storage.planar) return "";
            if (color_channels(format) < 3) throw FileError("damaged TIFF: RGB with under 3 channels");
            page.rgb = true;
            return photometric == PHOTOMETRIC_RGB ? "" : read_ycbcr(handle, coding, page.storage);
        default: return fmt::format("{} images are not supported", photometric_name(photometric));
    }
}

}  // namespace pixweld::tiff
