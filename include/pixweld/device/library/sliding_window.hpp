// Translates a Weld into the types that a pipeline would generate for the sliding-window or the frame engine,
// so that `run` can use those engines. SlidingWindowPlan and FramePlan have `pixels` equal to 0 if their
// engine cannot run the Weld.
#pragma once

#include "pixweld/device/engines/frame/frame_engine.hpp"
#include "pixweld/device/engines/frame/interpolated.hpp"
#include "pixweld/device/engines/sliding_window/sliding_window.hpp"
#include "pixweld/device/library/passes.hpp"

namespace pixweld::kernels::detail {

/// Regroups primitives as the engines take them: a pointwise chain, and then stages that each end in a
/// pointwise chain.
template <class Sequence>
struct Grouped {
    using Before = device::Chain<>;
    using All = device::Stages<>;
};

/// Puts `Type` at the front of a Chain or a Stages. It is only used in `decltype`.
template <class Type, template <class...> class Of, class... Types>
Of<Type, Types...> prepend(Of<Types...>);

template <class Operation, int Channels, class... Later>
struct Grouped<List<PointOperation<Operation, Channels>, Later...>> {
    using Rest = Grouped<List<Later...>>;
    using Before = decltype(prepend<Operation>(typename Rest::Before()));
    using All = typename Rest::All;
};

template <class Filter, int Count, Border Edge, int Channels, class... Later>
struct Grouped<List<Stencil<Filter, Count, Edge, Channels>, Later...>> {
    using Rest = Grouped<List<Later...>>;
    using Before = device::Chain<>;
    using All =
        decltype(prepend<device::Stage<Filter, Count, Edge, typename Rest::Before>>(typename Rest::All()));
};

/// The version of a filter for samples that are still integers of type `Sample`. Only rank filters have one.
template <class Filter, class Sample>
struct OnIntegers {
    using Type = Filter;
};
template <int Radius, Shape Cells, class Sample>
struct OnIntegers<device::Median<Radius, Cells, F32>, Sample> {
    using Type = device::Median<Radius, Cells, Sample>;
};
template <bool Highest, int RadiusX, int RadiusY, Shape Cells, class Sample>
struct OnIntegers<device::Extreme<Highest, RadiusX, RadiusY, Cells, F32>, Sample> {
    using Type = device::Extreme<Highest, RadiusX, RadiusY, Cells, Sample>;
};

/// Fixes a Line's run-time radius at its limit, as these engines need. `run` checks that it really is that.
template <class Filter>
struct AtFullRadius {
    using Type = Filter;
};
template <int RadiusX, int RadiusY>
struct AtFullRadius<device::Line<RadiusX, RadiusY, /*Exact=*/false>> {
    using Type = device::Line<RadiusX, RadiusY, /*Exact=*/true>;
};

/// How the engines can run a primitive. If it treats all channels alike, `Single` is its form for one
/// channel. `On<Sample>` is its form for samples of that type.
template <class Primitive>
struct PrimitiveTraits {
    static constexpr bool treats_channels_alike = false, compares_integers = false, variable_radius = false;
    template <class Sample>
    using On = Primitive;
    using Single = Primitive;
};

template <class Function, int Count>
struct PrimitiveTraits<PointOperation<device::Tone<Function, Count, 1, AlphaMode::none>, Count>> {
    static constexpr bool treats_channels_alike = true, compares_integers = false, variable_radius = false;
    template <class Sample>
    using On = PointOperation<device::Tone<Function, Count, 1, AlphaMode::none>, Count>;
    using Single = PointOperation<device::Tone<Function, 1, 1, AlphaMode::none>, 1>;
};

template <class Filter, int Count, Border Edge, int Channels>
struct PrimitiveTraits<Stencil<Filter, Count, Edge, Channels>> {
    static constexpr bool treats_channels_alike = Count == Channels;
    /// Whether it can compare integers. A constant border rules that out, as its fill need not be a whole
    /// number.
    static constexpr bool compares_integers =
        !is_same<typename OnIntegers<Filter, U8>::Type, Filter> && Edge != Border::constant;
    static constexpr bool variable_radius = has_variable_radius<Filter>;
    template <class Sample>
    using On = Stencil<typename AtFullRadius<typename OnIntegers<Filter, Sample>::Type>::Type, Count, Edge,
                       Channels>;
    using Single = Stencil<Filter, 1, Edge, 1>;
};

template <class... Primitives>
constexpr bool all_treat_channels_alike(List<Primitives...>) {
    return (PrimitiveTraits<Primitives>::treats_channels_alike && ...);
}

template <class... Primitives>
constexpr bool any_variable_radius(List<Primitives...>) {
    return (PrimitiveTraits<Primitives>::variable_radius || ...);
}

/// The number of primitives at the start that can compare stored integers.
template <class... Primitives>
constexpr int leading_integer_filters(List<Primitives...>) {
    int count = 0;
    (void)((PrimitiveTraits<Primitives>::compares_integers && ++count > 0) && ...);
    return count;
}

template <class... Primitives>
constexpr PrimitiveInfos<sizeof...(Primitives)> infos_of(List<Primitives...>) {
    return {Primitives::info...};
}

/// Whether every primitive is pointwise, or a small filter that these engines support.
template <class... Primitives>
constexpr bool fits_sliding_window(List<Primitives...>) {
    const auto is_supported = []<class Primitive>(List<Primitive>) {
        constexpr PrimitiveInfo info = Primitive::info;
        if constexpr (info.kind == Kind::stencil) {
            return !info.custom && !info.wraps && !Primitive::Filter::uses_whole_pixels &&
                   std::max(info.halo_x, info.halo_y) <= values::max_sliding_window_radius &&
                   info.halo_x + info.halo_y > 0;
        }
        return info.kind == Kind::pointwise;
    };
    (void)is_supported;
    return (is_supported(List<Primitives>()) && ...);
}

/// The primitives from `Begin` on, in their form for samples of type `Sample`.
template <class Sample, int Begin, class Sequence, int... N>
List<typename PrimitiveTraits<typename Sequence::template At<Begin + N>>::template On<Sample>...> slice(
    Sequence, std::integer_sequence<int, N...>);

template <class Sequence, int Begin, int End, class Sample>
using Slice = decltype(slice<Sample, Begin>(Sequence(), std::make_integer_sequence<int, End - Begin>()));

/// The primitives in their forms for one channel.
template <class... Primitives>
List<typename PrimitiveTraits<Primitives>::Single...> singles_of(List<Primitives...>);

/// A List with the filter on the two chroma channels, or an empty one if there is none.
template <ChromaTaps Taps, bool Down>
using ChromaStage = Either<Taps == ChromaTaps::none, List<>,
                           List<Stencil<ChromaFilterOf<Taps, Down>, 2, Border::replicate, 3>>>;

/// Estimates the registers and the halo of a thread that holds a run of `pixels` pixels.
struct RegisterUse {
    int channels;  ///< The most channels at any point of the chain.
    int halo_x = 0, halo_y = 0;
    int registers = 0;

