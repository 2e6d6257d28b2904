// The SIMD inner loops, as a table of function pointers for each instruction set. All tables compute the same
// bits. The routines keep no state and check no bounds.
//
// They work on planes: arrays of one channel, aligned to their sample size. `count` must be a multiple of
// `granule`, so that no loop has a remainder. A float result may overwrite the plane that it is computed
// from.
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

/// The number of samples that routines process as a unit. It is the byte size of the widest vector, and so
/// the most lanes that any vector has. It is also the size of a cache line.
inline constexpr std::size_t granule = 64;

/// The number of rows that a stencil routine computes in one call, so that their windows can share loads.
inline constexpr int batch_rows = 4;

// The limits on a median's window.
inline constexpr std::size_t max_side = 31;
inline constexpr std::size_t max_cells = max_side * max_side;

/// The scratch layout of the bit-sliced median: one plane for each bit of a key, one that marks NaN, and one
/// that marks nodata. See sliced_median.inl.
struct BitPlanes {
    static constexpr std::size_t piece = 4 * granule;  ///< Samples of a row that are processed at a time.

    std::size_t row_keys;    ///< The keys that one row of the window takes in a bit plane.
    std::size_t plane_keys;  ///< The keys from one bit plane to the next.
    std::size_t size;        ///< The bytes of all planes.

    /// `step` means the same as Window::step.
    BitPlanes(int radius, std::size_t step, std::size_t key_size) {
        const std::size_t segment = piece * batch_rows / (8 * key_size);
        row_keys = segment + 2 * radius * std::min(step, segment);
        // An odd number of cache lines, so that the planes do not evict each other.
        plane_keys = (divide_up((2 * radius + 1) * row_keys * key_size, granule) | 1) * granule / key_size;
        size = (8 * key_size + 2) * plane_keys * key_size;
    }
};

/// One cell of a stencil's window.
struct Tap {
    int row;     ///< Counted from the top of the window.
    int offset;  ///< In samples, from the window's centre column.
    float weight = 0;
};

/// Horizontally adjacent input cells of a dense convolution. Several consecutive result rows use the same
/// cells, each with a different row of the kernel's weights.
struct TapRun {
    int row;  ///< The input row, counted from the top of the first result row's window.
    int offset;
    int length;
    /// The result rows from this one to `last_result` use the cells. None of their weights is zero.
    int first_result;
    int last_result;
    std::array<const float*, batch_rows> weights;
    bool ends_sum;  ///< Whether the partial sum is added to the total after this run, and restarted.
};

/// Divides a sum of bytes by a constant to give their mean: the upper 16 bits of (sum + bias) * multiplier,
/// shifted right.
struct Divisor {
    std::uint16_t bias;
    std::uint16_t multiplier;
    int shift;

    unsigned divide(unsigned sum) const { return (sum + bias) * multiplier >> (16 + shift); }
};

/// The batch of rows in main memory that will be needed next. A routine prefetches them in step with its own
/// work. They are only hints, so the addresses need not be valid.
struct Lookahead {
    std::uintptr_t first = 0;
    std::ptrdiff_t pitch = 0;
    std::size_t pixel_size = 0;  ///< Bytes to prefetch per sample processed, and so cache lines per granule.
    int planes = 1;              ///< If there are several, `pixel_size` counts the bytes of one plane.
    std::uintptr_t plane_step = 0;
};

/// The arguments of a stencil routine, for one channel of a batch of rows. The result never overlaps the
/// input.
struct Window {
    /// The input rows of `batch_rows` windows, even if `height` is less. Each row has margins for the
    /// horizontal radius.
    const std::byte* const* rows;
    std::array<std::byte*, batch_rows> results;
    int height;  ///< The number of result rows.
    std::size_t count;
    std::ptrdiff_t step;  ///< Samples from one column of the window to the next.
    std::span<const Tap> taps;
    std::span<const TapRun> runs;
    const float* constants;
    Divisor divisor;
    std::byte* scratch;              ///< RowPass::scratch_size bytes.
    std::array<Lookahead, 2> ahead;  ///< Prefetch hints for the input and the output.

    device::NodataPattern nodata;  ///< Whether the input has nodata, and of which kind.
    float nodata_value;            ///< The value of nodata samples, for the fixed 3x3 stencils.
    bool nodata_is_highest;  ///< Whether a rank filter's nodata has the highest key. Otherwise it has the key
                             ///< 0.
    bool has_nans;           ///< Whether a median's keys come from floats, so that the highest key means NaN.

