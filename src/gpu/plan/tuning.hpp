// Every number that the planner and the launchers were tuned with, apart from those that the kernel library
// shares (pixweld/device/values/sliding_window.hpp) and those of the link (gpu/transfer/transfer_tuning.hpp).
//
// None of them changes a result, or decides whether work can run. They are fitted to an H100. What must fit
// a GPU comes from its GpuLimits, so on another the worst is a plan that is not the fastest.
//
// A cost is in the slots that a multiprocessor has for issuing instructions, each for one thread.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pixweld::tuning {

namespace plan {
/// Of a byte's way to or from memory.
inline constexpr double byte_cost = 12;
/// Arithmetic hides behind memory, or memory behind arithmetic, but not perfectly. A tile takes turns at
/// them.
inline constexpr double unhidden_share = 0.15;
inline constexpr double unhidden_share_of_tiles = 0.45;
/// A launch's start and end, for each sample of an image of some megapixels.
inline constexpr double launch_cost = 3;

// These keep the time to plan and to compile in bounds.
inline constexpr int max_filters = 6;
inline constexpr std::size_t max_operations = 32;
/// Shorter lines share one kernel.
inline constexpr unsigned smallest_line_capacity = 8;

/// With 1, 2 and more blocks on a multiprocessor.
inline constexpr std::array slowdowns = {1.3, 1.08, 1.0};
inline constexpr double enough_warps = 20;
}  // namespace plan

namespace stream {
// Limits on what is unrolled: they keep compilation under a second and the pixel in registers.
inline constexpr int max_channels = 16;
inline constexpr std::size_t max_operations = 32;
inline constexpr int max_instructions = 1500;
inline constexpr std::size_t max_source_run_bytes = 64;

inline constexpr int threads = 256;
inline constexpr int max_runs_per_thread = 4;
/// Read and written by each thread: enough in flight to hide the latency of memory.
inline constexpr std::size_t bytes_per_thread = 32;
}  // namespace stream

namespace march {
/// In the loop over rows. More would be slow to compile, and overflow the instruction cache.
inline constexpr double max_instructions = 2000;
/// With the copies of a lane's samples that nodata and `unsharp` carry along.
inline constexpr int max_values = 24;
/// Of an estimate. This leaves a multiprocessor eight warps, which still beat a tile.
inline constexpr int max_registers = 200;
/// A loop of no more is unrolled once, which spares moves between registers.
inline constexpr double max_unrolled_instructions = 500;
inline constexpr int likely_warps = 16;  ///< On a multiprocessor.
inline constexpr double row_cost = 30;
inline constexpr double shuffle_cost = 2;
/// The start of a strip, and the pipe that shuffles and compares at half rate.
inline constexpr double stalling = 1.4;
/// Of a byte in a run that is longer than values::good_target_run_bytes.
inline constexpr double scattered_byte_cost = 8;
}  // namespace march

namespace separable {
inline constexpr std::array threads = {256, 160, 128};
/// Five warps suit only the narrow loads of interleaved bytes.
inline constexpr int threads_for_bytes = 160;
/// Sums that a thread makes at once along a row, or a few more.
inline constexpr int run_samples = 32;
/// Registers hold no more of the largest, which then leave each other less to do at their barriers.
inline constexpr double slowing_of_two_blocks = 1.06;

// What registers can hold, and what compiles quickly.
inline constexpr int max_filtered = 4;
inline constexpr int max_load_bytes = 16;
inline constexpr int max_run_sums = 64;
inline constexpr int max_run_values = 128;
inline constexpr double max_instructions_before = 64;
inline constexpr double max_instructions_after = 1600;

inline constexpr double thread_cost = 200;
inline constexpr double load_cost = 4;
inline constexpr double tap_cost = 1.2;
inline constexpr double extreme_cost = 8;
inline constexpr double cached_byte_cost = 4;
inline constexpr double stored_byte_cost = 2;
}  // namespace separable