    template <std::size_t Count>
    constexpr RegisterUse(const PrimitiveInfos<Count>& primitives, int source_channels, int pixels,
                          int widening, int integer_filters)
        : channels(source_channels) {
        // Every filter keeps its earlier rows, but only one at a time needs registers for its temporaries.
        int working = 0;
        for (const PrimitiveInfo& info : primitives) {
            channels = std::max(channels, info.channels);
            if (info.kind != Kind::stencil) continue;
            const int length = integer_filters-- > 0 ? pixels / 2 : pixels;
            const int height = 2 * info.halo_y + 1;
            halo_x += info.halo_x * widening;
            halo_y += info.halo_y;
            registers += (height - 1) * length * info.channels;
            working = std::max(working,
                               2 * length * info.channels + (2 * info.halo_x * widening + length) * height);
        }
        registers += working;
    }

    /// Whether the registers suffice, and at least half of a warp's lanes store results.
    constexpr bool is_within_limits(int pixels) const {
        return registers <= values::max_sliding_window_registers &&
               2 * values::strip_columns(halo_x, pixels) >= device::warp_size * pixels;
    }
};

/// Copies constants from several recipes, in order, into the layout of the primitives in `Sequence`.
template <class Sequence>
class ConstantWriter {
public:
    explicit ConstantWriter(float* constants) : constants_(constants) {}

