// `run`, which processes an image with a Weld and needs no kernel from the user. It launches asynchronously,
// and throws a UsageError if the images do not have the Weld's sizes or overlap.
#pragma once

#include "pixweld/device/library/launch.hpp"
#include "pixweld/device/library/sliding_window.hpp"

namespace pixweld::kernels {
namespace detail {

/// The kernel that a user would write: ingest, compute and exgest.
template <class Work, class Image, class Format>
__global__ void __launch_bounds__(Work::threads)
    tile_kernel(const __grid_constant__ Work work, const __grid_constant__ Image source,
                const __grid_constant__ Target<Format> target) {
    auto [input, output, scratch] = typename Work::Memory();
    device::wait_for_earlier_kernels();
    work.ingest(source, input);
    work.compute(input, output, scratch);
    work.exgest(output, target);
}

/// The same type as the engine's `Arguments`. The host cannot name that, because nvcc hides from it the types
/// that device functions deduce.
template <class EnginePlan>
using ArgumentsOf =
    device::StencilArguments<device::OneJob<typename EnginePlan::Job>, EnginePlan::constant_count>;

/// The kernel for the sliding-window or the frame engine.
template <class EnginePlan, class From, class To, bool Aligned>
__global__ void __launch_bounds__(EnginePlan::threads)
    strip_kernel(const __grid_constant__ ArgumentsOf<EnginePlan> arguments) {
    refuse_host_tables<From>();
    refuse_host_tables<To>();
    EnginePlan::template Engine<Aligned>::run(arguments);
}

/// Whether every row of every plane consists of complete, aligned runs.
template <class EnginePlan, class Image>
bool is_aligned(const Image& image) {
    using Storage = typename Image::Format::Storage;
    const int width = image.size.width;
    bool aligned = width * EnginePlan::widening % EnginePlan::pixels == 0;
    for (int plane = 0; plane < Image::Format::planes; ++plane) {
        const Address both =
            reinterpret_cast<Address>(image.planes[plane].data) | Address(image.planes[plane].pitch);
        aligned &= both % device::access_width(Storage::run_size(plane, EnginePlan::pixels) /
                                               EnginePlan::widening) ==
                       0 &&
                   Storage::row_size(plane, width) == Storage::offset_of(plane, width);
    }
    return aligned;
}

/// Divides the image into strips as a pipeline would, and launches `strip_kernel`.
template <class EnginePlan, class From, class To>
void run_in_strips(const float* constants, const Source<From>& source, const Target<To>& target,
                   cudaStream_t stream) {
    constexpr RegisterUse usage = EnginePlan::register_use(EnginePlan::pixels);
    constexpr int columns = values::strip_columns(usage.halo_x, EnginePlan::pixels);
    constexpr int warps = EnginePlan::threads / device::warp_size;
    const auto [width, height] = source.size;
    // The strips must also cover a row's padding, which they fill with zeros.
    const Offset groups = (To::Storage::row_size(0, width) - 1) / To::Storage::run_size(0, To::group) + 1;
    const auto across = Word((groups * To::group * EnginePlan::widening + columns - 1) / columns);

    ArgumentsOf<EnginePlan> arguments = {};
    EnginePlan::put_constants(constants, arguments.constants);
    auto& job = arguments.jobs.job;
    job.width = width;
    job.height = job.rows = height;
    job.reciprocal = ~Word{0} / across;
    int words = 0;
    if constexpr (is_same<typename EnginePlan::Job, device::StencilJob>) {
        job.source = source.planes[0];
        job.target = target.planes[0];
        words = values::sliding_window_shared_words(EnginePlan::pixels, values::rows_ahead,
                                                    EnginePlan::source_size, EnginePlan::target_size);
    } else {
        std::copy_n(source.planes, From::planes, job.source.planes);
        std::copy_n(target.planes, To::planes, job.target.planes);
        job.bottom = height;
        job.across = across;
        job.result_width = width;
        words = warps * device::exchange_words(EnginePlan::exchange);
    }
    const bool aligned = is_aligned<EnginePlan>(source) && is_aligned<EnginePlan>(target);
    const auto kernel = aligned ? strip_kernel<EnginePlan, From, To, /*Aligned=*/true>
                                : strip_kernel<EnginePlan, From, To, /*Aligned=*/false>;

    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, EnginePlan::threads, 4 * words),
          "loading the kernel");
    const int resident = std::max(blocks, 1) * warps * attribute_of_gpu(cudaDevAttrMultiProcessorCount);
    // A small halo, or samples of four bytes or more, leave little arithmetic for each byte that is read.
    constexpr bool bound_by_memory = usage.halo_y <= 1 || From::Storage::run_size(0, EnginePlan::pixels) >=
                                                              4 * EnginePlan::pixels * From::channels;
    const int tallest =
        usage.halo_x + usage.halo_y > 0 ? values::tallest_strip(usage.halo_y, bound_by_memory) : 2;
    const int rows = device::next_multiple(values::strip_height(Offset{across} * height, tallest, resident),
                                           To::Storage::down);
    arguments.tile_rows = rows;
    const Offset strips = Offset{across} * ((height + rows - 1) / rows);
    expect(strips <= 0x7fffffff, "the image is too large for one launch");
    start(kernel, {(strips + warps - 1) / warps, EnginePlan::threads, 4 * words, stream, /*waits=*/true},
          arguments);
}

