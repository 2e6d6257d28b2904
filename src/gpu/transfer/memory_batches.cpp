#include "gpu/transfer/memory_batches.hpp"

#include <algorithm>
#include <cmath>

namespace pixweld::cuda {
namespace {

/// A band has at least this many times the bytes of the thinnest possible band, even if that exceeds the
/// limits.
constexpr double min_band_factor = 4;

double transferred_size(const ConstView& view, Interval rows) {
    return view.memory == Memory::device
               ? 0
               : static_cast<double>(view.format.size_in_bytes(view.width, rows.size()));
}

}  // namespace

ImageWork::ImageWork(std::span<const OpChain* const> chains, std::span<const KernelSequence* const> sequences,
                     std::span<const Task> tasks, const TransferTuning& tuning)
    : BranchBands(chains, tasks), sequences_(sequences), tuning_(tuning) {}

double ImageWork::transferred_bytes(Fraction stretch) const {
    double bytes = transferred_size(tasks()[0].input, input_rows(stretch));
    for (std::size_t n = 0; n < tasks().size(); ++n)
        bytes += transferred_size(tasks()[n].output, output_rows(n, stretch));
    return bytes;
}

double ImageWork::memory_share(Fraction stretch) const {
    double buffers = 0;
    for (std::size_t n = 0; n < tasks().size(); ++n) {
        if (const Interval rows = output_rows(n, stretch); rows.size() > 0 && sequences_[n]->has_buffers())
            buffers += static_cast<double>(sequences_[n]->buffer_bytes(band(n, rows)));
    }
    return std::max(transferred_bytes(stretch) / tuning_.host_copy_limit, buffers / tuning_.buffer_limit);
}

std::int64_t ImageWork::band_count(Fraction stretch, double wanted) const {
    if (wanted < 2) return 1;
    const auto bytes_of = [this](std::size_t branch, const Task& task) {
        return static_cast<double>(contiguous_size(task.input) + contiguous_size(task.output) +
                                   sequences_[branch]->buffer_bytes(task));
    };
    double whole = 0;
    double thinnest = 0;
    for (std::size_t n = 0; n < tasks().size(); ++n) {
        const Task all = band(n, {0, tasks()[n].output.height});
        const Task thin = thinnest_band(n);
        // Every band needs the whole source, as with a transposition or a wrapped border. Only a small source
        // is worth reading repeatedly.
        if (thin.input.height == all.input.height &&
            static_cast<double>(contiguous_size(all.input)) > tuning_.smallest_chunk) {
            return 1;
        }
        whole += bytes_of(n, all);
        thinnest += bytes_of(n, thin);
    }
    const double most = (stretch.end - stretch.begin) * whole / (min_band_factor * thinnest);
    return static_cast<std::int64_t>(std::clamp(most, 1.0, wanted));
}

std::int64_t ImageWork::batch_count() const { return band_count({}, std::ceil(memory_share({}))); }

std::vector<MemoryBatch> in_memory_batches(std::span<const ImageWork> images) {
    std::vector<MemoryBatch> batches(1);
    double filled = 0;
    for (const ImageWork& image : images) {
        const std::int64_t count = image.batch_count();
        for (std::int64_t n = 0; n < count; ++n) {
            const Fraction stretch = Fraction{}.part(n, count);
            const double memory_share = image.memory_share(stretch);
            if (filled > 0 && filled + memory_share > 1) {
                batches.emplace_back();
                filled = 0;
            }
            batches.back().push_back({&image, stretch});
            filled += memory_share;
        }
    }
    return batches;
}

}  // namespace pixweld::cuda