    /// Appends the constants of the primitives of `Part` from `begin` up to `end`.
    template <class Part>
    void add(Part /*part*/, const float* constants, int begin = 0, int end = length(Part())) {
        constexpr auto theirs = infos_of(Part());
        for (int n = begin; n < end; ++n, ++count_) {
            std::copy_n(constants + constants_before(theirs, n), theirs[n].constants,
                        constants_ + constants_before(infos_of(Sequence()), count_));
        }
    }

    /// Skips primitives whose constants need no values, such as the chroma filters.
    void skip(int count) { count_ += count; }

private:
    float* constants_;
    int count_ = 0;
};

/// The plan for the sliding-window engine, which needs two interleaved formats and at least one filter.
template <class Plan, class From, class To>
struct SlidingWindowPlan {
    using StepPrimitives = typename Plan::FinalRecipe::Sequence;
    using Read = Reading<From>;
    using Write = Writing<To, typename Plan::FinalRecipe::Result>;

    /// The number of leading rank filters that run on the stored integers. They treat all channels alike, so
    /// they may come before the channels are reordered.
    static constexpr int integer_filters =
        is_among<typename From::Sample, U8, I8, U16, I16> ? leading_integer_filters(StepPrimitives()) : 0;
    /// Whether the interleaved channels are flattened into one, which also makes their order irrelevant.
    static constexpr bool widens = From::channels == To::channels && From::order == To::order &&
                                   From::alpha == To::alpha && From::alpha_place == To::alpha_place &&
                                   all_treat_channels_alike(StepPrimitives() + typename Write::Conversion());
    static constexpr int widening = widens ? From::channels : 1;

    using First = Slice<StepPrimitives, 0, integer_filters, typename From::Sample>;
    using Rest = Slice<StepPrimitives, integer_filters, Plan::primitive_count, F32>;
    using Sequence =
        Either<widens, decltype(singles_of(First() + Rest() + typename Write::Conversion())),
               decltype(First() + typename Read::Sequence() + Rest() + typename Write::Sequence())>;

    static constexpr int source_size = From::Storage::run_size(0, 1) / widening;
    static constexpr int target_size = To::Storage::run_size(0, 1) / widening;

    static constexpr RegisterUse register_use(int run) {
        return {infos_of(Sequence()), From::channels / widening, run, widening, integer_filters};
    }

    /// The pixels in each thread's run, or 0 if no run fits the engine's limits.
    static constexpr int pixels = [] {
        const bool is_supported = From::interleaved && To::interleaved && !Plan::is_pointwise &&
                                  fits_sliding_window(StepPrimitives());
        for (int run = values::max_values_per_lane; is_supported && run > 0; run /= 2) {
            const RegisterUse usage = register_use(run);
            if (usage.halo_x + usage.halo_y > 0 && usage.is_within_limits(run) &&
                run * usage.channels <= values::max_values_per_lane &&
                run * source_size <= values::max_source_run_bytes && run * source_size % 4 == 0 &&
                run * target_size <= 2 * values::good_target_run_bytes && run * target_size % 4 == 0 &&
                (integer_filters == 0 || run % 2 == 0)) {
                return run;
            }
        }
        return 0;
    }();

    /// Lays out the constants of the conversions and of the steps in the order of `Sequence`.
    static void put_constants(const float* step_constants, float* constants) {
        ConstantWriter<Sequence> writer(constants);
        writer.add(StepPrimitives(), step_constants, 0, integer_filters);
        if (!widens) writer.add(typename Read::Sequence(), Read::recipe.constants);
        writer.add(StepPrimitives(), step_constants, integer_filters);
        writer.add(Either<widens, typename Write::Conversion, typename Write::Sequence>(),
                   Write::recipe.constants);
    }

