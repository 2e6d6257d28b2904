// The SIMD inner loops for resizing, packed formats and YUV, as a table of function pointers for each
// instruction set. Routines::nodes points to it. The routines keep no state and check no bounds.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/resample.hpp"

namespace pixweld::cpu {

/// The number of floats in the widest vector. The sizes of sums and transpositions must be multiples of it.
inline constexpr std::size_t widest_lanes = 16;

/// The arguments for weighted sums of rows, one sum for each of `results`. Only the taps on `sources` are
/// added. A sum whose first tap lies before `sources` continues from the value in `sums`.
struct RowSums {
    const Taps* taps;
    Interval results;
    Interval sources;
    const float* const* rows;  ///< One row for each of `sources`.
    std::size_t offset;        ///< The first float to read in each row.
    std::size_t count;
    std::byte* sums;
    std::size_t pitch;  ///< The distance between rows of `sums`, in elements.
};

/// The byte shuffles between 16 bytes of a packed plane and 16 bytes of one channel's samples. An index of
/// 128 gives a zero byte.
struct Shuffle {
    using Indices = std::array<std::uint8_t, 16>;

    std::ptrdiff_t stored_step = 0;  ///< Packed bytes per step: the whole pixel groups that fit in 16.
    std::size_t sample_step = 0;     ///< Bytes of samples per step.
    int bits = 0;
    Indices gather = {};
    std::array<Indices, 2> scatter = {};  ///< For each sample's low byte, and for its high byte.

    // Left shifts, as multipliers. `to_top` moves a field to the top of its two bytes for unpacking, and
    // `to_place` moves a sample to its field's position for packing.
    std::array<std::uint16_t, 8> to_top = {};
    std::array<std::uint16_t, 8> to_place = {};
};

/// A row in main memory that will be needed soon. A routine prefetches it in step with its own work. It is
/// only a hint, so the address need not be valid.
struct RowAhead {
    std::uintptr_t first = 0;
    std::size_t pair_size = 0;  ///< The bytes of two pixels.
};

/// The arguments for converting one row from YUV to RGB, where pairs of pixels share their chroma. `count` is
/// a multiple of `granule`.
struct FromYuv {
    const std::byte* luma;
    std::array<const float*, 2> chroma;  ///< Each has one more sample beyond either end.
    float left;                    ///< The previous pair's weight in the chroma of a pair's first pixel.
    float right;                   ///< The next pair's weight in the chroma of a pair's second pixel.
    std::array<float, 3> offsets;  ///< Added to U, V and Y before the matrix.

    // The non-zero weights of a YUV-to-RGB matrix.
    float luma_weight;
    float red_weight;
    std::array<float, 2> green_weights;
    float blue_weight;

    /// The red, green and blue planes. Interleaved pixels use only the first.
    std::array<std::byte*, 3> results;
    std::size_t count;
    std::array<RowAhead, 2> planes_ahead;
    RowAhead pixels_ahead;

    // The channel order of interleaved results.
    bool blue_first;
    bool fill_first;
    std::uint8_t fill;  ///< The value of the fourth channel.
};

/// The arguments for converting one row from RGB to YUV. The chroma of even and odd pixels goes to separate
/// planes, ready for subsampling.
struct ToYuv {
    const std::byte* const* planes;
    const float* matrix;
    std::byte* luma;
    std::array<std::array<float*, 2>, 2> chroma;  ///< Indexed by channel, then by even or odd pixel.
    std::size_t count;
    std::array<RowAhead, 2> planes_ahead;
    RowAhead pixels_ahead;
};

struct NodeRoutines {
    /// The output layout of a YUV routine. The routines for bytes are null where they would be no faster.
    enum Result { float_planes, byte_planes, byte_triples, byte_quadruples };

    using Sum = void(const RowSums& job);
    using Unpack = void(const Shuffle& shuffle, const std::byte* stored, std::byte* samples,
                        std::size_t steps);
    /// Packs all the channels that share one plane.
    using Pack = void(const Shuffle* shuffles, const std::byte* const* samples, int channels,
                      std::byte* stored, std::size_t steps);
    using ReadYuv = void(const FromYuv& row);
    using WriteYuv = void(const ToYuv& row);

    std::array<Sum*, 2> sum_rows;  ///< With float32 sums, and with float64 sums.
    /// Rounds float64 sums to float32, and turns -0 into +0.
    void (*round_sums)(const double* sums, float* result, std::size_t count);
    void (*transpose)(const float* source, std::size_t source_pitch, float* target, std::size_t target_pitch,
                      std::size_t rows, std::size_t columns);

    // Indexed by log2 of the sample size. Null if the instruction set has no vectors.
    std::array<Unpack*, 2> unpack;
    std::array<Pack*, 2> pack;

    std::array<std::array<ReadYuv*, 4>, 2> from_yuv;  ///< Indexed by log2 of the sample size, then by Result.
    /// Indexed by input (0 for floats, 1 for bytes), then by the Result for luma.
    std::array<std::array<WriteYuv*, 2>, 2> to_yuv;
};

}  // namespace pixweld::cpu