/// Whether every Line with a run-time radius has the largest radius that its type allows.
template <class Plan, int... N>
bool lines_have_full_radius([[maybe_unused]] const float* constants, std::integer_sequence<int, N...>) {
    [[maybe_unused]] const auto is_full = [&](const PrimitiveInfo& info, int offset) {
        return std::bit_cast<int>(constants[offset + device::fill_count]) == info.halo_x + info.halo_y;
    };
    return ((!PrimitiveTraits<PrimitiveOf<Plan, N>>::variable_radius ||
             is_full(Plan::primitives[N], constants_offset<Plan, N>)) &&
            ...);
}

/// Returns a List that holds the SlidingWindowPlan or FramePlan for these images, or void if they go through
/// tiles.
template <class Plan, class Image, class To>
auto engine_plan_for() {
    using From = typename Image::Format;
    // Pointwise work on interleaved pixels is faster in register tiles: rgb24 took a third longer in the
    // frame engine.
    if constexpr (!is_same<Image, Source<From>> ||
                  (Plan::in_registers && From::interleaved && To::interleaved)) {
        return List<void>();
    } else if constexpr (SlidingWindowPlan<Plan, From, To>::pixels > 0) {
        return List<SlidingWindowPlan<Plan, From, To>>();
    } else if constexpr (FramePlan<Plan, From, To>::pixels > 0) {
        return List<FramePlan<Plan, From, To>>();
    } else {
        return List<void>();
    }
}

}  // namespace detail

/// Ingests, computes and exgests on `stream`. Small windows, and pointwise steps on planar or packed formats,
/// go to the engines that a pipeline would use. All other work goes through the Weld's tiles.
template <class... Parts, class Image, class Format>
void run(const Weld<Parts...>& work, const Image& source, const Target<Format>& target,
         cudaStream_t stream = {}) {
    using Work = Weld<Parts...>;
    using Plan = typename Work::Plan;
    if constexpr (detail::ingests<Plan, Image, typename Work::Input>) {
        if (source.size != work.source_size() || target.size != work.result_size()) {
            throw UsageError("the Weld makes " + detail::to_string(work.result_size()) + " of " +
                             detail::to_string(work.source_size()) + ", but the target is " +
                             detail::to_string(target.size) + " and the source " +
                             detail::to_string(source.size));
        }
        using EnginePlan = typename decltype(detail::engine_plan_for<Plan, Image, Format>())::template At<0>;
        constexpr bool uses_strips = !detail::is_same<EnginePlan, void>;
        detail::check_no_overlap<Work>(source, target);
        if constexpr (uses_strips) {
            if (detail::lines_have_full_radius<Plan>(
                    work.constants(), std::make_integer_sequence<int, Plan::primitive_count>()))
                return detail::run_in_strips<EnginePlan>(work.constants(), source, target, stream);
        }
        if constexpr (!uses_strips || detail::any_variable_radius(typename Plan::FinalRecipe::Sequence())) {
            static_assert(
                Plan::primitive_count > 0 || !detail::has_same_samples<typename Image::Format, Format>(),
                "pixweld: this source cannot be repacked exactly; to go through RGB, add Exposure");
            detail::start(detail::tile_kernel<Work, Image, Format>,
                          {work.blocks(), Work::threads, Work::shared_bytes, stream, /*waits=*/true}, work,
                          source, target);
        }
    }
}

}  // namespace pixweld::kernels
