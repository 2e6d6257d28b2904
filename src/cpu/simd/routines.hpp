// The inner loops, compiled once for each instruction set.
//
// They work on planes: arrays of one channel, aligned to their sample size. `count` is a multiple of
// `granule`, so that no loop has a remainder. A float result may be the plane that it is computed from.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/numbers.hpp"
#include "pixweld/device/arithmetic/alpha_mode.hpp"

namespace pixweld::cpu {

/// The bytes of the widest vector, and so the most lanes that one has.
inline constexpr std::size_t granule = 64;

/// The rows that an area routine makes in one call, so that it can use what it has loaded more than once.
inline constexpr int batch_rows = 4;

// Of a median.
inline constexpr std::size_t max_side = 31;
inline constexpr std::size_t max_cells = max_side * max_side;

/// What a wide median makes of a piece of its rows: a plane for each bit, one for NaN and one for holes.
struct BitPlanes {
    static constexpr std::size_t piece = 4 * granule;  ///< In samples.

    std::size_t row_keys;
    std::size_t plane_keys;
    std::size_t size;

    /// `step` is as in Window.
    BitPlanes(int radius, std::size_t step, std::size_t key_size) {
        const std::size_t segment = piece * batch_rows / (8 * key_size);
        row_keys = segment + 2 * radius * std::min(step, segment);
        // An odd number of lines, so that the planes do not evict each other.
        plane_keys = (divide_up((2 * radius + 1) * row_keys * key_size, granule) | 1) * granule / key_size;
        size = (8 * key_size + 2) * plane_keys * key_size;
    }
};

/// A cell of a window.
struct Tap {
    int row;     ///< From the top of the window.
    int offset;  ///< In samples, from its centre.
    float weight = 0;
};

/// Neighbouring cells of a dense kernel, as some rows of the result see them, each one row below the last.
struct TapRun {
    int row;  ///< From the top of the uppermost window.
    int offset;
    int length;
    int first_user;  ///< The rows of the result from this one to `last_user` have weights, none of them zero.
    int last_user;
    std::array<const float*, batch_rows> weights;
    bool ends_sum;  ///< What has been summed so far is added to the total.
};

/// Takes a sum of bytes to their mean: the upper half of (sum + bias) * multiplier, shifted right.
struct Divisor {
    std::uint16_t bias;
    std::uint16_t multiplier;
    int shift;

    unsigned divide(unsigned sum) const { return (sum + bias) * multiplier >> (16 + shift); }
};

/// A batch of rows in main memory that will be needed next. Asked for in step with a routine's work, they
/// arrive during it. They are only hints, and need not exist.
struct Lookahead {
    std::uintptr_t first = 0;
    std::ptrdiff_t pitch = 0;
    std::size_t pixel_size = 0;  ///< Bytes for each sample of the work, and so cache lines for each granule.
    int planes = 1;              ///< If there are several, `pixel_size` is that in one.
    std::uintptr_t plane_step = 0;
};

/// The work of an area routine on one channel. The result never overlaps the input.
struct Window {
    /// Those of `batch_rows` windows, whatever `height` is, each with margins for the window's sides.
    const std::byte* const* rows;
    std::array<std::byte*, batch_rows> results;
    int height;  ///< How many of the results there are.
    std::size_t count;
    std::ptrdiff_t step;  ///< Samples from a column of the window to the next.
    std::span<const Tap> taps;
    std::span<const TapRun> runs;
    const float* constants;
    Divisor divisor;
    std::byte* scratch;              ///< As much as the routine's RowPass asks for.
    std::array<Lookahead, 2> ahead;  ///< Of the input and the output.

    device::Holes holes;  ///< Any but `none` says that the input has some.
    float hole;           ///< Their value in a stencil's input.
    bool holes_are_top;   ///< A rank filter's holes have the highest key, and otherwise the key 0.
    bool has_nans;        ///< The keys of a median stand for floats, so that the highest is NaN.

