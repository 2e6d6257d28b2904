// Weld, the kernel library's main type: its compile-time traits, and the calls that a kernel makes on it.
// Construct a Weld on the host and pass it to the kernel. Its calls never change it, so any number of
// launches may share one.
#pragma once

#include "pixweld/device/library/call_checks.hpp"
#include "pixweld/device/library/passes.hpp"

namespace pixweld::kernels {
namespace detail {

struct NoResources {};

/// The implementation of Weld. It takes the steps apart from the options, to make them the constructor's
/// parameters.
template <class PlanType, class Steps = typename PlanType::Steps>
class WeldBase;

template <class PlanType, class... Steps>
class WeldBase<PlanType, List<Steps...>> {
public:
    using Plan = PlanType;

    using SourceFormat = typename Plan::SourceFormat;
    using TargetFormat = typename Plan::Targets::template At<0>;

    /// The type that steps compute in. Samples keep the source's code values, so full intensity is `white`.
    using Value = float;
    static constexpr float white = SourceFormat::white;

    static constexpr int step_count = sizeof...(Steps);
    static constexpr bool in_registers = Plan::in_registers;
    static constexpr int tile_width = Plan::tile_width, tile_height = Plan::tile_height;
    static constexpr int threads = Plan::threads;
    static constexpr int pixels_per_thread = in_registers
                                                 ? Plan::units * Plan::unit_rows * Plan::run
                                                 : (tile_width * tile_height + threads - 1) / threads;

    /// The tile after the first `Count` steps.
    template <int Count>
    using After = Tile<Plan, Count, typename Plan::template SampleTraitsAfter<Count>>;
    using Input = After<0>;
    using Output = After<step_count>;
    /// Enough scratch for all steps in one call, and for any single step.
    using Scratch = detail::Scratch<Plan::scratch_floats>;
    template <class Before, class Later>
    using ScratchBetween = detail::Scratch<
        in_registers
            ? 0
            : schedule_for<Plan, Before::primitives_before, Later::primitives_before>.scratch_floats()>;
    /// The tiles that most kernels need. `launch` reserves shared memory for these unless it is given others.
    using Memory = Tiles<Input, Output, Scratch>;
    static constexpr int shared_bytes = int(Memory::bytes);

    /// The halo that step `N`, counted from 0, reads around its results, in pixels of its input.
    template <int N>
    static constexpr Halo step_halo = Plan::halo_of(N);
    /// The halo of all steps and of the targets' chroma filters together, in pixels of the source.
    static constexpr Halo halo = {Input::layout.halo_x, Input::layout.halo_y, Input::layout.halo_x,
                                  Input::layout.halo_y};
    /// `halo` plus the cells that pad Input to whole groups of columns and rows.
    static constexpr Halo padded_halo = {
        halo.left, halo.top,
        halo.right + (in_registers ? 0 : device::padded(Input::columns) - Input::columns),
        halo.bottom + (in_registers ? 0 : Input::layout.stored_rows - Input::rows)};

    /// Whether `compute` from Input to Output leaves Input as it is.
    static constexpr bool keeps_input =
        in_registers || schedule_for<Plan, 0, Plan::primitive_count>.keeps_input;

    /// Prepares the steps for a source of the given size. Throws a UsageError if a value does not suit its
    /// step.
    explicit WeldBase(Extent source, const Steps&... steps) : source_(source) {
        check_extent(source);
        DeviceResources resources;
        const auto whole =
            lower(typename Plan::Recipes::template At<0>{.size = source, .resources = &resources}, steps...);
        std::copy_n(whole.constants, whole.constant_count, constants_);
        if constexpr (has_tables) resources_ = resources;
        result_ = whole.size;
        across_ = (result_.width + tile_width - 1) / tile_width;
        const Offset all = Offset{across_} * ((result_.height + tile_height - 1) / tile_height);
        expect(all <= 0x7fffffff, "the image has more tiles than a grid can have: name a larger Tiling");
        blocks_ = Word(all);
        reciprocal_ = ~Word{0} / across_;
    }

