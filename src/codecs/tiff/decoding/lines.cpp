#include "codecs/tiff/decoding/lines.hpp"

#include <algorithm>
#include <cstring>

#include "codecs/tiff/samples.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

/// A row of many planes outgrows the cache, so it is filled in parts that fit, each from all planes.
template <class Sample>
void interleave(std::span<const std::byte* const> lines, std::span<Sample> samples) {
    const std::size_t channels = lines.size();
    const std::size_t width = samples.size() / channels;
    const std::size_t part_width = count_that_fits<std::size_t>(16 << 10, channels * sizeof(Sample));
    for (std::size_t first = 0; first < width; first += part_width) {
        const std::size_t end = std::min(width, first + part_width);
        for (std::size_t plane = 0; plane < channels; ++plane) {
            const auto* const source = reinterpret_cast<const Sample*>(lines[plane]);
            Sample* const target = samples.data() + plane;
            for (std::size_t x = first; x < end; ++x) target[x * channels] = source[x];
        }
    }
}

/// Upsamples the chroma of one row by repetition. An interleaved line is a sequence of data units, each with
/// its luma samples row by row, and then Cb and Cr.
template <class Sample>
void upsample_chroma(const Layout& layout, std::span<const std::byte* const> planes, std::int64_t row,
                     std::span<Sample> samples) {
    const auto line_of = [&](int plane) {
        const std::byte* const lines = planes[static_cast<std::size_t>(plane)];
        return reinterpret_cast<const Sample*>(lines +
                                               row / layout.rows_in_line(plane) * layout.line_size(plane));
    };
    const int across = layout.coding.ycbcr.across();
    const int down = layout.coding.ycbcr.down();
    const bool planar = planes.size() > 1;
    const int lumas = across * down;
    const Sample* luma = planar ? line_of(0) : line_of(0) + row % down * across;
    const Sample* blue = planar ? line_of(1) : line_of(0) + lumas;
    const Sample* red = planar ? line_of(2) : blue + 1;
    const std::size_t luma_stride = planar ? across : lumas + 2;
    const std::size_t chroma_stride = planar ? 1 : lumas + 2;
    for (std::size_t n = 0, unit = 0; n < samples.size(); ++unit) {
        for (int x = 0; x < across && n < samples.size(); ++x) {
            samples[n++] = luma[unit * luma_stride + x];
            samples[n++] = blue[unit * chroma_stride];
            samples[n++] = red[unit * chroma_stride];
        }
    }
}

}  // namespace

void LineConverter::restore(const Layout& layout, int plane, std::span<std::byte> lines) {
    const Coding& coding = layout.coding;
    const int sample_size = coding.bits / 8;
    // 24-bit integers are packed like any odd depth, whatever the byte order. Where libtiff has swapped them,
    // that is undone.
    const bool has_order = coding.fills_type() || is_float(coding.type);
    const bool swaps = is_left_to_libtiff(layout.codec) ? !has_order && coding.bits == 24 : has_order;
    if (layout.swapped && swaps && layout.predictor != PREDICTOR_FLOATINGPOINT)
        swap_bytes(lines, sample_size);
    if (layout.predictor == PREDICTOR_NONE) return;

    const auto size = static_cast<std::size_t>(layout.line_size(plane));
    for (; !lines.empty(); lines = lines.subspan(size)) {
        if (layout.predictor == PREDICTOR_HORIZONTAL) {
            undo_horizontal_predictor(lines.first(size), sample_size, layout.grid.channels);
        } else {
            undo_float_predictor(lines.first(size), sample_size, layout.grid.channels, line_.reserve(size));
        }
    }
}

void LineConverter::convert(const Layout& layout, std::span<const std::byte* const> planes,
                            const PixelRect& target) {
    for (std::int64_t row = 0; row < target.rows; ++row) {
        std::byte* const pixels = target.first + row * target.row_stride;
        gather(layout, planes, row, target.width, pixels);
        layout.coding.convert_colors(pixels, target.width);
    }
}

void LineConverter::gather(const Layout& layout, std::span<const std::byte* const> planes, std::int64_t row,
                           std::int64_t width, std::byte* samples) {
    const Coding& coding = layout.coding;
    const std::int64_t all = width * coding.channels;
    if (coding.ycbcr.is_subsampled())
        return with_samples(coding.type, samples, all,
                            [&](auto each) { upsample_chroma(layout, planes, row, each); });

    const std::int64_t count = width * layout.grid.channels;
    const auto size = static_cast<std::size_t>(count * layout.grid.sample_size);
    const std::int64_t offset = row * layout.line_size(0);
    std::byte* unpacked = planes.size() == 1 ? samples : line_.reserve(size * planes.size());
    plane_lines_.clear();
    for (const std::byte* const lines : planes) {
        const bool is_usable = lines != nullptr && coding.fills_type();
        if (lines == nullptr) fill_samples(coding.type, unpacked, count, coding.nodata.value_or(0));
        if (lines != nullptr && !is_usable) unpack(lines + offset, coding.bits, coding.type, unpacked, count);
        plane_lines_.push_back(is_usable ? lines + offset : unpacked);
        unpacked += size;
    }
    if (planes.size() > 1) {
        with_samples(coding.type, samples, all, [&](auto each) { interleave(plane_lines_, each); });
    } else if (plane_lines_.front() != samples) {
        std::memcpy(samples, plane_lines_.front(), size);
    }
}

}  // namespace pixweld::tiff