    // A bilateral filter takes all its channels at once. The sizes are bytes from a channel to the next.
    int channels;
    std::size_t plane_size;
    std::size_t result_plane_size;
};

using ByteTable = std::array<std::uint8_t, 256>;

struct LegRoutines;

struct Routines {
    /// Between interleaved pixels and planes. `split` may leave out the planes that are null.
    using Split = void(const std::byte* pixels, int channels, std::byte* const* planes, std::size_t count);
    using Merge = void(const std::byte* const* planes, int channels, std::byte* pixels, std::size_t count);
    using Decode = void(const std::byte* samples, float* result, std::size_t count);
    /// Multiplies by `gain` first.
    using Encode = void(const float* values, float gain, std::byte* result, std::size_t count);
    /// Decodes and encodes in one.
    using Rescale = void(const std::byte* samples, float gain, std::byte* result, std::size_t count);
    using Translate = void(const std::byte* codes, const ByteTable& table, std::byte* result,
                           std::size_t count);
    using Fill = void(float value, float* result, std::size_t count);
    using Tone = void(device::AlphaMode alpha_mode, const float* values, const float* alpha,
                      const float* constants, float* result, std::size_t count);
    /// `coverage` is null for 1.
    using Mix = void(const float* const* planes, int columns, const float* coverage, const float* constants,
                     float* result, std::size_t count);
    using Filter = void(const Window& window);
    using Blend = void(const float* const* planes, const float* constants, float* result, std::size_t count);
    using Rekey = void(std::byte* samples, std::size_t count);

    /// Gives the key `from` the place of `to` in the order. Those between move up or down by one.
    using MoveKey = void(std::byte* keys, std::size_t count, std::uint64_t from, std::uint64_t to);

    /// A function of a window whose cells may be taken in any order.
    struct Fold {
        Filter* down;  ///< For a column with an odd number of taps.
        Filter* taps;  ///< For any taps, on what `down` makes.
    };

    /// These rank keys: unsigned integers, in the order of the samples that they stand for.
    struct Ranks {
        Fold minimum;
        Fold maximum;
        Filter* median;
        std::array<Filter*, 3> square_median;  ///< From radius 1.
        Rekey* flip_sign;                      ///< Between keys and signed integers.
        MoveKey* move_key;
        Filter* keep_holes;  ///< Its second tap, unless its first is a hole.
        /// Makes a small window's median that of its valid cells. After the window's taps come those of its
        /// minimum and its median, which were found with the holes as its lowest cells.
        Filter* skip_holes;
    };

    std::string_view instruction_set;
    std::array<Split*, 4> split;  ///< By the logarithm of the sample size.
    std::array<Merge*, 4> merge;
    std::array<Decode*, 9> decode;  ///< By SampleType.
    std::array<Encode*, 9> encode;
    std::array<std::array<Rescale*, 3>, 2> rescale;  ///< From u8 and u16, to those and to float32.
    Translate* translate;
    Fill* fill;
    std::span<Tone* const> tones;  ///< As device::ToneFunctions.
    Mix* mix;
    std::span<Blend* const> blends;  ///< As device::BlendFunctions.

    Filter* line_across;
    Filter* line_down;
    Fold short_byte_sum;  ///< In u16.
    Filter* byte_mean;    ///< As its `taps`, and then divides into bytes.
    Fold byte_sum;        ///< In float32, like the next.
    Fold word_sum;
    Filter* dense;
    int dense_rows;  ///< Of the result, that share each of its runs.
    Filter* laplacian;
    Filter* sharpen;
    Filter* sobel;
    Filter* bilateral;
    std::array<Ranks, 4> ranks;            ///< By the logarithm of the sample size.
    std::array<Rekey*, 2> floats_to_keys;  ///< With the highest key for NaN, and with the lowest.
    Rekey* keys_to_floats;
    const LegRoutines* nodes;
};

/// Those that this CPU can run, best first.
std::vector<const Routines*> available_routines();

}  // namespace pixweld::cpu
