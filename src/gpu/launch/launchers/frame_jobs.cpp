#include "gpu/launch/launchers/frame_jobs.hpp"

#include <algorithm>
#include <bit>

#include "core/numbers.hpp"

namespace pixweld::cuda {
namespace {

/// The planes of `view`, with row 0 where it would be if the view also held the rows `above` it.
device::Frame frame_of(const ConstView& view, std::int64_t above = 0) {
    device::Frame frame{};
    for (int n = 0; n < std::min(plane_count(view.format), 3); ++n) {
        const auto [data, pitch] = plane_location(view, n);
        const std::int64_t rows = above > 0 ? plane_rows(view.format, n, above) : 0;
        frame.planes[n] = {std::bit_cast<device::Byte*>(device_pointer(data) - rows * pitch), pitch};
    }
    return frame;
}

}  // namespace

std::int64_t padded_width(const ConstView& view) {
    const Packing* packing = view.format.packing;
    if (packing == nullptr || packing->row_alignment == 1) return view.width;
    return divide_up<std::int64_t>(row_size(view), packing->group_size(0)) * packing->group;
}

void find_alignment(std::span<const Task> tasks, const OpChain& chain, const RunSizes& runs,
                    KernelVariant& variant) {
    const auto is_aligned = [&](const ConstView& view, std::span<const int> run_bytes) {
        return has_aligned_rows(view, run_bytes) && view.width * chain.widening % runs.pixels == 0 &&
               padded_width(view) == view.width;
    };
    variant.source_aligned = std::ranges::all_of(
        tasks, [&](const Task& task) { return is_aligned(task.input, runs.source_bytes); });
    variant.target_aligned = std::ranges::all_of(
        tasks, [&](const Task& task) { return is_aligned(task.output, runs.target_bytes); });
}

device::FrameJob frame_job_of(const OpChain& chain, const Task& task, std::int64_t across) {
    const Size input = task.whole_input();
    check_extent(std::max(input.width, task.output.width) * chain.widening * chain.widest_pixel(),
                 std::max(input.height, chain.size_after(input).height));
    return {.source = frame_of(task.input, task.rows_above),
            .target = frame_of(task.output),
            .width = static_cast<int>(input.width * chain.widening),
            .height = static_cast<int>(input.height),
            .top = static_cast<int>(task.rows_above),
            .bottom = static_cast<int>(task.rows_above + task.input.height),
            .first_row = static_cast<int>(task.first_row),
            .rows = static_cast<int>(task.output.height),
            .across = static_cast<Word>(across),
            .reciprocal = static_cast<Word>(~Word{} / across),
            .result_width = static_cast<int>(task.output.width)};
}

const int* source_table(Gpu& gpu, const std::vector<AxisMap>& maps, Launch& launch) {
    const auto table = gpu.tables().get(TableKind::gather, maps);
    launch.uploads.push_back(table);
    return reinterpret_cast<const int*>(table->data());
}

}  // namespace pixweld::cuda
