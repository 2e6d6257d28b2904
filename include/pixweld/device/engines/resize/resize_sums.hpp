// The accumulators of a resize, which hold four rows of four results in a lane's registers, and the buffer in
// shared memory between the vertical and the horizontal sums.
#pragma once

#include "pixweld/device/engines/common/planes.hpp"
#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::device {

/// What is known at compile time about a resize's taps and samples.
template <bool Copies, bool Sparse, bool Finite, bool SignedZeros, int Picked = 0>
struct TapTraits {
    static constexpr bool copies = Copies;  ///< Each result has one tap, of weight 1.
    static constexpr bool sparse = Sparse;  ///< Few results share a source sample, so many weights are zero.
    /// All samples are finite, and there is no -0 to be copied. Otherwise taps of weight zero must be
    /// skipped, so that a NaN just outside a result's window does not reach it.
    static constexpr bool finite = Finite;
    static constexpr bool signed_zeros = SignedZeros;  ///< Later operations can distinguish -0 from +0.
    /// This many of the last channels are copied from the nearest source pixel instead of being summed.
    static constexpr int picked = Picked;

    /// The initial sum. Starting from -0, a single tap of weight 1 copies any sample exactly.
    static constexpr float start = Copies && !Finite ? -0.0F : 0.0F;

    template <class Weight>
    static PIXWELD_DEVICE bool skips(Weight weight) {
        return (Sparse || !Finite) && weight == 0;
    }

    /// Turns -0 into +0 after the horizontal sum, if that matters.
    static PIXWELD_DEVICE float finished(float sum) { return SignedZeros && !Copies ? add(sum, 0.0F) : sum; }
};

PIXWELD_DEVICE void add_tap(float& sum, float weight, float sample) {
    sum = multiply_add(weight, sample, sum);
}

/// Both factors have at most the precision of a float32. So the product is exact, and fusing it changes
/// nothing.
PIXWELD_DEVICE void add_tap(double& sum, double weight, double sample) {
#if defined(__CUDACC__)
    sum = __fma_rn(weight, sample, sum);
#else
    sum += weight * sample;
#endif
}

/// Data of one source row, with the weights that four results give it.
template <class Value>
struct WithWeights {
    Value value;
    Quad weights;
};

PIXWELD_DEVICE Quad load_weights(const Quad* place) {
    Word words[4];
    load_words<4>(reinterpret_cast<const Byte*>(place), words);
    return {{from_bits(words[0]), from_bits(words[1]), from_bits(words[2]), from_bits(words[3])}};
}

/// Accumulates four consecutive results along one axis, for each of four pixels along the other axis.
template <class Sum, int Channels, class Traits>
class Sums {
public:
    using Line = FloatRow<4, Channels>;

    PIXWELD_DEVICE Sums() {
        PIXWELD_UNROLL
        for (int n = 0; n < 4 * samples; ++n) values_[n / samples][n % samples] = Traits::start;
    }

    /// Adds one source line, which may have more channels than are summed. `SameWeights` says that the whole
    /// warp has the same weights. Otherwise a branch around zero weights costs more than it saves.
    template <bool SameWeights, int All>
    PIXWELD_DEVICE void add_source(const Quad& weights, const FloatRow<4, All>& source) {
        PIXWELD_UNROLL
        for (int result = 0; result < 4; ++result) {
            if ((SameWeights || !Traits::finite) && Traits::skips(weights.values[result])) continue;
            PIXWELD_UNROLL
            for (int n = 0; n < samples; ++n)
                add_tap(values_[result][n], weights.values[result], source.values[n / 4][n % 4]);
        }
    }

    /// The four results for one of the four pixels, as a line along the axis that was summed.
    PIXWELD_DEVICE Line transposed(int pixel) const {
        Line floats;
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n)
            floats.values[n / 4][n % 4] = float(values_[n % 4][n / 4 * 4 + pixel]);
        return floats;
    }

    /// `transposed` for the final, horizontal sums.
    PIXWELD_DEVICE Line finished(int pixel) const {
        Line floats = transposed(pixel);
        PIXWELD_UNROLL
        for (int n = 0; n < samples; ++n)
            floats.values[n / 4][n % 4] = Traits::finished(floats.values[n / 4][n % 4]);
        return floats;
    }

private:
    static constexpr int samples = 4 * Channels;  ///< The samples in one line.

    Sum values_[4][samples];
};

/// Lines of four pixels in a warp's shared memory. The pixels are swapped in pairs, which puts each sum in a
/// different register bank from its weight.
template <class Line>
struct ColumnSumBuffer {
    Quad* data;

    PIXWELD_DEVICE Line load(Word slot) const {
        Line line;
        PIXWELD_UNROLL
        for (int channel = 0; channel < Line::channels; ++channel) {
            const Quad quad = *locate(slot, channel);
            PIXWELD_UNROLL
            for (int n = 0; n < 4; ++n) line.values[channel][n] = quad.values[n ^ 1];
        }
        return line;
    }

    /// Stores `line` in slot 4 * `quad` + `n`.
    PIXWELD_DEVICE void store(Word quad, int n, const Line& line) const {
        PIXWELD_UNROLL
        for (int channel = 0; channel < Line::channels; ++channel) {
            const float* values = line.values[channel];
            locate(4 * quad, channel)[n] = {{values[1], values[0], values[3], values[2]}};
        }
    }

private:
    PIXWELD_DEVICE Quad* locate(Word slot, int channel) const {
        return data + (slot + slot / 8 * (quads_per_eight_columns(Line::channels) - 8)) + 8 * channel;
    }
};

}  // namespace pixweld::device
