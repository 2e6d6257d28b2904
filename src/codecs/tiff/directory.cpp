#include "codecs/tiff/directory.hpp"

#include <fmt/format.h>

#include "codecs/tiff/inflate.hpp"
#include "core/formats.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

std::string stored_type(const Handle& handle) {
    const auto bits = handle.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
    switch (handle.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)) {
        case SAMPLEFORMAT_UINT:
        case SAMPLEFORMAT_VOID: return fmt::format("u{}", bits);
        case SAMPLEFORMAT_INT: return fmt::format("i{}", bits);
        case SAMPLEFORMAT_IEEEFP: return fmt::format("f{}", bits);
        default: return fmt::format("complex{}", bits);
    }
}

std::string photometric_name(int photometric) {
    switch (photometric) {
        case PHOTOMETRIC_MINISWHITE: return "white-is-zero";
        case PHOTOMETRIC_PALETTE: return "palette";
        case PHOTOMETRIC_MASK: return "mask";
        case PHOTOMETRIC_SEPARATED: return "CMYK";
        case PHOTOMETRIC_YCBCR: return "YCbCr (other than interleaved JPEG)";
        case PHOTOMETRIC_CIELAB:
        case PHOTOMETRIC_ICCLAB:
        case PHOTOMETRIC_ITULAB: return "Lab";
        case PHOTOMETRIC_CFA: return "colour filter array";
        case PHOTOMETRIC_LOGL:
        case PHOTOMETRIC_LOGLUV: return "LogLuv";
        default: return fmt::format("photometric type {}", photometric);
    }
}

std::string codec_name(int codec) {
    if (codec == COMPRESSION_ADOBE_DEFLATE) return "Deflate";
    if (codec == COMPRESSION_OJPEG) return "old-style JPEG";
    if (codec == COMPRESSION_JP2000 || codec == 33003 || codec == 33005) return "JPEG 2000";
    if (codec == COMPRESSION_JXL || codec == 52546) return "JPEG XL";
    if (codec == 34933) return "PNG";
    const TIFFCodec* known = TIFFFindCODEC(static_cast<std::uint16_t>(codec));
    return known != nullptr ? known->name : fmt::format("type {}", codec);
}

Storage read_storage(const Handle& handle) {
    Storage storage;
    storage.codec = handle.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (storage.codec == COMPRESSION_DEFLATE) storage.codec = COMPRESSION_ADOBE_DEFLATE;

    if (has_predictor(storage.codec)) {
        storage.predicted = handle.field<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE) != PREDICTOR_NONE;
    }
    storage.planar =
        handle.field<std::uint16_t>(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) == PLANARCONFIG_SEPARATE &&
        handle.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1) > 1;
    if (TIFFIsTiled(handle.get()) != 0) {
        storage.tile_width = handle.field<std::uint32_t>(TIFFTAG_TILEWIDTH, 0);
        storage.tile_height = handle.field<std::uint32_t>(TIFFTAG_TILELENGTH, 0);
        if (storage.tile_width == 0 || storage.tile_height == 0)
            throw FileError("damaged TIFF: its tiles have no size");
    }
    return storage;
}

/// Sets the alpha of `format`, and returns how many channels claim to be alpha.
int read_alpha(const Handle& handle, Format& format) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    if (TIFFGetField(handle.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) != 1) return 0;
    int alphas = 0;
    for (int n = 0; n < count; ++n) {
        const int channel = format.channels - count + n;
        if (kinds[n] == EXTRASAMPLE_UNSPECIFIED || channel <= 0) continue;
        format.alpha = kinds[n] == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied : Alpha::straight;
        format.alpha_channel = channel == format.channels - 1 ? -1 : channel;
        ++alphas;
    }
    return alphas;
}

/// libtiff ignores a predictor with these codecs and tifffile applies it, so nobody can say what was meant.
bool has_stray_predictor(const Handle& handle, int codec) {
    return (codec == COMPRESSION_NONE || codec == COMPRESSION_PACKBITS) &&
           handle.stored_short(TIFFTAG_PREDICTOR).value_or(PREDICTOR_NONE) > PREDICTOR_NONE;
}