    // A bilateral filter takes all its channels at once. The sizes are the bytes from one channel to the
    // next.
    int channels;
    std::size_t plane_size;
    std::size_t result_plane_size;
};

using ByteTable = std::array<std::uint8_t, 256>;

struct NodeRoutines;

struct Routines {
    /// `Split` de-interleaves pixels into planes and skips null planes. `Merge` interleaves them again.
    using Split = void(const std::byte* pixels, int channels, std::byte* const* planes, std::size_t count);
    using Merge = void(const std::byte* const* planes, int channels, std::byte* pixels, std::size_t count);
    using Decode = void(const std::byte* samples, float* result, std::size_t count);
    /// Converts floats to stored samples, after multiplying them by `gain`.
    using Encode = void(const float* values, float gain, std::byte* result, std::size_t count);
    /// Decodes, multiplies by `gain` and encodes in one pass.
    using Rescale = void(const std::byte* samples, float gain, std::byte* result, std::size_t count);
    using Translate = void(const std::byte* code_values, const ByteTable& table, std::byte* result,
                           std::size_t count);
    using Fill = void(float value, float* result, std::size_t count);
    using Tone = void(device::AlphaMode alpha_mode, const float* values, const float* alpha,
                      const float* constants, float* result, std::size_t count);
    /// One row of a matrix. `coverage` multiplies the offset, and null means 1.
    using Mix = void(const float* const* planes, int columns, const float* coverage, const float* constants,
                     float* result, std::size_t count);
    using Filter = void(const Window& window);
    using Blend = void(const float* const* planes, const float* constants, float* result, std::size_t count);
    /// Converts samples to the keys of a rank filter, or back, in place.
    using Rekey = void(std::byte* samples, std::size_t count);

    /// Replaces the key `from` by `to`. The keys between them shift by one to make room, which preserves
    /// their order.
    using MoveKey = void(std::byte* keys, std::size_t count, std::uint64_t from, std::uint64_t to);

    /// A reduction over a window whose cells may be combined in any order: a sum, a minimum or a maximum.
    struct Fold {
        Filter* down;  ///< Reduces a column with an odd number of taps.
        Filter* taps;  ///< Reduces any list of taps, on values of the type that `down` writes.
    };

    /// The rank filters. They work on keys: unsigned integers that sort in the same order as the samples.
    struct Ranks {
        Fold minimum;
        Fold maximum;
        Filter* median;
        std::array<Filter*, 3> square_median;  ///< Indexed by the radius minus 1.
        Rekey* flip_sign;                      ///< Converts signed integers to keys, and back.
        MoveKey* move_key;
        Filter* keep_nodata;  ///< Gives nodata where its first tap is nodata, and otherwise its second tap.
        /// Corrects the median of a small window to the median of its valid cells. The window's taps are
        /// followed by two more: its minimum and its median, both computed with nodata as the lowest key.
        Filter* skip_nodata;
    };

    std::string_view instruction_set;
    std::array<Split*, 4> split;  ///< Indexed by log2 of the sample size.
    std::array<Merge*, 4> merge;
    std::array<Decode*, 9> decode;  ///< Indexed by SampleType.
    std::array<Encode*, 9> encode;
    std::array<std::array<Rescale*, 3>, 2> rescale;  ///< From u8 or u16, to u8, u16 or f32.
    Translate* translate;
    Fill* fill;
    std::span<Tone* const> tones;  ///< In the order of device::ToneFunctions.
    Mix* mix;
    std::span<Blend* const> blends;  ///< In the order of device::BlendFunctions.

    Filter* line_across;
    Filter* line_down;
    Fold short_byte_sum;  ///< Sums u8 samples into u16.
    Filter* byte_mean;    ///< Like `short_byte_sum.taps`, but divides each sum to give a u8 mean.
    Fold byte_sum;        ///< Sums u8 samples into float32. `word_sum` does so for u16.
    Fold word_sum;
    Filter* dense;
    int dense_rows;  ///< The number of result rows that share each TapRun of `dense`.
    Filter* laplacian;
    Filter* sharpen;
    Filter* sobel;
    Filter* bilateral;
    std::array<Ranks, 4> ranks;  ///< Indexed by log2 of the sample size.
    /// The first gives NaN the highest key, and the second the lowest.
    std::array<Rekey*, 2> floats_to_keys;
    Rekey* keys_to_floats;
    const NodeRoutines* nodes;
};

/// The routines of every instruction set that this CPU supports, fastest first. Never empty.
std::vector<const Routines*> available_routines();

}  // namespace pixweld::cpu
