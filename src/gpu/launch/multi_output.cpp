// Several sequences in one launch. See pixweld/device/engines/multi_output/multi_output.hpp.
#include <fmt/format.h>

#include "core/numbers.hpp"
#include "gpu/launch/sequence.hpp"
#include "gpu/plan/tuning.hpp"

namespace pixweld::cuda {
namespace {

/// More would be slow to compile.
constexpr std::size_t max_sharers = 4;

/// A device::Share. Fewer tiles than `blocks` are larger ones, and the GPU would idle while the last of them
/// finish. So they run ahead, by as many as it holds at once.
std::array<unsigned, 2> share_of(const Launch& launch, unsigned blocks, const GpuLimits& limits) {
    const std::uint64_t count = launch.blocks;
    const std::uint64_t lead =
        tuning::resize::resident_warps * limits.multiprocessors * device::warp_size / launch.threads;
    const std::uint64_t span = std::max(count, blocks * (count - std::min(count, lead)) / count);
    return {launch.blocks, static_cast<unsigned>(divide_up(count << 32, span) - 1)};
}

}  // namespace

std::optional<Launch> launch_together(Gpu& gpu, std::span<const Sequence* const> sequences,
                                      std::span<const Task> tasks) {
    if (sequences.size() < 2 || sequences.size() > max_sharers ||
        !std::ranges::all_of(sequences, &Sequence::sharer))
        return std::nullopt;

    // From the last, as each engine is joined with all that follow it.
    Launch all;
    std::string engine;
    for (std::size_t n = sequences.size(); n-- > 0;) {
        const FrameLauncher& sharer = *sequences[n]->sharer();
        FrameVariant variant;
        Launch own = sharer.lay_out(tasks.subspan(n, 1), variant);
        if (variant.storage != JobStorage::one || variant.team) return std::nullopt;
        const std::string& own_engine = sharer.engine(variant);
        if (engine.empty()) {
            engine = own_engine;
            all = std::move(own);
            continue;
        }
        engine = fmt::format("MultiOutput<{},\n    {}>", own_engine, engine);
        Arguments joined;
        const unsigned blocks = std::max(own.blocks, all.blocks);
        joined.add(share_of(own, blocks, gpu.limits()));
        joined.add(share_of(all, blocks, gpu.limits()));
        joined.add_bytes(own.arguments.bytes());
        joined.add_bytes(all.arguments.bytes());
        all.arguments = std::move(joined);
        all.blocks = blocks;
        all.shared_bytes = std::max(own.shared_bytes, all.shared_bytes);
        all.uploads.insert(all.uploads.end(), own.uploads.begin(), own.uploads.end());
    }
    if (all.arguments.bytes().size() >= Arguments::max_size) return std::nullopt;
    all.function = gpu.function(generate_source(engine));
    return all;
}

}  // namespace pixweld::cuda
