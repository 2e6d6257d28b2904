#include "cpu/pointwise/row_io.hpp"

#include <algorithm>
#include <cstring>

#include "core/numbers.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// Whether pixels are interleaved. A single channel counts as interleaved even if its format says planar.
bool has_interleaved_pixels(const Format& format) {
    return format.packing == nullptr && (!format.planar || format.channels == 1);
}

template <class Data>
Lookahead lookahead_in(const Patch<Data>& patch, std::int64_t y, std::int64_t x, std::size_t sample_size) {
    const BasicView<Data>& view = patch.view;
    if (view.format.packing != nullptr || patch.padded) return {};
    const int planes = has_interleaved_pixels(view.format) ? 1 : view.format.channels;
    const std::size_t pixel_size = sample_size * static_cast<std::size_t>(view.format.channels / planes);
    const auto first = reinterpret_cast<std::uintptr_t>(view.data);
    // Assume evenly spaced planes. They nearly always are, and a wrong prefetch hint does no harm.
    return {first + (y - patch.y) * view.pitch + (x - patch.x) * pixel_size, view.pitch, pixel_size, planes,
            planes > 1 ? reinterpret_cast<std::uintptr_t>(view.planes[0].data) - first : 0};
}

/// Sets `planes` to the start of `columns` in row `y` of each plane. Returns whether all are aligned as the
/// pointwise engine requires.
template <class Data, class Byte>
bool find_planes(const Patch<Data>& patch, std::int64_t y, Interval columns, std::size_t sample_size,
                 Byte** planes) {
    const BasicView<Data>& view = patch.view;
    const auto [second, third] = view.planes;
    bool aligned = true;
    for (int n = 0; n < view.format.channels; ++n) {
        planes[n] = n == 0   ? row_of(view, y - patch.y)
                    : n == 1 ? bytes_at(second.data) + (y - patch.y) * second.pitch
                             : bytes_at(third.data) + (y - patch.y) * third.pitch +
                                   (n - 2) * (bytes_at(third.data) - bytes_at(second.data));
        planes[n] += (columns.begin - patch.x) * static_cast<std::int64_t>(sample_size);
        aligned &= is_aligned(planes[n], sample_size);
    }
    return aligned;
}

/// The bytes of a scratch plane for `columns`, including the extra columns that subsampled chroma and whole
/// pixel groups add.
std::size_t scratch_plane_size(Interval columns, std::size_t sample_size, const Packing* packing) {
    const auto multiple = granule * static_cast<std::size_t>(packing == nullptr ? 1 : packing->across);
    return plane_size_for((round_up(static_cast<std::size_t>(columns.size()), multiple) + granule) *
                          sample_size);
}

}  // namespace

void prefetch(const Lookahead& rows, std::int64_t pixels) {
    const std::size_t size = rows.pixel_size * static_cast<std::size_t>(pixels);
    for (int plane = 0; plane < rows.planes; ++plane) {
        const std::uintptr_t first = rows.first + plane * rows.plane_step;
        for (std::size_t done = 0; done < size; done += granule)
            __builtin_prefetch(reinterpret_cast<const void*>(first + done), 0, 2);
    }
    asm volatile("");  // Otherwise GCC decides that the function has no effect, and drops its calls.
}

StoredInput::StoredInput(const Patch<const void>& patch, Size size,
                         std::span<const std::byte* const> moved_rows)
    : Input(size), patch_(patch), moved_rows_(moved_rows), sample_size_(size_of(patch.view.format.type)) {}

void StoredInput::move_to(const Patch<const void>& patch) {
    patch_ = patch;
    sample_size_ = size_of(patch.view.format.type);
}

PointwiseEngine::Source StoredInput::read(std::int64_t y, Interval columns, int /*part*/) {
    const Format& format = patch_.view.format;
    if (has_interleaved_pixels(format)) {
        const std::byte* row = moved_rows_.empty() ? row_of(patch_.view, y - patch_.y) : moved_rows_[y];
        return {row + static_cast<std::size_t>((columns.begin - patch_.x) * format.channels) * sample_size_};
    }
    format.planar ? read_planes(y, columns) : read_packed(y, columns);
    return {.planes = planes_.data()};
}

void StoredInput::read_planes(std::int64_t y, Interval columns) {
    const std::int64_t padded = round_up<std::int64_t>(columns.size(), granule);
    const bool has_padding = patch_.padded || columns.begin - patch_.x + padded <= patch_.view.width;
    if (find_planes(patch_, y, columns, sample_size_, planes_.data()) && has_padding && !copies_planes_)
        return;

    const std::size_t plane_size = scratch_plane_size(columns, sample_size_, nullptr);
    const std::size_t size = static_cast<std::size_t>(columns.size()) * sample_size_;
    std::byte* copy = scratch_.reserve(plane_size * patch_.view.format.channels);
    for (int n = 0; n < patch_.view.format.channels; ++n, copy += plane_size) {
        std::memcpy(copy, planes_[n], size);
        // Clear the padding: stale bytes there could be subnormal floats, which are slow.
        std::memset(copy + size, 0, padded * sample_size_ - size);
        planes_[n] = copy;
    }
}