    /// Uses the default values of every step.
    explicit WeldBase(Extent source) requires(step_count > 0) : WeldBase(source, Steps{}...) {}

    __host__ __device__ Extent source_size() const { return source_; }
    __host__ __device__ Extent result_size() const { return result_; }
    /// The grid's size in x. The library does not use y and z, so they are free for your own use.
    __host__ __device__ unsigned blocks() const { return blocks_; }

    // All threads of a block must make each of the following calls together. None needs a barrier around it.

    /// Fills `tile`, including its halo, from a Source or a Texture. That must have the image's size at the
    /// tile's point in the chain.
    template <class Image, class Type>
    PIXWELD_DEVICE void ingest(const Image& source, Type& tile) const {
        if constexpr (ingests<Plan, Image, Type>) {
            tile.region = region_of<Type>();
            require(source.size == tile.region.image,
                    "a source does not have the size that the Weld was made for");
            if constexpr (in_registers) {
                read_to_registers(source, tile);
            } else {
                read_to_shared(source, tile);
                __syncthreads();
            }
        }
    }

    /// Runs the steps that lie between the two tiles. It may overwrite `before`: see KeepInput.
    template <class Before, class Later, class Spare = detail::Scratch<0>>
    PIXWELD_DEVICE void compute(Before& before, Later& after, const Spare& scratch = Spare(nullptr)) const {
        if constexpr (computes<Plan, Before, Later, Spare>) {
            constexpr int begin = Before::primitives_before, end = Later::primitives_before;
            const Region region = region_of<Later>();
            require_holds(before, region_before<Plan, begin, end>(region, constants_));
            if constexpr (in_registers) {
                using Range = Operations<Plan, begin, end>;
                const auto apply = [&](int slot, int /*x*/, int /*y*/) {
                    after.pixels[slot] =
                        Range::Type::apply(before.pixels[slot], constants_ + Range::constants, nullptr);
                };
                if constexpr (Range::custom) {
                    for_each_slot<Plan>(region, apply);
                } else {
                    PIXWELD_UNROLL
                    for (int slot = 0; slot < Before::slots; ++slot) apply(slot, 0, 0);
                }
            } else {
                constexpr int first_floats = schedule_for<Plan, begin, end>.first_floats;
                Passes<Plan>::template run<begin, end>(
                    {before.data, after.data, scratch.data, scratch.data + first_floats}, region, constants_);
                if constexpr (!schedule_for<Plan, begin, end>.keeps_input) before.region = {};
            }
            after.region = region;
        }
    }

    /// Sets each pixel of `output`, including its halo, to function(pixels...) or function(x, y, pixels...).
    /// `pixels` are those of `inputs` at the same position. `output` may be one of the inputs.
    template <class Type, class Function, class... Inputs>
    PIXWELD_DEVICE void transform(Type& output, const Function& function, const Inputs&... inputs) const {
        if constexpr (transforms<Plan, Type, Inputs...>) {
            const Region region = region_of<Type>();
            (require_holds(inputs, region), ...);
            output.region = region;
            const auto result = [&](int slot, int x, int y) {
                return transformed<Type>(function, region.image, x, y, inputs.at(slot, x, y)...);
            };
            if constexpr (in_registers) {
                for_each_slot<Plan>(
                    region, [&](int slot, int x, int y) { output.pixels[slot] = result(slot, x, y); });
            } else {
                for_each_pixel<threads>(Type::layout.wraps ? region : region.inside(), [&](int x, int y) {
                    put_pixel(output.planes(), x, y, result(0, x, y));
                });
            }
            if constexpr (!in_registers || !(Inputs::in_registers && ...)) __syncthreads();
        }
    }

    /// Calls function(x, y, pixel) for the block's own pixels, so that the whole grid visits each pixel of
    /// the image exactly once.
    template <class Type, class Function>
    PIXWELD_DEVICE void inspect(const Type& tile, const Function& function) const {
        if constexpr (inspects<Plan, Type>) {
            require_filled(tile);
            if constexpr (Type::in_registers) {
                for_each_slot<typename Type::Plan>(
                    tile.region, [&](int slot, int x, int y) { function(x, y, tile.pixels[slot]); });
            } else {
                constexpr int across = Type::layout.halo_x, down = Type::layout.halo_y;
                for_each_pixel<threads>(tile.region.grown(-across, -down).inside(),
                                        [&](int x, int y) { function(x, y, tile.at(0, x, y)); });
                __syncthreads();
            }
        }
    }

