// Multi-output on the CPU: several chains process the same input band by band, so that it is read from main
// memory only once.
#include <algorithm>
#include <vector>

#include "core/numbers.hpp"
#include "core/stopwatch.hpp"
#include "cpu/backend.hpp"
#include "ir/regions/branch_bands.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cpu {
namespace {

/// The size of a band of the input. The first branch leaves the band in the core's cache for the others.
constexpr std::size_t shared_band_bytes = 512 << 10;
/// Every band recomputes its halo. To keep that cheap, a band has at least this many times the input rows of
/// the thinnest possible band.
constexpr std::int64_t shared_band_thickness = 12;

struct Branches {
    std::vector<const OpChain*> chains;
    std::vector<const Executable*> executables;
    std::vector<Task> tasks;

    void add(const OpChain* chain, const Executable* executable, const Task& task) {
        chains.push_back(chain);
        executables.push_back(executable);
        tasks.push_back(task);
    }

    void run_whole(std::size_t n, int threads) const {
        executables[n]->run({&tasks[n], 1}, {.threads = threads});
    }
};

/// Splits the input into about `count` bands. Each thread takes one band at a time through all branches.
void run_in_shared_bands(const Branches& branches, std::int64_t count, int threads) {
    if (count > threads) count -= count % threads;
    const RunOptions options{.threads = static_cast<int>(divide_up<std::int64_t>(threads, count))};
    const BranchBands bands(branches.chains, branches.tasks);
    platform::parallel_for(static_cast<std::size_t>(count), threads, [&](std::size_t band) {
        for (std::size_t n = 0; n < branches.tasks.size(); ++n) {
            const Interval rows =
                bands.output_rows(n, Fraction{}.part(static_cast<std::int64_t>(band), count));
            if (rows.size() == 0) continue;
            const Task task = bands.band(n, rows);
            branches.executables[n]->run({&task, 1}, options);
        }
    });
}

void run_all_branches(const Branches& all, int threads) {
    const ConstView& input = all.tasks[0].input;
    const BranchBands bands(all.chains, all.tasks);
    Branches sharing;
    auto count = static_cast<std::int64_t>(contiguous_size(input) / shared_band_bytes);
    for (std::size_t n = 0; n < all.tasks.size(); ++n) {
        const std::int64_t max_count =
            input.height / (shared_band_thickness * bands.thinnest_band(n).input.height);
        if (std::min(count, max_count) < 2) {
            all.run_whole(n, threads);
        } else {
            sharing.add(all.chains[n], all.executables[n], all.tasks[n]);
            count = std::min(count, max_count);
        }
    }
    if (sharing.tasks.size() == 1) sharing.run_whole(0, threads);
    if (sharing.tasks.size() > 1) run_in_shared_bands(sharing, count, threads);
}

}  // namespace

void CpuBackend::run_branches(std::span<const OpChain* const> chains,
                              std::span<const Executable* const> executables, std::span<const Task> tasks,
                              const RunOptions& options) {
    const Stopwatch stopwatch;
    Branches all;
    for (std::size_t n = 0; n < tasks.size(); ++n) all.add(chains[n], executables[n], tasks[n]);
    run_all_branches(all, platform::thread_count(options.threads));
    if (options.timing != nullptr) options.timing->compute += stopwatch.milliseconds();
}

}  // namespace pixweld::cpu
