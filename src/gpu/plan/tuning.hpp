// The constants that the partitioner, the engines and the launchers were tuned with. Those that the kernel
// library shares are in pixweld/device/values/sliding_window.hpp, and those for PCIe transfers are in
// gpu/transfer/transfer_tuning.hpp.
//
// None of them changes a result, or decides whether work can run. They are fitted to an H100. Hard limits
// come from GpuLimits, so on another GPU the worst outcome is a plan that is not the fastest.
//
// A cost is measured in a multiprocessor's instruction slots, where a slot issues one instruction for one
// thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pixweld::tuning {

namespace plan {
/// The cost of moving one byte to or from global memory.
inline constexpr double byte_cost = 12;
/// Arithmetic and memory traffic overlap, but not perfectly: this share of the shorter one adds to the
/// longer. It is larger for tiles, whose blocks alternate between the two.
inline constexpr double unhidden_share = 0.15;
inline constexpr double unhidden_share_of_tiles = 0.45;
/// The start and end of a launch, spread over the samples of an image of a few megapixels.
inline constexpr double launch_cost = 3;

// Limits for one kernel, which bound the time to plan and to compile.
inline constexpr int max_filters = 6;
inline constexpr std::size_t max_operations = 32;
/// All line filters up to this radius share one compiled kernel.
inline constexpr unsigned smallest_line_capacity = 8;

/// The slowdown with one, two, and three or more blocks on a multiprocessor.
inline constexpr std::array slowdowns = {1.3, 1.08, 1.0};
/// With fewer resident warps than this, a multiprocessor cannot hide all latency.
inline constexpr double enough_warps = 20;
}  // namespace plan

namespace pointwise {
// Limits on what is unrolled, which keep compilation under a second and the pixel in registers. Longer or
// wider chains are interpreted.
inline constexpr int max_channels = 16;
inline constexpr std::size_t max_operations = 32;
inline constexpr int max_instructions = 1500;
inline constexpr std::size_t max_source_run_bytes = 64;

inline constexpr int threads = 256;
inline constexpr int max_runs_per_thread = 4;
/// Bytes that each thread reads and writes: enough in flight to hide the latency of memory.
inline constexpr std::size_t bytes_per_thread = 32;
}  // namespace pointwise

namespace sliding_window {
/// The most instructions in the loop over rows. More would compile slowly and overflow the instruction cache.
inline constexpr double max_instructions = 2000;
/// The most values in a lane's run, including the extra channels that nodata and `unsharp` add.
inline constexpr int max_values = 24;
/// The limit on a lane's estimated registers. It leaves a multiprocessor eight warps, which still beat a
/// tile.
inline constexpr int max_registers = 200;
/// A loop of at most this many instructions is unrolled twofold, which saves moves between registers.
inline constexpr double max_unrolled_instructions = 500;
/// Resident warps on a multiprocessor, as assumed until the kernel is compiled.
inline constexpr int likely_warps = 16;
/// The overhead of one row of a lane's loop, and the cost of fetching one sample from another lane.
inline constexpr double row_cost = 30;
inline constexpr double shuffle_cost = 2;
/// A factor for the start-up of a strip, and for shuffles and comparisons, which run at half rate.
inline constexpr double stall_factor = 1.4;
/// The extra cost of storing a byte in a run that is longer than values::good_target_run_bytes.
inline constexpr double scattered_byte_cost = 8;
}  // namespace sliding_window

namespace separable {
inline constexpr std::array threads = {256, 160, 128};
/// Blocks of five warps suit only the narrow loads of interleaved 8-bit samples.
inline constexpr int threads_for_bytes = 160;
/// Sums that a thread computes at once along a row. Rounding may add a few.
inline constexpr int run_samples = 32;
/// Registers hold only two of the largest blocks, so less other work can run while one waits at a barrier.
inline constexpr double two_block_slowdown = 1.06;

// Limits on what registers can hold and on what compiles quickly.
inline constexpr int max_filtered = 4;
inline constexpr int max_load_bytes = 16;
inline constexpr int max_run_sums = 64;
inline constexpr int max_run_values = 128;
inline constexpr double max_instructions_before = 64;
inline constexpr double max_instructions_after = 1600;

// The costs of starting a thread, of one load, of one tap of a line, of one result of a minimum or maximum,
// and of each byte that is read through the cache or stored.
inline constexpr double thread_cost = 200;
inline constexpr double load_cost = 4;
inline constexpr double tap_cost = 1.2;
inline constexpr double extreme_cost = 8;
inline constexpr double cached_byte_cost = 4;
inline constexpr double stored_byte_cost = 2;
}  // namespace separable

