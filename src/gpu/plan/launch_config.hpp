// How a kernel with filters is laid over a GPU's threads, and what that costs. None of it changes a result.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "ir/plan.hpp"
#include "pixweld/device/values/sliding_window.hpp"

namespace pixweld {

/// What a planner needs to know of a GPU. The defaults are an H100's.
struct GpuLimits {
    int multiprocessors = 132;
    int shared_per_block = 227 << 10;  ///< Bytes.
    int shared_per_multiprocessor = 228 << 10;
};

enum class Engine { stream, march, tile, separable, direct, restore, frame, resize, gather };

/// Whether its filters are the stages of the march engine.
inline bool marches(Engine engine) { return engine == Engine::march || engine == Engine::frame; }

/// See SlidingWindowShape, TileShape and the other engines' shapes in the kernel library.
struct LaunchConfig {
    Engine engine = Engine::stream;
    double cost = 0;  ///< Instruction slots for each of the kernel's pixels, apart from waiting for memory.
    int width = 0;    ///< Of a tile, or of a lane's run in the march and frame engines.
    int rows = 0;     ///< Of a tile or a strip.
    int threads = 0;

    int tallest = 0;  ///< Of a strip. Its `rows` are only typical.
    int unrolled = 1;

    /// Rows of a strip, or tiles for each multiprocessor, that are asked for before their turn.
    int ahead = 0;

    int bands = 1;  ///< Of a widened image, in one tile. In a resize, the channels of a strip.
    int run = 4;    ///< Results that a thread makes at once along a row.
    int stack = 1;  ///< The same in a column.
    int piece = 0;  ///< Rows of a dense kernel for each reading of the tile, or 0 for all.

    // See FrameShape and ResizeShape.
    int depth = 0;
    int exchange = 0;
    bool rounds = false;

    bool takes_frames() const {
        return engine == Engine::frame || engine == Engine::resize || engine == Engine::gather;
    }
};

/// A filter of a kernel, and the pointwise operations that follow it.
struct FilterStage {
    const Stencil& stencil;
    std::size_t index;  ///< Among the kernel's operations.
    std::size_t end;    ///< The next filter's index.
    int channels;       ///< That it is given.
    int channels_after;
    SampleType ranked;  ///< The source's if it is one of the kernel's `integer_operations`, and else f32.

    bool is_integer() const { return ranked != SampleType::f32; }

    /// Whether it is a median wider than device::max_network_cells that a tile still has a network for.
    bool sorts_widely() const;

    /// The radii that `engine` is compiled for. Outside the engines that march, those of a line are a power
    /// of two that serves all radii up to it, so that a changed sigma rarely needs another kernel.
    int capacity_x(Engine engine) const { return capacity(stencil.radius_x, engine); }
    int capacity_y(Engine engine) const { return capacity(stencil.radius_y, engine); }

private:
    int capacity(int radius, Engine engine) const;
};

std::vector<FilterStage> stages_of(const OpChain& chain);

/// An estimate of instructions for each pixel, of the operations from `begin` to `end`.
double pointwise_cost(const OpChain& chain, std::size_t begin, std::size_t end);

/// Of a pixel's way from memory and back, as LaunchConfig::cost.
double memory_cost(const OpChain& chain);

/// Floats of shared memory that the kernel's table takes.
int table_floats(const OpChain& chain);

/// How much slower blocks run for being few on a multiprocessor. Unset if not even one fits.
std::optional<double> crowding_of(int shared_floats, int threads, const GpuLimits& limits);

// The cheapest layout of each engine, if it can run the kernel at all.
std::optional<LaunchConfig> march_layout(const OpChain& chain);
std::optional<LaunchConfig> tile_layout(const OpChain& chain, const GpuLimits& limits,
                                        int most_samples = std::numeric_limits<int>::max());
std::optional<LaunchConfig> separable_layout(const OpChain& chain, const GpuLimits& limits);
std::optional<LaunchConfig> direct_layout(const OpChain& chain);

// Only these take reshapes, and images that are not interleaved.
std::optional<LaunchConfig> frame_layout(const OpChain& chain);
std::optional<LaunchConfig> resize_layout(const OpChain& chain, const GpuLimits& limits);
std::optional<LaunchConfig> gather_layout(const OpChain& chain);

/// That of a resize, for strips that teams of so many `warps` make: see device::TeamResampler.
LaunchConfig in_teams(const OpChain& chain, LaunchConfig config, int warps);

/// What a lane that marches with a run of pixels needs for each row.
struct MarchLoad {
    double instructions;
    int registers;

    bool fits(int most_registers = values::max_march_registers) const;
};

bool can_march(const OpChain& chain);
MarchLoad march_load(const OpChain& chain, int pixels);
double march_cost(const OpChain& chain, const LaunchConfig& config, double instructions);

/// The bytes that a run of a kernel's pixels has in each plane.
std::vector<int> run_sizes(const Format& format, int widening, int pixels);

/// The bands that a tile keeps apart. Where no window looks along the rows, they are just more columns.
int separate_bands(const OpChain& chain);

/// The pixels of the widened image that a strip of the march engine stores.
int strip_width(const OpChain& chain, const LaunchConfig& config);

int march_shared_floats(const OpChain& chain, const LaunchConfig& config);
// In a resize, with room for so many `chunks`.
int warp_shared_floats(const LaunchConfig& config, int chunks);
int frame_shared_floats(const OpChain& chain, const LaunchConfig& config, int chunks);
int team_shared_floats(const OpChain& chain, const LaunchConfig& config, int warps, bool long_sums);
int tile_shared_floats(const OpChain& chain, const LaunchConfig& config);
int separable_shared_floats(const OpChain& chain, const LaunchConfig& config);

/// The bytes that a thread of the separable engine takes of a row of the source.
int separable_load_size(const OpChain& chain);

}  // namespace pixweld