void StoredInput::read_packed(std::int64_t y, Interval columns) {
    const Packer& packer = *patch_.packer;
    const std::int64_t skipped = columns.begin % packer.packing().group;
    // The pointwise engine reads whole granules, counted from the first requested column.
    columns = {columns.begin - skipped,
               std::min(columns.begin + round_up<std::int64_t>(columns.size(), granule), size().width)};
    const std::size_t plane_size = scratch_plane_size(columns, sample_size_, &packer.packing());
    const auto count = static_cast<std::size_t>(columns.size());
    // One plane for chroma before it is repeated, and then one for each channel.
    std::byte* const shared = scratch_.reserve(4 * plane_size);
    for (int channel = 0; channel < 3; ++channel) {
        std::byte* buffer = shared + (channel + 1) * plane_size;
        const bool repeats = packer.pixels_per_sample(channel) > 1;
        const std::byte* samples =
            packer.unpack(patch_.view, channel, y - patch_.y, columns, repeats ? shared : buffer);
        if (repeats) {
            packer.repeat(samples, buffer, count);
        } else if (samples != buffer) {
            std::memcpy(buffer, samples, count * sample_size_);
        }
        planes_[channel] = buffer + skipped * sample_size_;
    }
}

Lookahead StoredInput::lookahead(std::int64_t y, std::int64_t x) const {
    return lookahead_in(patch_, y, x, sample_size_);
}

Output::Output(const Patch<void>& patch) : patch_(patch), sample_size_(size_of(patch.view.format.type)) {}

std::byte* Output::pixels(std::int64_t y, std::int64_t x) const {
    const Format& format = patch_.view.format;
    if (!has_interleaved_pixels(format)) return nullptr;
    return row_of(patch_.view, y - patch_.y) +
           static_cast<std::size_t>((x - patch_.x) * format.channels) * sample_size_;
}

std::byte* const* Output::planes(std::int64_t y, Interval columns) {
    if (!patch_.view.format.planar) return nullptr;
    const bool has_padding =
        columns.size() % granule == 0 || (patch_.padded && columns.end == patch_.x + patch_.view.width);
    return find_planes(patch_, y, columns, sample_size_, planes_.data()) && has_padding ? planes_.data()
                                                                                        : nullptr;
}

void Output::write(const PointwiseEngine& pointwise, PointwiseEngine::Source source, std::int64_t y,
                   Interval columns) {
    const auto count = static_cast<std::size_t>(columns.size() * pointwise.chain().widening);
    if (std::byte* first = pixels(y, columns.begin))
        return pointwise.run(source, {first}, count, pointwise_scratch());
    if (planes(y, columns) != nullptr)
        return pointwise.run(source, {.planes = planes_.data()}, count, pointwise_scratch());

    const Format& format = patch_.view.format;
    const std::size_t plane_size = scratch_plane_size(columns, sample_size_, format.packing);
    // Two planes for subsampled chroma, and then one for each channel.
    std::byte* const buffer = scratch_.reserve(plane_size * (format.channels + 2));
    std::array<std::byte*, max_planes> buffers;
    for (int n = 0; n < format.channels; ++n) buffers[n] = buffer + (n + 2) * plane_size;
    pointwise.run(source, {.planes = buffers.data()}, count, pointwise_scratch());
    if (format.planar) {
        for (int n = 0; n < format.channels; ++n) std::memcpy(planes_[n], buffers[n], count * sample_size_);
        return;
    }

    const Packer& packer = *patch_.packer;
    const bool has_chroma = y % format.packing->down == 0;
    std::array<const std::byte*, 3> samples = {buffers[0], buffers[1], buffers[2]};
    for (int n = 0; n < 2 && has_chroma && packer.pixels_per_sample(n) > 1; ++n) {
        packer.pick(buffers[n], buffer + n * plane_size, count);
        samples[n] = buffer + n * plane_size;
    }
    for (int plane = 0; plane < (has_chroma ? format.packing->planes : 1); ++plane)
        packer.pack(patch_.view, plane, y - patch_.y, columns, samples);
}

Lookahead Output::lookahead(std::int64_t y, std::int64_t x) const {
    return lookahead_in(patch_, y, x, sample_size_);
}

}  // namespace pixweld::cpu
