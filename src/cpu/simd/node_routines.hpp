// The inner loops of resizing, of packings and of YUV, compiled once for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "ir/resample.hpp"

namespace pixweld::cpu {

/// The floats of the widest vector. Sums and transpositions come in multiples of it.
inline constexpr std::size_t widest_lanes = 16;

/// Weighted sums of rows, or the part of them that falls on some sources. A sum whose first source is not
/// among these goes on from what `sums` holds.
struct RowSums {
    const Taps* taps;
    Interval results;
    Interval sources;
    const float* const* rows;  ///< One for each of the sources.
    std::size_t offset;        ///< Into each of the rows.
    std::size_t count;
    std::byte* sums;
    std::size_t pitch;  ///< In sums.
};

/// How 16 bytes of a plane and 16 bytes of one channel's samples become each other. An index of 128 gives 0.
struct Shuffle {
    using Indices = std::array<std::uint8_t, 16>;

    std::ptrdiff_t stored_step = 0;  ///< The bytes of the whole groups among the 16.
    std::size_t sample_step = 0;     ///< And those of their samples.
    int bits = 0;
    Indices gather = {};
    std::array<Indices, 2> scatter = {};  ///< Of each sample's low byte and its high one.

    // The powers of two that take a field to the top of its two bytes, and a sample to its place in them.
    std::array<std::uint16_t, 8> to_top = {};
    std::array<std::uint16_t, 8> to_place = {};
};

/// A row in main memory that will be needed soon. Asked for in step with a routine's work, it arrives during
/// it. It is only a hint, and need not exist.
struct RowAhead {
    std::uintptr_t first = 0;
    std::size_t pair_size = 0;  ///< The bytes of two pixels.
};

/// A row whose pixels share their chroma in pairs, on its way to RGB. `count` is a multiple of a granule.
struct FromYuv {
    const std::byte* luma;
    std::array<const float*, 2> chroma;  ///< With a neighbour beyond each end.
    float left;                          ///< The weight of the pair before in a pair's first pixel.
    float right;                         ///< That of the pair after in its second.
    std::array<float, 3> offsets;        ///< Added before the matrix.

    // The weights that such a matrix has. The others are zero.
    float luma_weight;
    float red_weight;
    std::array<float, 2> green_weights;
    float blue_weight;

    std::array<std::byte*, 3> results;  ///< Red, green and blue, or the pixels in the first.
    std::size_t count;
    std::array<RowAhead, 2> planes_ahead;
    RowAhead pixels_ahead;

    // Of pixels.
    bool blue_first;
    bool fill_first;
    std::uint8_t fill;  ///< The fourth channel.
};

/// A row on its way from RGB, whose chroma is wanted apart for the first and the second pixels of the pairs.
struct ToYuv {
    const std::byte* const* planes;
    const float* matrix;
    std::byte* luma;
    std::array<std::array<float*, 2>, 2> chroma;  ///< By channel, and then by pixel.
    std::size_t count;
    std::array<RowAhead, 2> planes_ahead;
    RowAhead pixels_ahead;
};

struct LegRoutines {
    /// What a routine for YUV writes. Those for bytes are null where they would gain nothing.
    enum Result { float_planes, byte_planes, byte_triples, byte_quadruples };

    using Sum = void(const RowSums& job);
    using Unpack = void(const Shuffle& shuffle, const std::byte* stored, std::byte* samples,
                        std::size_t steps);
    /// Takes the channels of one plane.
    using Pack = void(const Shuffle* shuffles, const std::byte* const* samples, int channels,
                      std::byte* stored, std::size_t steps);
    using ReadYuv = void(const FromYuv& row);
    using WriteYuv = void(const ToYuv& row);

    std::array<Sum*, 2> sum_rows;  ///< In float32 and in float64.
    void (*narrow)(const double* sums, float* result, std::size_t count);
    void (*transpose)(const float* source, std::size_t source_pitch, float* target, std::size_t target_pitch,
                      std::size_t rows, std::size_t columns);

    // By the logarithm of the sample size. Null where there are no vectors.
    std::array<Unpack*, 2> unpack;
    std::array<Pack*, 2> pack;

    std::array<std::array<ReadYuv*, 4>, 2> from_yuv;  ///< By the logarithm of the sample size, and Result.
    std::array<std::array<WriteYuv*, 2>, 2> to_yuv;   ///< From floats or from bytes, and by luma's Result.
};

}  // namespace pixweld::cpu
