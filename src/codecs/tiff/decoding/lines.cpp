#include "codecs/tiff/decoding/lines.hpp"

#include <cstring>

#include "codecs/tiff/samples.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

template <class Code>
void interleave(const std::byte* line, std::span<Code> codes, int channel, int channels) {
    const auto* source = reinterpret_cast<const Code*>(line);
    const auto step = static_cast<std::size_t>(channels);
    for (auto n = static_cast<std::size_t>(channel); n < codes.size(); n += step) codes[n] = *source++;
}

/// Gives each pixel of a row its own chroma. Interleaved, a line is units of luma in rows, then Cb and Cr.
template <class Code>
void spread_chroma(const Layout& layout, std::span<const std::byte* const> planes, std::int64_t row,
                   std::span<Code> codes) {
    const auto line_of = [&](int plane) {
        const std::byte* const lines = planes[static_cast<std::size_t>(plane)];
        return reinterpret_cast<const Code*>(lines +
                                             row / layout.rows_in_line(plane) * layout.line_size(plane));
    };
    const int across = layout.coding.ycbcr.across();
    const int down = layout.coding.ycbcr.down();
    const bool planar = planes.size() > 1;
    const int lumas = across * down;
    const Code* luma = planar ? line_of(0) : line_of(0) + row % down * across;
    const Code* blue = planar ? line_of(1) : line_of(0) + lumas;
    const Code* red = planar ? line_of(2) : blue + 1;
    const std::size_t luma_step = planar ? across : lumas + 2;
    const std::size_t chroma_step = planar ? 1 : lumas + 2;
    for (std::size_t n = 0, unit = 0; n < codes.size(); ++unit) {
        for (int x = 0; x < across && n < codes.size(); ++x) {
            codes[n++] = luma[unit * luma_step + x];
            codes[n++] = blue[unit * chroma_step];
            codes[n++] = red[unit * chroma_step];
        }
    }
}

}  // namespace

void LineConverter::restore(const Layout& layout, int plane, std::span<std::byte> lines) {
    const Coding& coding = layout.coding;
    const int sample_size = coding.bits / 8;
    // Integers of 24 bits are packed like any odd depth, whatever the byte order. libtiff has swapped them.
    const bool has_order = coding.is_whole() || is_float(coding.type);
    const bool swaps = is_left_to_libtiff(layout.codec) ? !has_order && coding.bits == 24 : has_order;
    if (layout.swapped && swaps && layout.predictor != PREDICTOR_FLOATINGPOINT)
        swap_bytes(lines, sample_size);
    if (layout.predictor == PREDICTOR_NONE) return;

    const auto size = static_cast<std::size_t>(layout.line_size(plane));
    for (; !lines.empty(); lines = lines.subspan(size)) {
        if (layout.predictor == PREDICTOR_HORIZONTAL) {
            undo_differences(lines.first(size), sample_size, layout.grid.channels);
        } else {
            undo_float_differences(lines.first(size), sample_size, layout.grid.channels, line_.reserve(size));
        }
    }
}

void LineConverter::convert(const Layout& layout, std::span<const std::byte* const> planes,
                            const Canvas& canvas) {
    for (std::int64_t row = 0; row < canvas.rows; ++row) {
        std::byte* const pixels = canvas.first + row * canvas.row_step;
        gather(layout, planes, row, canvas.width, pixels);
        layout.coding.resolve(pixels, canvas.width);
    }
}

void LineConverter::gather(const Layout& layout, std::span<const std::byte* const> planes, std::int64_t row,
                           std::int64_t width, std::byte* codes) {
    const Coding& coding = layout.coding;
    const std::int64_t all = width * coding.channels;
    if (coding.ycbcr.is_subsampled())
        return with_codes(coding.type, codes, all,
                          [&](auto each) { spread_chroma(layout, planes, row, each); });

    const std::int64_t count = width * layout.grid.channels;
    const auto size = static_cast<std::size_t>(count * layout.grid.sample_size);
    const std::int64_t offset = row * layout.line_size(0);
    std::byte* const unpacked = planes.size() == 1 ? codes : line_.reserve(size);
    for (int plane = 0; plane < layout.grid.planes; ++plane) {
        const std::byte* const lines = planes[static_cast<std::size_t>(plane)];
        const std::byte* line = unpacked;
        if (lines == nullptr) {
            fill_codes(coding.type, unpacked, count, coding.nodata.value_or(0));
        } else if (coding.is_whole()) {
            line = lines + offset;
        } else {
            unpack(lines + offset, coding.bits, coding.type, unpacked, count);
        }
        if (planes.size() > 1) {
            with_codes(coding.type, codes, all,
                       [&](auto each) { interleave(line, each, plane, coding.channels); });
        } else if (line != codes) {
            std::memcpy(codes, line, size);
        }
    }
}

}  // namespace pixweld::tiff
