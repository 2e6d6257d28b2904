#include "preview/part.hpp"

#include <utility>

#include "display/samples.hpp"

namespace pixweld::cli {
namespace {

/// For each position along the longer end of a resize.
constexpr double tap_bytes = 64;

/// Where each run of `stack` lies once it is closed up.
Interval place_of(const IntervalSet& stack, Interval part) {
    const std::int64_t begin = stack.count_before(part.begin);
    return {begin, begin + part.size()};
}

}  // namespace

Part::Part(const Pipeline& pipeline, const Format& input, const Format& output, const Roi& window)
    : roi_(plan_roi(PipelineAccess::plan(pipeline, input, output, window.whole).chain, window)),
      pipeline_(PipelineAccess::for_roi(pipeline, roi_)),
      plan_(&PipelineAccess::plan(pipeline_, input, output, needed_size())) {}

Estimate Part::estimate(int threads) const {
    return estimate_times(*plan_, area_of(needed_size()), threads, true, needed_size());
}

double Part::bytes() const {
    const OpChain& chain = plan_->chain;
    Size size = needed_size();
    // Alpha and nodata multiply the channels, but that costs no more here than in a batch.
    const double ordinary = 4 * area_of(size) * chain.source_channels;
    double most = 0;
    double taps = 0;
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        if (const Resample* resample = chain.resample_at(n)) {
            const Size before = std::exchange(size, resample->size_after(size));
            taps += tap_bytes * static_cast<double>(std::max(before.width, size.width) +
                                                    std::max(before.height, size.height));
        }
        const double samples = area_of(size) * chain.operations[n].channels;
        if (samples > ordinary) most = std::max(most, sizeof(float) * samples);
    }
    return taps + std::max(most, area_of(size) * static_cast<double>(plan_->output.pixel_size()));
}

ConstView Part::run(const Resident& input, const RunOptions& options, std::optional<Image>& buffer) const {
    const bool on_gpu = options.device.kind == Device::Kind::gpu;
    const int gpu = std::max(options.device.index, 0);
    const ConstView whole = on_gpu && !plan_->narrows() ? input.for_gpu(gpu) : input.on_host();

    ConstView needed = rectangle_of(whole, columns().parts()[0], rows().parts()[0]);
    std::optional<Image> stacked;
    if (size_of(needed) != needed_size()) {
        const View all =
            stacked.emplace(columns().size(), rows().size(), whole.format, whole.memory, gpu).view();
        for (const Interval down : rows().parts()) {
            for (const Interval across : columns().parts()) {
                copy_pixels(rectangle_of(whole, across, down),
                            rectangle_of(all, place_of(columns(), across), place_of(rows(), down)), options);
            }
        }
        needed = all;
    }

    const Size size = plan_->chain.size_after(needed_size());
    const Memory memory = on_gpu ? Memory::pinned : Memory::host;
    if (!buffer || buffer->view().memory != memory ||
        buffer->size_in_bytes() < plan_->output.size_in_bytes(size.width, size.height)) {
        buffer.emplace(size.width, size.height, plan_->output, memory, gpu);
    }
    const View result = packed_view(buffer->view().data, size, plan_->output, memory);
    run(needed, result, options);
    const Roi& window = roi_.window;
    return rectangle_of(result, {roi_.x, roi_.x + window.columns.size()},
                        {roi_.y, roi_.y + window.rows.size()});
}

}  // namespace pixweld::cli