/// Completes `page`, or names what stands in the way.
std::string interpret(const Handle& handle, const std::string& type, int alphas, Page& page) {
    const int channels = page.format.channels;
    const int codec = page.storage.codec;
    const int photometric = handle.field<std::uint16_t>(
        TIFFTAG_PHOTOMETRIC, channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    page.rgb =
        photometric == PHOTOMETRIC_RGB || (photometric == PHOTOMETRIC_YCBCR && codec == COMPRESSION_JPEG &&
                                           !page.storage.planar && channels == 3);

    if (codec == COMPRESSION_OJPEG || TIFFIsCODECConfigured(static_cast<std::uint16_t>(codec)) == 0) {
        return fmt::format("{} compression is not supported", codec_name(codec));
    }
    if (has_stray_predictor(handle, codec)) {
        return fmt::format("a predictor with compression {} is not supported", codec_name(codec));
    }
    if (!page.rgb && photometric != PHOTOMETRIC_MINISBLACK) {
        return fmt::format("{} images are not supported", photometric_name(photometric));
    }
    try {
        page.format.type = parse_sample_type(type);
    } catch (const UsageError&) {
        return fmt::format("{}-bit samples ({}) are not supported",
                           handle.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1), type);
    }
    if (const int turn = handle.field<std::uint16_t>(TIFFTAG_ORIENTATION, 1); turn != ORIENTATION_TOPLEFT) {
        return fmt::format("orientation {} (stored rotated or mirrored) is not supported", turn);
    }
    if (handle.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1)
        return "volumes (ImageDepth) are not supported";
    if (alphas > 1) return "more than one alpha channel is not supported";
    if (channels > max_channels)
        return fmt::format("it has {} bands, and the limit is {}", channels, max_channels);
    if (page.height > max_extent || page.row_size() > static_cast<std::size_t>(max_extent)) {
        return "it is past the limit of 2 GiB a row and 2^31 - 1 rows";
    }
    if (page.rgb && color_channels(page.format) < 3)
        throw FileError("damaged TIFF: RGB with under 3 channels");
    return "";
}

/// No valid stream of this codec expands further. 0 where there is no such bound.
std::int64_t max_expansion(int codec) {
    switch (codec) {
        case COMPRESSION_NONE: return 1;
        case COMPRESSION_PACKBITS: return 64;
        case COMPRESSION_ADOBE_DEFLATE: return max_deflate_expansion;
        case COMPRESSION_LZW: return 4096;
        case COMPRESSION_LZMA: return 8192;
        case COMPRESSION_ZSTD: return 32768;
        default: return 0;
    }
}

}  // namespace

Directory read_directory(const Handle& handle) {
    Page page;
    page.width = handle.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0);
    page.height = handle.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0);
    page.format.channels = handle.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
    if (page.width == 0 || page.height == 0 || page.format.channels == 0) {
        throw FileError("damaged TIFF: the image has no size");
    }
    page.storage = read_storage(handle);
    const int alphas = read_alpha(handle, page.format);

    const Storage& storage = page.storage;
    FileInfo info{.container = TIFFIsBigTIFF(handle.get()) != 0 ? "BigTIFF" : "TIFF",
                  .width = page.width,
                  .height = page.height,
                  .channels = page.format.channels,
                  .type = stored_type(handle),
                  .alpha = page.format.alpha,
                  .layout = storage.tile_width > 0
                                ? fmt::format("{}x{} tiles", storage.tile_width, storage.tile_height)
                                : "strips",
                  .compression = codec_name(storage.codec)};
    if (storage.planar) info.layout += ", planar";
    info.unsupported = interpret(handle, info.type, alphas, page);
    return {std::move(page), std::move(info)};
}

Grid grid_of(const Handle& handle, const Page& page) {
    return {page, handle.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, UINT32_MAX)};
}

void check_blocks(const Handle& handle, const Page& page, std::uint64_t file_size) {
    const Grid grid = grid_of(handle, page);
    const std::string_view kind = grid.tiled ? "tile" : "strip";
    const auto rows = static_cast<double>(grid.height);
    const double block_bytes = rows * static_cast<double>(grid.row_size());
    const double band_bytes = std::max(
        block_bytes, std::min(rows, static_cast<double>(page.height)) * static_cast<double>(page.row_size()));
    if ((grid.tiled || page.storage.codec != COMPRESSION_NONE) && band_bytes > max_block_bytes) {
        throw FileError(fmt::format("a row of its {}s decodes to {:.1f} GiB, and the limit is {} GiB", kind,
                                    band_bytes / (1 << 30), max_block_bytes >> 30));
    }

    const std::int64_t expansion = max_expansion(page.storage.codec);
    const std::uint32_t blocks =
        grid.tiled ? TIFFNumberOfTiles(handle.get()) : TIFFNumberOfStrips(handle.get());
    if (blocks / grid.planes / grid.across != grid.down)
        throw FileError(fmt::format("damaged TIFF: {}s are missing", kind));
    for (std::uint32_t block = 0; block < blocks; ++block) {
        const std::uint64_t offset = TIFFGetStrileOffset(handle.get(), block);
        const std::uint64_t size = TIFFGetStrileByteCount(handle.get(), block);
        if (offset == 0 || size == 0) {
            throw FileError(fmt::format(
                "{} {} has no data: the file is damaged, or sparse, which is not supported", kind, block));
        }
        if (offset > file_size || size > file_size - offset) {
            throw FileError(
                fmt::format("truncated TIFF: {} {} reaches past the end of the file", kind, block));
        }
        const std::int64_t needed = grid.stored_size(block / grid.across % grid.down);
        if (expansion > 0 && size < static_cast<std::uint64_t>(needed / expansion)) {
            throw FileError(
                fmt::format("truncated or damaged TIFF: {} {} has {} bytes, too few for {} bytes of samples",
                            kind, block, size, needed));
        }
    }
}

}  // namespace pixweld::tiff