namespace tile {
inline constexpr int max_planes = 8;
/// A higher limit for a tile with a single channel of the image, since nodata triples the planes.
inline constexpr int max_planes_of_one_channel = 12;
inline constexpr std::size_t max_pixel_bytes = 64;
inline constexpr double max_pointwise_instructions = 350;

inline constexpr int max_width = 512;
inline constexpr std::array heights = {8, 16, 24, 32, 48, 64, 96, 128, 256};
/// A tall dense convolution is applied in pieces of this many rows of weights.
inline constexpr int piece_rows = 32;
/// The most samples in the smaller tiles of a dense convolution, which are used where the usual tiles would
/// be too few to fill the GPU.
inline constexpr int fine_samples = 2048;
inline constexpr int fewest_tiles_to_refine = 16;
/// LaunchConfig::prefetch for tiles.
inline constexpr int prefetched_tiles = 3;

// The overheads of starting a thread, and of each item of work that it takes.
inline constexpr double thread_cost = 120;
inline constexpr double item_cost = 24;
/// The cost of writing one value to shared memory and reading it back.
inline constexpr double cell_cost = 4;
/// The costs of a sample that is loaded or stored on its own, and of a memory sector that is only partly
/// used.
inline constexpr double single_cost = 8;
inline constexpr double sector_cost = 40;
/// The part of a sample's cost that low occupancy slows down in full. Work beyond it is in long loops, which
/// few warps run nearly as fast as many, so only `looping_share` of it is slowed.
inline constexpr double waiting_cost = 200;
inline constexpr double looping_share = 0.15;

/// The factor on the cost of a rank filter's operations.
inline constexpr double comparison_cost = 1.6;
/// The largest radius at which a square median of more than 8 bits uses a sorting network. That is faster
/// than a bitwise search, but takes seconds to compile.
inline constexpr int max_sorted_radius = 4;
inline constexpr double large_network_cost = 900;
// The costs of a median that is found bit by bit: counting one bit in one word of the window, and transposing
// one cell into bit planes.
inline constexpr double counted_word_cost = 10;
inline constexpr double transposed_cell_cost = 20;
}  // namespace tile

namespace direct {
inline constexpr double sample_cost = 60;
/// The cost of each sample read: the border, the address and the load.
inline constexpr double read_cost = 16;
}  // namespace direct

namespace frame {
inline constexpr int max_planes = 4;
/// The frame and resize engines always pass their constants as launch parameters.
inline constexpr std::size_t max_constants = 600;
inline constexpr double row_cost = 16;
inline constexpr double plane_cost = 8;
inline constexpr double gathered_sample_cost = 40;
}  // namespace frame

namespace resize {
/// The most channels that a warp sums at once. An image with more is resized in groups of `group_channels`.
inline constexpr int max_channels = 8;
inline constexpr int group_channels = 4;
inline constexpr double max_unrolled_after = 250;
/// The registers for the filters before a resize and for its sums, which take 16 for each channel.
inline constexpr int max_registers = 184;
/// Rows that a lane prefetches, if the operations before the sums take at most `max_unrolled_before`
/// instructions.
inline constexpr int prefetch_rows = 4;
inline constexpr double max_unrolled_before = 200;

/// How often a source row is read, since neighbouring groups of result rows share their sources.
inline constexpr double rereading = 2.5;
inline constexpr double sample_cost = 14;

/// Warps for each multiprocessor. Fewer leave it waiting for memory.
inline constexpr int busy_warps = 12;
/// The most warps of a resize that a multiprocessor holds.
inline constexpr int resident_warps = 16;
/// The tallest strip, in groups of four result rows.
inline constexpr std::int64_t max_groups_down = 8;
/// The widest strip, as a multiple of a warp's width.
inline constexpr int max_rounds = 4;

// Costs for one group of result rows.
inline constexpr double source_row_cost = 95;
inline constexpr double source_column_cost = 58;
inline constexpr double group_cost = 150;  ///< The cost of starting a strip, and again of storing each round.
/// Sums that are kept between passes take registers, so fewer warps are resident.
inline constexpr double multi_pass_slowdown = 1.2;

/// The fewest sources of a group of columns or rows for which warps cooperate. With fewer, that gains too
/// little to be worth compiling another kernel.
inline constexpr int min_cooperative_sources = 32;
/// Bytes that a lane of a cooperative block loads at once. Its registers hold two such batches.
inline constexpr int cooperative_batch_bytes = 96;
inline constexpr double cooperative_row_cost = 54;
inline constexpr double cooperative_column_cost = 4;
inline constexpr int schedulers = 4;  ///< Warp schedulers in a multiprocessor.
/// With so few warps a multiprocessor cannot hide all latency. The waiting takes as long as this many more
/// warps would.
inline constexpr int cooperative_waiting_warps = 4;
inline constexpr double cooperative_slowdown = 1.1;
}  // namespace resize

}  // namespace pixweld::tuning
