#include "cpu/stencil/stage.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "core/samples.hpp"
#include "cpu/stencil/ring.hpp"

namespace pixweld::cpu {
namespace {

/// The part of `rows` to prefetch while one of `channels` channels is filtered from sample `first` on.
Lookahead prefetch_share_of(Lookahead rows, std::size_t channel, std::size_t channels, std::ptrdiff_t first,
                            std::size_t count) {
    rows.first += static_cast<std::uintptr_t>(first) * rows.pixel_size;
    if (rows.planes > 1) {
        rows.first += std::min<std::size_t>(channel, rows.planes - 1) * rows.plane_step;
    } else if (channels > 1) {
        rows.pixel_size = divide_up(rows.pixel_size, channels);
        rows.first += channel * count * rows.pixel_size;
    }
    return rows;
}

}  // namespace

Stage::Stage(StencilSpec spec, int channels, int widening, const Routines& routines)
    : spec_(std::move(spec)),
      channels_(channels),
      widening_(widening),
      sample_size_(size_of(spec_.input)),
      working_size_(size_of(spec_.working)),
      result_size_(size_of(spec_.result)),
      passes_(row_passes_of(spec_, widening, routines)),
      keys_(spec_, routines) {
    for (const bool last : {false, true}) {
        std::array<float, granule> values{};
        values.fill(last ? stencil().last_fill : stencil().fill);
        auto* samples = reinterpret_cast<std::byte*>(fills_[last].data());
        routines.encode[static_cast<std::size_t>(spec_.input)](values.data(), 1, samples, granule);
        if (stencil().exact_fill)
            store_samples(spec_.input, std::vector(granule, *stencil().exact_fill), samples);
        to_keys(samples, granule);
    }
}

std::size_t Stage::margin() const {
    return std::max(static_cast<std::size_t>(stencil().radius_x) * widening_, passes_.front().margin);
}

std::size_t Stage::working_row_size(std::size_t count) const {
    return plane_size_for((count + 2 * passes_.front().margin + granule) * working_size_);
}

std::size_t Stage::row_table_size() const {
    return round_up((static_cast<std::size_t>(window_rows(stencil())) + working_rows()) * sizeof(std::byte*),
                    granule);
}

/// The offset of the routines' scratch memory in the workspace. Before it lie the table of row pointers that
/// the taps index, and the intermediate rows between passes.
std::size_t Stage::scratch_start(std::size_t count) const {
    return row_table_size() + working_rows() * working_row_size(count);
}

std::size_t Stage::workspace_size(std::size_t count) const {
    return scratch_start(count) + std::ranges::max_element(passes_, {}, &RowPass::scratch_size)->scratch_size;
}

void Stage::fill(int channel, std::byte* samples, std::size_t count) const {
    for (std::size_t done = 0; done < count; done += granule) {
        std::memcpy(samples + done * sample_size_, fills_[channel == stencil().count - 1].data(),
                    std::min(granule, count - done) * sample_size_);
    }
}

void Stage::run(const StageWork& work) const {
    Window window{
        .rows = reinterpret_cast<const std::byte**>(work.workspace),
        .height = work.height,
        .step = widening_,
        .divisor = spec_.divisor.value_or(Divisor{}),
        .scratch = work.workspace + scratch_start(work.count),
        .nodata = stencil().nodata_pattern(),
        .nodata_value = stencil().nodata_samples && stencil().is_fixed_3x3() ? stencil().nodata_value() : 0,
        .nodata_is_highest = stencil().kind == Stencil::Kind::minimum,
        .has_nans = is_float(spec_.input),
        .channels = stencil().kind == Stencil::Kind::bilateral ? stencil().count : 1,
        .plane_size = work.plane_size,
        .result_plane_size = work.result_plane_size};
    for (int channel = 0; channel < stencil().count; channel += window.channels) {
        run_channel(work, static_cast<std::size_t>(channel), window);
        for (int y = 0; y < work.height; ++y) keys_.to_samples(window.results[y], work.count);
    }
}

void Stage::run_channel(const StageWork& work, std::size_t channel, Window& window) const {
    const auto channels = static_cast<std::size_t>(stencil().count);
    const std::size_t row_size = working_row_size(work.count);
    for (std::size_t index = 0; index < passes_.size(); ++index) {
        const RowPass& pass = passes_[index];
        const auto first = static_cast<std::ptrdiff_t>(work.first - pass.margin);
        auto* entry = reinterpret_cast<const std::byte**>(work.workspace);
        for (const std::byte* row : work.rows)
            *entry++ = row + channel * work.plane_size + first * static_cast<std::ptrdiff_t>(sample_size_);
        std::byte* working_row =
            work.workspace + row_table_size() + (passes_.front().margin - pass.margin) * working_size_;
        for (std::size_t n = 0; n < index * batch_rows; ++n, working_row += row_size) *entry++ = working_row;

        const bool is_last = index + 1 == passes_.size();
        for (int y = 0; y < work.height; ++y)
            window.results[y] =
                is_last ? work.results[y] + channel * work.result_plane_size : working_row + y * row_size;
        window.count = work.count + 2 * pass.margin;
        window.taps = pass.taps;
        window.runs = pass.runs;
        window.constants = pass.constants;
        window.ahead = {};
        if (index == 0)
            window.ahead[0] = prefetch_share_of(work.ahead[0], channel, channels, first, window.count);
        if (is_last)
            window.ahead[1] = prefetch_share_of(work.ahead[1], channel, channels, first, window.count);
        pass.routine(window);
    }
}

}  // namespace pixweld::cpu