    using Job = device::StencilJob;
    template <bool Aligned>
    using Engine =
        device::SlidingWindow<device::Interleaved<typename From::Sample, From::channels / widening>, widening,
                              typename Grouped<Sequence>::Before, typename Grouped<Sequence>::All,
                              device::Interleaved<typename To::Sample, To::channels / widening>,
                              device::SlidingWindowShape<pixels, values::rows_ahead, Aligned>,
                              device::OneJob<Job>>;
    static constexpr int threads = device::warp_size;
    static constexpr int constant_count =
        device::padded(constants_before(infos_of(Sequence()), length(Sequence())));
};

template <class From, class To>
constexpr bool has_same_samples() {
    if constexpr (From::is_yuv && To::is_yuv) {
        return values::has_same_samples(typename From::Packing(), From::yuv, typename To::Packing(), To::yuv);
    }
    return false;
}

/// The plan for the frame engine, which takes any two formats.
template <class Plan, class From, class To>
struct FramePlan {
    using StepPrimitives = typename Plan::FinalRecipe::Sequence;
    using Read = Reading<From>;
    using Write = Writing<To, typename Plan::FinalRecipe::Result>;

    /// Whether the stored YUV samples are copied as they are, without going through RGB.
    static constexpr bool repacks = Plan::primitive_count == 0 && has_same_samples<From, To>();
    /// Whether Exgest averages the chroma, so that no filter has to.
    static constexpr bool averages = !repacks && Write::across == ChromaTaps::pair;
    using Source = Either<repacks || Read::down == ChromaTaps::none, typename From::Storage,
                          device::Interpolated<typename From::Storage, Read::down == ChromaTaps::pair>>;
    using Upsampling = ChromaStage<Read::across, /*Down=*/false>;
    using Downsampling = Either<averages, List<>,
                                decltype(ChromaStage<Write::across, /*Down=*/false>() +
                                         ChromaStage<Write::down, /*Down=*/true>())>;
    using Sequence = Either<repacks, List<>,
                            decltype(Upsampling() + typename Read::Sequence() +
                                     Slice<StepPrimitives, 0, Plan::primitive_count, F32>() +
                                     typename Write::Sequence() + Downsampling())>;

    static constexpr int widening = 1;
    static constexpr RegisterUse register_use(int run) {
        return {infos_of(Sequence()), From::channels, run, 1, 0};
    }
    static constexpr bool filters = register_use(1).halo_x + register_use(1).halo_y > 0;

    static constexpr int pixels = [] {
        // The runs are in order of preference. The first that is stored efficiently wins, or else the last
        // that fits at all.
        const bool is_supported =
            From::planes <= 3 && To::planes <= 3 && fits_sliding_window(StepPrimitives());
        int chosen = 0;
        for (const int run : {16, 8, 4, 2, 1, 6, 12, 3}) {
            const RegisterUse usage = register_use(run);
            if (!is_supported || run % From::group != 0 || run % To::group != 0 ||
                !usage.is_within_limits(run) ||
                run * usage.channels >
                    (filters ? values::max_filtered_values : values::max_unfiltered_values) ||
                std::max(From::Storage::run_size(0, run), To::Storage::run_size(0, run)) >
                    values::max_frame_run_bytes) {
                continue;
            }
            if (To::Storage::run_size(0, run) <= values::good_target_run_bytes) return run;
            chosen = run;
        }
        return chosen;
    }();

    static void put_constants(const float* step_constants, float* constants) {
        if (repacks) return;
        ConstantWriter<Sequence> writer(constants);
        writer.skip(length(Upsampling()));
        writer.add(typename Read::Sequence(), Read::recipe.constants);
        writer.add(StepPrimitives(), step_constants);
        writer.add(typename Write::Sequence(), Write::recipe.constants);
    }

    using Job = device::FrameJob;
    static constexpr int threads = filters ? device::warp_size : values::frame_threads;
    /// See FrameShape::exchange.
    static constexpr int exchange = std::max(
        {pixels, (To::Storage::run_size(0, pixels) + 3) / 4, (To::Storage::run_size(1, pixels) + 3) / 4});
    template <bool Aligned>
    using Engine = device::FrameEngine<
        Source, device::StripPipeline<typename Grouped<Sequence>::Before, typename Grouped<Sequence>::All>,
        typename To::Storage, averages,
        device::FrameShape<pixels, threads, filters ? 1 : 2, exchange, Aligned, Aligned>,
        device::OneJob<Job>>;
    static constexpr int constant_count =
        device::padded(device::padded(constants_before(infos_of(Sequence()), length(Sequence()))) + 1);
};

}  // namespace pixweld::kernels::detail
