#include "codecs/tiff/reading/directory.hpp"

#include <fmt/format.h>

#include <array>

#include "codecs/tiff/reading/colors.hpp"
#include "core/formats.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// The name of the stored samples' type, such as "u12" or "f24".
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
        storage.uses_predictor =
            handle.field<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE) != PREDICTOR_NONE;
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

void read_alpha(const Handle& handle, Format& format, Findings& findings) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    if (TIFFGetField(handle.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) != 1) return;
    for (int n = 0; n < count; ++n) {
        const int channel = format.channels - count + n;
        if (kinds[n] == EXTRASAMPLE_UNSPECIFIED || channel <= 0) continue;
        if (format.alpha != Alpha::none) {
            findings.lose("only the first of its alpha channels counts: the others become plain bands");
            return;
        }
        format.alpha = kinds[n] == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied : Alpha::straight;
        format.alpha_channel = channel == format.channels - 1 ? -1 : channel;
    }
}

/// The narrowest type that holds the stored samples, if there is one.
std::optional<SampleType> type_for(std::string_view stored, int bits) {
    using enum SampleType;
    if (stored == "f16") return f16;
    if (stored == "f24" || stored == "f32") return f32;
    if (stored == "f64") return f64;
    if (bits < 1 || bits > 32) return std::nullopt;
    if (stored.starts_with('u') || stored == "i1") return bits <= 8 ? u8 : bits <= 16 ? u16 : u32;
    if (stored.starts_with('i')) return bits <= 8 ? i8 : bits <= 16 ? i16 : i32;
    return std::nullopt;
}

/// libtiff ignores a predictor with these codecs and tifffile applies it, so nobody can say what was meant.
bool has_stray_predictor(IfdEntries& entries, int codec) {
    return (codec == COMPRESSION_NONE || codec == COMPRESSION_PACKBITS) &&
           entries.number(TIFFTAG_PREDICTOR) > PREDICTOR_NONE;
}

/// Names the JPEG process of the first block if libjpeg cannot decode it. Otherwise empty.
std::string_view unsupported_jpeg_kind(const Handle& handle) {
    constexpr int max_segments = 32;
    std::uint64_t position = TIFFGetStrileOffset(handle.get(), 0);
    for (int segment = 0; segment < max_segments && position < handle.file().size(); ++segment) {
        std::array<std::uint8_t, 4> head{};
        handle.file().read(position, std::as_writable_bytes(std::span(head)));
        const int marker = head[1];
        if (head[0] != 0xff || (segment == 0) != (marker == 0xd8)) break;
        if (marker == 0xf7) return "JPEG-LS";
        if (marker == 0xde) return "hierarchical JPEG";
        // The last two bits of an SOF marker give the process.
        const bool starts_frame = marker >> 4 == 0xc && marker != 0xc4 && marker != 0xcc;
        if (starts_frame) return marker % 4 == 3 ? "lossless JPEG" : "";
        position += 2 + (segment == 0 ? 0 : head[2] * 256 + head[3]);
    }
    return "";
}

/// Why the blocks cannot be decompressed, or empty if they can.
std::string check_codec(const Handle& handle, IfdEntries& entries, int codec, int predictor, int bits) {
    if (is_left_to_libtiff(codec) && TIFFIsCODECConfigured(static_cast<std::uint16_t>(codec)) == 0)
        return fmt::format("{} compression is not supported", codec_name(codec));
    if (codec == COMPRESSION_JPEG || codec == COMPRESSION_OJPEG) {
        if (const std::string_view kind = unsupported_jpeg_kind(handle); !kind.empty())
            return fmt::format("{} compression is not supported", kind);
        if (bits != 8) return fmt::format("{}-bit JPEG is not supported", bits);
    }
    if (has_stray_predictor(entries, codec)) {
        return fmt::format("a predictor with compression {} is not supported", codec_name(codec));
    }
    if (predictor < PREDICTOR_NONE || predictor > PREDICTOR_FLOATINGPOINT)
        return fmt::format("predictor {} is not supported", predictor);
    if (predictor == PREDICTOR_NONE) return "";
    const bool in_bytes = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    const bool is_floating_point =
        handle.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, 0) == SAMPLEFORMAT_IEEEFP;
    if (in_bytes || (is_floating_point && predictor == PREDICTOR_FLOATINGPOINT)) return "";
    return fmt::format("predictor {} with {}-bit samples is not supported", predictor, bits);
}