namespace tile {
inline constexpr int max_planes = 8;
/// Of a single band, which nodata makes three times as many channels of.
inline constexpr int max_planes_of_one_band = 12;
inline constexpr std::size_t max_pixel_bytes = 64;
inline constexpr double max_pointwise_instructions = 350;

inline constexpr int max_width = 512;
inline constexpr std::array heights = {8, 16, 24, 32, 48, 64, 96, 128, 256};
/// Of a dense kernel that goes through in pieces.
inline constexpr int piece_rows = 32;
/// Of a dense kernel's tile, where the usual ones would be too few for the GPU.
inline constexpr int fine_samples = 2048;
inline constexpr int fewest_tiles_to_refine = 16;
inline constexpr int tiles_ahead = 3;

inline constexpr double thread_cost = 120;
inline constexpr double item_cost = 24;
/// Of a cell's way into shared memory and out again.
inline constexpr double cell_cost = 4;
/// Of a sample that moves on its own, and of a sector of memory that is only partly used.
inline constexpr double single_cost = 8;
inline constexpr double sector_cost = 40;
/// Of a sample. Any work beyond this is in long loops, which few warps keep nearly as busy as many.
inline constexpr double waiting_cost = 200;
inline constexpr double looping_share = 0.15;

inline constexpr double comparison_cost = 1.6;
/// Of a square median of more than 8 bits. Its network is sooner than a search, but takes seconds to compile.
inline constexpr int max_sorted_radius = 4;
inline constexpr double widely_sorted_cost = 900;
// Of a median that is found bit by bit: for each bit of a word of its window, and of a cell's turning.
inline constexpr double counted_word_cost = 10;
inline constexpr double turned_cell_cost = 20;
}  // namespace tile

namespace direct {
inline constexpr double sample_cost = 60;
/// For each sample that it reads: the border, the address and the load.
inline constexpr double read_cost = 16;
}  // namespace direct

namespace frame {
inline constexpr int max_planes = 4;
/// They are always among a launch's parameters.
inline constexpr std::size_t max_constants = 600;
inline constexpr double row_cost = 16;
inline constexpr double plane_cost = 8;
inline constexpr double gathered_sample_cost = 40;
}  // namespace frame

namespace resize {
/// That a warp sums at once. An image with more goes through in groups.
inline constexpr int max_channels = 8;
inline constexpr int group_channels = 4;
inline constexpr double max_unrolled_after = 250;
/// A resize's own sums leave this many to the filters before it, less 16 for each channel.
inline constexpr int max_registers = 184;
/// Rows that a lane has asked for, where what comes before the sums has no more instructions than this.
inline constexpr int depth = 4;
inline constexpr double max_unrolled_before = 200;

/// How often a row of the source is read, since the groups of rows of a result share their sources.
inline constexpr double rereading = 2.5;
inline constexpr double sample_cost = 14;

/// Fewer leave a multiprocessor waiting.
inline constexpr int busy_warps = 12;
/// As many as a multiprocessor holds.
inline constexpr int resident_warps = 16;
inline constexpr std::int64_t max_groups_down = 8;
inline constexpr int max_rounds = 4;

// For a group of rows.
inline constexpr double source_row_cost = 95;
inline constexpr double source_column_cost = 58;
inline constexpr double group_cost = 150;  ///< To start a strip, and again to store a round.
/// Sums that stay alive between passes take registers, and so warps.
inline constexpr double slowing_of_passes = 1.2;

/// Of a group of columns or rows. With fewer a team gains little, and is not worth a kernel of its own.
inline constexpr int least_team_sources = 32;
/// That a lane loads at once. Its registers hold two such batches.
inline constexpr int team_batch_bytes = 96;
inline constexpr double team_row_cost = 54;
inline constexpr double team_column_cost = 4;
inline constexpr int schedulers = 4;
/// The waits that a multiprocessor's few warps cannot hide take as long as so many more would.
inline constexpr int team_waiting_warps = 4;
inline constexpr double slowing_of_teams = 1.1;
}  // namespace resize

}  // namespace pixweld::tuning
