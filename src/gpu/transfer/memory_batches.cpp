#include "gpu/transfer/memory_batches.hpp"

#include <algorithm>
#include <cmath>

namespace pixweld::cuda {
namespace {

/// A band has at least this many times the bytes of the thinnest, whatever memory that takes.
constexpr double least_thickness = 4;

double carried_size(const ConstView& view, Interval rows) {
    return view.memory == Memory::device
               ? 0
               : static_cast<double>(view.format.size_in_bytes(view.width, rows.size()));
}

}  // namespace

ImageWork::ImageWork(std::span<const OpChain* const> chains, std::span<const Sequence* const> sequences,
                     std::span<const Task> tasks, const TransferTuning& tuning)
    : BranchBands(chains, tasks), sequences_(sequences), tuning_(tuning) {}

double ImageWork::carried_bytes(Fraction stretch) const {
    double bytes = carried_size(tasks()[0].input, input_rows(stretch));
    for (std::size_t n = 0; n < tasks().size(); ++n)
        bytes += carried_size(tasks()[n].output, output_rows(n, stretch));
    return bytes;
}

double ImageWork::weight(Fraction stretch) const {
    double buffers = 0;
    for (std::size_t n = 0; n < tasks().size(); ++n) {
        if (const Interval rows = output_rows(n, stretch); rows.size() > 0 && sequences_[n]->has_buffers())
            buffers += static_cast<double>(sequences_[n]->buffer_bytes(band(n, rows)));
    }
    return std::max(carried_bytes(stretch) / tuning_.transit_limit, buffers / tuning_.buffer_limit);
}

std::int64_t ImageWork::band_count(Fraction stretch, double wanted) const {
    if (wanted < 2) return 1;
    const auto bytes_of = [this](std::size_t branch, const Task& task) {
        return static_cast<double>(packed_size(task.input) + packed_size(task.output) +
                                   sequences_[branch]->buffer_bytes(task));
    };
    double whole = 0;
    double thinnest = 0;
    for (std::size_t n = 0; n < tasks().size(); ++n) {
        const Task all = band(n, {0, tasks()[n].output.height});
        const Task thin = thinnest_band(n);
        // As under a transposition or a wrapped border. Only a small source is worth going through again.
        if (thin.input.height == all.input.height &&
            static_cast<double>(packed_size(all.input)) > tuning_.smallest_wave) {
            return 1;
        }
        whole += bytes_of(n, all);
        thinnest += bytes_of(n, thin);
    }
    const double most = (stretch.end - stretch.begin) * whole / (least_thickness * thinnest);
    return static_cast<std::int64_t>(std::clamp(most, 1.0, wanted));
}

std::int64_t ImageWork::load_count() const { return band_count({}, std::ceil(weight({}))); }

std::vector<MemoryBatch> in_memory_batches(std::span<const ImageWork> cargoes) {
    std::vector<MemoryBatch> loads(1);
    double filled = 0;
    for (const ImageWork& cargo : cargoes) {
        const std::int64_t count = cargo.load_count();
        for (std::int64_t n = 0; n < count; ++n) {
            const Fraction stretch = Fraction{}.part(n, count);
            const double weight = cargo.weight(stretch);
            if (filled > 0 && filled + weight > 1) {
                loads.emplace_back();
                filled = 0;
            }
            loads.back().push_back({&cargo, stretch});
            filled += weight;
        }
    }
    return loads;
}

}  // namespace pixweld::cuda
