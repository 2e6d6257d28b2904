#include "files/run/bands/banding.hpp"

#include <algorithm>
#include <utility>

#include "core/numbers.hpp"
#include "ir/regions/required_region.hpp"
#include "runtime/working_memory.hpp"

namespace pixweld {
namespace {

/// A band for the CPU fits in a core's second-level cache.
constexpr std::int64_t cpu_band_bytes = 256 << 10;
/// A band for a GPU is large enough that starting its launch and its two copies is a small part of its time.
constexpr std::int64_t gpu_band_bytes = 2 << 20;
/// The most that the bands of one file take together. If bands must be large, fewer workers share the file.
constexpr std::uint64_t file_memory_bytes = 512 << 20;
/// Smaller bands would take longer to hand over than to compute.
constexpr std::uint64_t small_band_bytes = 64 << 10;
/// The memory of each additional worker's compressor.
constexpr std::uint64_t worker_bytes = 1536 << 10;

/// A band that is this many times as tall as its halo repeats an eighth of its rows.
constexpr std::int64_t halos_in_band = 16;
/// Beyond this size a band grows only to stay as tall as its two halos, so that work is at most doubled.
constexpr std::int64_t large_band_bytes = 32 << 20;

/// The height of bands if the chain does not resample: about `goal_bytes`, and more if the halo is tall.
std::int64_t band_height(const OpChain& chain, std::int64_t height, std::int64_t row_bytes,
                         std::int64_t goal_bytes, std::int64_t multiple) {
    std::int64_t rows = count_that_fits(goal_bytes / row_bytes, multiple) * multiple;
    if (!chain.is_pointwise()) {
        const std::int64_t halo = chain.footprint().rows;
        rows = std::max(rows, std::clamp(large_band_bytes / row_bytes, 2 * halo, halos_in_band * halo));
        // Where bands are few and slow, equal ones keep the threads equally busy.
        rows = round_up(divide_up(height, divide_up(height, rows)), multiple);
    }
    return std::min(rows, height);
}

/// The height of bands after a transposition. Each reads every row of the input, so their number is bounded.
std::int64_t transposed_band_height(const OpChain& chain, std::int64_t height, std::int64_t row_bytes,
                                    std::int64_t multiple) {
    constexpr std::int64_t max_bands = 16;
    const Footprint halo = chain.footprint();
    const std::int64_t rows = std::max({divide_up(height, max_bands), gpu_band_bytes / row_bytes,
                                        halos_in_band * std::max(halo.rows, halo.columns)});
    return std::min(round_up(rows, multiple), height);
}

bool has_resample(const OpChain& chain, Resample::Kind kind) {
    return std::ranges::any_of(chain.operations, [kind](const Operation& operation) {
        const auto* resample = std::get_if<Resample>(&operation.primitive);
        return resample != nullptr && resample->kind == kind;
    });
}

/// The work for one band in the middle of a page.
struct BandWork {
    std::int64_t input_rows = 0;
    double largest = 0;   ///< The pixels of the band's largest image, intermediate ones included.
    double filtered = 0;  ///< The pixels that its stencils read.
    double all = 0;       ///< `filtered`, plus the pixels of the band's input and output.
};

/// The work for a band of so many `rows`. `sizes` is that of OpChain::sizes_from.
BandWork work_of(const OpChain& chain, const std::vector<Size>& sizes, std::int64_t rows) {
    rows = std::min(rows, sizes.back().height);
    const auto pixels_at = [&](std::size_t n) { return static_cast<double>(rows * sizes[n].width); };
    BandWork work{.largest = pixels_at(chain.operations.size()), .all = pixels_at(chain.operations.size())};
    for (std::size_t n = chain.operations.size(); n-- > 0;) {
        // The band is centred in each image anew, as no edge cuts its halo short there.
        const Size result = sizes[n + 1];
        const std::int64_t first = (result.height - rows) / 2;
        const Region band(Interval{0, result.width}, Interval{first, first + rows});
        rows = required_region(chain.operations[n], sizes[n], band).rows.size();
        work.largest = std::max(work.largest, pixels_at(n));
        if (chain.operations[n].access() == Access::stencil) work.filtered += pixels_at(n);
    }
    work.all += work.filtered + pixels_at(0);
    work.input_rows = rows;
    return work;
}

/// The height of bands if the chain resamples. The aims are those of `band_height`, but a row of the result
/// may need any number of input rows, so the height is found by doubling.
std::int64_t resampled_band_height(const Plan& plan, const std::vector<Size>& sizes, std::size_t goal_bytes,
                                   std::int64_t multiple) {
    const OpChain& chain = plan.chain;
    const std::int64_t height = sizes.back().height;
    const auto pixel_size = static_cast<double>(std::max(plan.input.pixel_size(), plan.output.pixel_size()));
    const BandWork whole = work_of(chain, sizes, height);
    const auto should_grow = [&](std::int64_t rows) {
        const BandWork work = work_of(chain, sizes, rows);
        const double bands = static_cast<double>(height) / static_cast<double>(rows);
        const double bytes = work_of(chain, sizes, 2 * rows).largest * pixel_size;
        const double repetition = bands * work.all / whole.all;
        // Growing is free if any band needs most of the input, as when an image is shrunk and enlarged again.
        const bool is_free = bytes <= 1.125 * work.largest * pixel_size;
        // Bands that share a row of the output's tiles would leave its encoding to one of their threads.
        if (rows < multiple && bytes <= large_band_bytes) return true;
        // A strong reduction reads its rows up to six times. Avoiding that is not worth unlimited memory.
        return bytes <= static_cast<double>(goal_bytes) || bands * work.filtered > 2 * whole.filtered ||
               ((bytes <= large_band_bytes || is_free) && repetition > 1 + 2.0 / halos_in_band) ||
               (bytes <= 2 * large_band_bytes && repetition > 2) || repetition > 8;
    };
    std::int64_t rows = 1;
    while (rows < height && should_grow(rows)) rows *= 2;
    const std::int64_t even = divide_up(height, divide_up(height, rows));
    return std::min(rows >= multiple ? round_up(even, multiple) : even, height);
}

}  // namespace

Banding::Banding(const Plan& plan, Size size, bool for_gpu, std::int64_t multiple, const Allowance& allowance)
    : on_gpu(for_gpu),
      least_bytes(for_gpu ? gpu_band_bytes : cpu_band_bytes),
      other_pages_(allowance.other_pages) {
    const OpChain& chain = plan.chain;
    const std::vector<Size> sizes = chain.sizes_from(size);
    const Size result = sizes.back();
    height_ = result.height;
    const Footprint halo = chain.footprint();
    const auto input_row = static_cast<std::int64_t>(plan.input.size_in_bytes(size.width, 1));
    const auto output_row = static_cast<std::int64_t>(plan.output.size_in_bytes(result.width, 1));
    const bool transposes = has_resample(chain, Resample::Kind::transpose);
    if (!chain.resamples()) {
        rows = band_height(chain, size.height, std::max(input_row, output_row),
                           static_cast<std::int64_t>(least_bytes), multiple);
    } else if (transposes) {
        // The CPU reads only the columns that a band needs, but a GPU would be sent the whole page for each
        // band.
        rows = for_gpu ? result.height : transposed_band_height(chain, result.height, output_row, multiple);
    } else {
        rows = resampled_band_height(plan, sizes, least_bytes, multiple);
    }
    if (transposes || has_resample(chain, Resample::Kind::flip_down) ||
        (chain.resamples() && halo.wraps_rows))
        held = required_rows(chain, {0, result.height}, size);

    // Recomputes the members for the input rows and the memory from the current `rows`.
    const auto estimate = [&] {
        const BandWork work = transposes ? BandWork{held->size(), static_cast<double>(rows * result.width)}
                                         : work_of(chain, sizes, rows);
        input_rows = work.input_rows;
        const std::int64_t overlap =
            (halo.wraps_rows ? 2 : 1) * (transposes ? 0 : work_of(chain, sizes, 1).input_rows - 1);
        shared_bytes = static_cast<std::uint64_t>(input_row * (held ? held->size() : overlap));
        // The output counts twice, as it is held once more when it is encoded.
        std::int64_t bytes = (held ? 0 : input_rows * input_row) + 2 * rows * output_row;
        if (plan.converts_on_host())
            bytes += (held && halo.wraps_rows ? held->size() : input_rows) * input_row + rows * output_row;
        const WorkingMemory working = cpu_working_memory(chain, size, work.largest);
        thread_bytes = working.per_thread;
        band_bytes = bytes + working.per_thread + working.shared;
    };
    // Helpers may take up to a third of the memory that the shared rows leave.
    const auto for_helpers = [&] {
        return std::min((allowance.threads - 1) * thread_bytes,
                        (allowance.bytes - std::min(allowance.bytes, shared_bytes)) / 3);
    };
    // Bands thinner than this would save little memory, and compute their halos many times over.
    const std::int64_t min_rows =
        std::max<std::int64_t>(std::max(halo.rows, transposes ? halo.columns : 0) / 4, 1);
    // Thinning also stops within a sixteenth of the least possible memory, as the rest would take many more
    // bands.
    const std::int64_t preferred_rows = std::exchange(rows, std::min(rows, min_rows));
    estimate();
    const std::uint64_t least = std::max(bytes_for(1) + bytes_for(1) / 16, small_band_bytes);
    rows = preferred_rows;
    const auto should_thin = [&] {
        return bytes_for(1) > least && bytes_for(1) + for_helpers() > allowance.bytes;
    };
    for (estimate(); should_thin(); estimate()) {
        rows = std::max(rows / 2, min_rows);
        if (rows > multiple && rows - rows % multiple >= min_rows) rows -= rows % multiple;
    }
    choose_thread_counts(allowance, for_helpers());
    if (allowance.bytes < 64 * least_bytes) least_bytes = std::min<std::size_t>(least_bytes, band_bytes / 4);
}

std::uint64_t Banding::bytes_for(int workers) const {
    // A page is held until its last band is written, and by then other workers are on the next.
    const std::int64_t more_pages =
        held ? std::min(divide_up<std::int64_t>(workers - 1, divide_up(height_, rows)), other_pages_) : 0;
    return (1 + more_pages) * shared_bytes + workers * band_bytes + (workers - 1) * worker_bytes;
}

void Banding::choose_thread_counts(const Allowance& allowance, std::uint64_t for_helpers) {
    const auto helper_bytes = [&](int workers) {
        return std::max(allowance.threads - workers, 0) * thread_bytes;
    };
    const auto fits = [&](int workers) {
        return workers * band_bytes <= file_memory_bytes &&
               bytes_for(workers) + std::min(helper_bytes(workers), for_helpers) <= allowance.bytes;
    };
    while (max_workers < allowance.threads && fits(max_workers + 1)) ++max_workers;

    const std::uint64_t spare = allowance.bytes - std::min(allowance.bytes, bytes_for(max_workers));
    max_threads = spare >= helper_bytes(max_workers)
                      ? allowance.threads
                      : 1 + static_cast<int>(spare / thread_bytes) / max_workers;
}

}  // namespace pixweld
