// Joins the kernels of several branches into one launch. See
// pixweld/device/engines/multi_output/multi_output.hpp.
#include <fmt/format.h>

#include "core/numbers.hpp"
#include "gpu/launch/kernel_sequence.hpp"
#include "gpu/plan/tuning.hpp"
#include "gpu/plan/type_names.hpp"

namespace pixweld::cuda {
namespace {

/// More outputs would be slow to compile.
constexpr std::size_t max_outputs = 4;

/// A device::TileShare: how the tiles of `launch` are spread over the `blocks` of the joint launch. An output
/// with fewer tiles has larger ones, and the GPU would idle while the last of them finish. So its tiles start
/// early, by as many blocks as the GPU holds at once.
std::array<unsigned, 2> tile_share_of(const Launch& launch, unsigned blocks, const GpuLimits& limits) {
    const std::uint64_t count = launch.blocks;
    const std::uint64_t lead =
        tuning::resize::resident_warps * limits.multiprocessors * device::warp_size / launch.threads;
    const std::uint64_t span = std::max(count, blocks * (count - std::min(count, lead)) / count);
    return {launch.blocks, static_cast<unsigned>(divide_up(count << 32, span) - 1)};
}

}  // namespace

std::optional<Launch> multi_output_launch(Gpu& gpu, std::span<const KernelSequence* const> sequences,
                                          std::span<const Task> tasks) {
    if (sequences.size() < 2 || sequences.size() > max_outputs ||
        !std::ranges::all_of(sequences, &KernelSequence::multi_output_launcher))
        return std::nullopt;

    // Start from the last output, as each type is joined with all that follow it.
    Launch all;
    std::string joint_type;
    for (std::size_t n = sequences.size(); n-- > 0;) {
        const Launcher& launcher = *sequences[n]->multi_output_launcher();
        KernelVariant variant;
        Launch own = launcher.lay_out(tasks.subspan(n, 1), variant);
        if (variant.storage != JobStorage::one || variant.cooperative) return std::nullopt;
        const std::string& own_type = launcher.type_name(variant);
        if (joint_type.empty()) {
            joint_type = own_type;
            all = std::move(own);
            continue;
        }
        joint_type = fmt::format("MultiOutput<{},\n    {}>", own_type, joint_type);
        KernelArguments joined;
        const unsigned blocks = std::max(own.blocks, all.blocks);
        joined.add(tile_share_of(own, blocks, gpu.limits()));
        joined.add(tile_share_of(all, blocks, gpu.limits()));
        joined.add_bytes(own.arguments.bytes());
        joined.add_bytes(all.arguments.bytes());
        all.arguments = std::move(joined);
        all.blocks = blocks;
        all.shared_bytes = std::max(own.shared_bytes, all.shared_bytes);
        all.uploads.insert(all.uploads.end(), own.uploads.begin(), own.uploads.end());
    }
    if (all.arguments.bytes().size() >= KernelArguments::max_size) return std::nullopt;
    all.function = gpu.function(kernel_source(joint_type));
    return all;
}

}  // namespace pixweld::cuda