/// Completes `page` and `layout`. Returns why the page is not supported, or an empty string.
std::string interpret(const Handle& handle, IfdEntries& entries, const std::string& stored, Page& page,
                      Layout& layout, Findings& findings) {
    Coding& coding = layout.coding;
    Format& format = page.format;
    if (std::string unsupported = check_codec(handle, entries, layout.codec, layout.predictor, coding.bits);
        !unsupported.empty())
        return unsupported;
    const std::optional<SampleType> type = type_for(stored, coding.bits);
    if (!type) return fmt::format("{}-bit samples ({}) are not supported", coding.bits, stored);
    if (handle.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1)
        return "volumes (ImageDepth) are not supported";
    format.type = coding.type = *type;
    if (!coding.fills_type() && !is_float(*type) && !is_signed_integer(*type)) {
        page.maximum = (std::uint32_t{1} << coding.bits) - 1;
        if (*type == SampleType::u16) format.bits = coding.bits;
    }
    if (std::string unsupported = read_colors(handle, coding, page, findings); !unsupported.empty())
        return unsupported;
    layout.grid.sample_size = static_cast<std::int64_t>(size_of(coding.type));

    if (format.channels > max_channels)
        return fmt::format("it has {} bands, and the limit is {}", format.channels, max_channels);
    if (page.height > max_extent || page.row_size() > static_cast<std::size_t>(max_extent)) {
        return "it is past the limit of 2 GiB a row and 2^31 - 1 rows";
    }
    return "";
}

std::vector<std::byte> jpeg_tables_of(const Handle& handle) {
    std::uint32_t size = 0;
    const std::byte* tables = nullptr;
    TIFFGetField(handle.get(), TIFFTAG_JPEGTABLES, &size, &tables);
    // libtiff can leave a placeholder of zeros in a file whose blocks have their own.
    if (size < 2 || tables[0] != std::byte{0xff}) return {};
    return {tables, tables + size};
}

/// At this point `page` still describes the stored samples.
Layout read_layout(const Handle& handle, const Page& page) {
    const std::int64_t strip_rows = handle.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    const Grid grid(page, strip_rows);
    return {
        .grid = grid,
        .coding = {.bits = handle.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1),
                   .channels = page.format.channels},
        .codec = page.storage.codec,
        .predictor =
            page.storage.uses_predictor ? handle.field<std::uint16_t>(TIFFTAG_PREDICTOR, 0) : PREDICTOR_NONE,
        .swapped = TIFFIsByteSwapped(handle.get()) != 0,
        // JPEG has a bit order of its own.
        .reversed = page.storage.codec != COMPRESSION_JPEG &&
                    handle.field<std::uint16_t>(TIFFTAG_FILLORDER, FILLORDER_MSB2LSB) == FILLORDER_LSB2MSB,
        .declared_rows = grid.tiled ? grid.height : strip_rows,
        .photometric = handle.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB),
        .jpeg_tables =
            page.storage.codec == COMPRESSION_JPEG ? jpeg_tables_of(handle) : std::vector<std::byte>()};
}

}  // namespace

ImageDirectory read_directory(const Handle& handle, IfdEntries& entries, Findings& findings) {
    Page page;
    page.width = handle.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0);
    page.height = handle.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0);
    page.format.channels = handle.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
    if (page.width == 0 || page.height == 0 || page.format.channels == 0) {
        throw FileError("damaged TIFF: the image has no size");
    }
    page.storage = read_storage(handle);
    page.orientation = handle.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    page.subfile_type = handle.field<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0);
    read_alpha(handle, page.format, findings);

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
    Layout layout = read_layout(handle, page);
    info.unsupported = interpret(handle, entries, info.type, page, layout, findings);
    return {std::move(page), std::move(info), std::move(layout)};
}

}  // namespace pixweld::tiff