    /// Converts the block's own pixels of `tile` to the target's format, rounds, clips and writes them.
    template <class Type, class Image>
    PIXWELD_DEVICE void exgest(const Type& tile, const Image& target) const {
        if constexpr (exgests<Plan, Type, Image>) {
            require_filled(tile);
            require(target.size == tile.region.image, "a target does not have the size of the result");
            if constexpr (Type::in_registers) {
                write_from_registers(tile, target);
            } else {
                write_from_shared(tile, target);
                __syncthreads();
            }
        }
    }

    /// The primitives' constants, which `run` passes to the engines.
    const float* constants() const { return constants_; }

private:
    /// Whether a Resize uploads tables, which the Weld must then own.
    static constexpr bool has_tables =
        std::any_of(Plan::primitives.begin(), Plan::primitives.end(),
                    [](const PrimitiveInfo& info) { return info.kind == Kind::resample; });

    /// Lowers the steps in order, and returns the last recipe.
    static auto lower(const auto& image) { return image; }
    static auto lower(const auto& image, const auto& step, const auto&... later) {
        return lower(step.lower(image), later...);
    }

    /// The region that this block's tile of type `Type` must hold. It also checks the launch's grid and
    /// block.
    template <class Type>
    PIXWELD_DEVICE Region region_of() const {
        require(blockDim.x == threads && blockDim.y * blockDim.z == 1 && gridDim.x == blocks_,
                "the kernel was not launched with the Weld's blocks() and threads");
        const auto [column, row] = device::place_in_grid(blockIdx.x, across_, reciprocal_);
        const Region own = {int(column) * tile_width, int(row) * tile_height, tile_width, tile_height,
                            result_};
        constexpr int across = Output::layout.halo_x, down = Output::layout.halo_y;
        return region_before<Plan, Type::primitives_before, Plan::primitive_count>(own.grown(across, down),
                                                                                   constants_);
    }

    /// Calls the user's function, with the position if it takes one. That position is always inside the
    /// image.
    template <class Type, class Function, class... Pixels>
    static PIXWELD_DEVICE Pixel<Type::channels> transformed(const Function& function, Extent size, int x,
                                                            int y, const Pixels&... pixels) {
        using Result = Pixel<Type::channels>;
        if constexpr (Returns<Function, Result, const Pixels&...>) {
            return function(pixels...);
        } else if constexpr (Returns<Function, Result, int, int, const Pixels&...>) {
            constexpr Border edge = Type::layout.wraps ? Border::wrap : Border::replicate;
            return function(device::extend(edge, x, size.width), device::extend(edge, y, size.height),
                            pixels...);
        } else {
            static_assert(never<Function>,
                          "pixweld: transform's function takes a Pixel of each input, after x and y if it "
                          "likes, and returns a Pixel with the channels of the output");
            return {};
        }
    }

    template <class Type>
    static PIXWELD_DEVICE void require_holds(const Type& tile, const Region& region) {
        require_filled(tile);
        require(tile.region.holds(region), "a tile was filled by a Weld that was made for other sizes");
    }

    alignas(16) float constants_[Plan::FinalRecipe::constant_count + 1] = {};
    Extent source_;
    Extent result_;
    Word across_, reciprocal_, blocks_;  ///< For the first two see `place_in_grid`.
    Either<has_tables, DeviceResources, NoResources> resources_;
};

}  // namespace detail

/// `Parts` are the steps in their order, and any of the options in options.hpp. The type has the traits. An
/// object holds the image's size and the steps' values, and is passed to a kernel as a `const
/// __grid_constant__` parameter.
template <class... Parts>
struct Weld : detail::WeldBase<detail::Plan<Parts...>> {
    using detail::WeldBase<detail::Plan<Parts...>>::WeldBase;
};

}  // namespace pixweld::kernels
