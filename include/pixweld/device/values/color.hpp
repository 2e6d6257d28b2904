// The matrices, transfer curves and chroma filters of the colour standards, computed on the host in float64.
// Pipelines and the kernel library both take them from here.
#pragma once

#include <algorithm>
#include <array>

#include "pixweld/device/packings/packing.hpp"
#include "pixweld/format.hpp"

namespace pixweld::values {

using Triple = std::array<double, 3>;

enum class GrayWeights { bt601, bt709, mean };

constexpr Triple weights_of(GrayWeights weights) {
    return weights == GrayWeights::bt601   ? Triple{0.299, 0.587, 0.114}
           : weights == GrayWeights::bt709 ? Triple{0.2126, 0.7152, 0.0722}
                                           : Triple{1.0 / 3, 1.0 / 3, 1.0 / 3};
}

/// A transfer curve with a linear toe: slope * x up to `linear_end`, then (1 + offset) * x^exponent - offset.
struct ToeCurve {
    double linear_end;
    double encoded_end;  ///< The encoded value at which the toe ends.
    double slope;
    double offset;
    double exponent;

    // The constants of ToeEncodeShape and ToeDecodeShape.
    constexpr std::array<double, 4> encoding() const { return {linear_end, slope, offset, exponent}; }
    constexpr std::array<double, 4> decoding() const {
        return {encoded_end, 1 / slope, 1 / (1 + offset), 1 / exponent};
    }
};

inline constexpr ToeCurve srgb_curve = {0.0031308, 0.04045, 12.92, 0.055, 1 / 2.4};  // IEC 61966-2-1
inline constexpr ToeCurve bt709_curve = {0.018, 0.081, 4.5, 0.099, 0.45};            // ITU-R BT.709

/// An affine transform of three channels.
struct ColorTransform {
    std::array<Triple, 3> rows;
    Triple offsets;
};

/// Maps the standards' Y (0 to 1) and U and V (-1/2 to 1/2) to samples: sample = value * span + zero.
/// Channels are in the order U, V, Y.
struct YuvCoding {
    Triple spans;
    Triple zeros;
    Triple luma_weights;  ///< The weights of red, green and blue in Y.

    /// `unit` is the size of one code value, in the units of the samples.
    constexpr YuvCoding(const Yuv& yuv, int bits, double unit) {
        const double step = unit * (1 << (bits - 8));
        const double full = unit * ((1 << bits) - 1);
        const bool limited = yuv.range == YuvRange::limited;
        spans = limited ? Triple{224 * step, 224 * step, 219 * step} : Triple{full, full, full};
        zeros = {128 * step, 128 * step, limited ? 16 * step : 0};
        const auto [red, blue] = yuv.matrix == YuvMatrix::bt601   ? std::array{0.299, 0.114}
                                 : yuv.matrix == YuvMatrix::bt709 ? std::array{0.2126, 0.0722}
                                                                  : std::array{0.2627, 0.0593};
        luma_weights = {red, 1 - red - blue, blue};
    }

    /// The transform from RGB, with its white at `white`, to YUV samples.
    constexpr ColorTransform from_rgb(double white) const {
        const auto [red, green, blue] = luma_weights;
        ColorTransform color_transform = {
            {{{-red, -green, 1 - blue}, {1 - red, -green, -blue}, {red, green, blue}}}, zeros};
        const Triple divisors = {2 * (1 - blue), 2 * (1 - red), 1.0};
        for (std::size_t row = 0; row < 3; ++row) {
            for (double& weight : color_transform.rows[row]) weight *= spans[row] / divisors[row] / white;
        }
        return color_transform;
    }

    /// The inverse of `from_rgb`. The caller must subtract `zeros` from the samples first.
    constexpr ColorTransform to_rgb(double white) const {
        const auto [red, green, blue] = luma_weights;
        const double u = 2 * (1 - blue) * white / spans[0];
        const double v = 2 * (1 - red) * white / spans[1];
        const double y = white / spans[device::luma];
        return {{{{0, v, y}, {-u * blue / green, -v * red / green, y}, {u, 0, y}}}, {}};
    }
};

/// Reorders U, V, Y into Y, U, V, the order that steps use.
template <class Values>
constexpr void put_luma_first(Values& values) {
    std::rotate(values.begin(), values.begin() + device::luma, values.end());
}

// The transforms of the steps `to_yuv` and `to_rgb`. They use the ranges of 8-bit YUV, with white at 1.
constexpr ColorTransform to_yuv(const Yuv& yuv) {
    ColorTransform color_transform = YuvCoding(yuv, 8, 1.0 / 255).from_rgb(1);
    put_luma_first(color_transform.rows);
    put_luma_first(color_transform.offsets);
    return color_transform;
}

constexpr ColorTransform to_rgb(const Yuv& yuv) {
    const YuvCoding coding(yuv, 8, 1.0 / 255);
    ColorTransform color_transform = coding.to_rgb(1);
    for (std::size_t n = 0; n < 3; ++n) {
        Triple& row = color_transform.rows[n];
        color_transform.offsets[n] =
            -(row[0] * coding.zeros[0] + row[1] * coding.zeros[1] + row[2] * coding.zeros[2]);
        put_luma_first(row);
    }
    return color_transform;
}

/// The filters that upsample and downsample chroma. Reading a frame only repeats each chroma sample, and
/// writing only keeps the first of two, so the real filtering is done at full resolution. On repeated
/// samples, `pair` interpolates co-sited chroma and `tent` interpolates centred chroma.
enum class ChromaTaps {
    none,
    pair,  ///< (1, 1) / 2, on the pixel and the next one.
    tent,  ///< (1, 2, 1) / 4.
    wide,  ///< (1, 3, 3, 1) / 8, from the previous pixel on.
};

/// Whether a chroma sample lies on the first of the pixels that share it, rather than between them. `down`
/// selects the vertical axis.
constexpr bool is_cosited(const Yuv& yuv, bool down) {
    return yuv.siting == ChromaSiting::top_left || (!down && yuv.siting == ChromaSiting::left);
}

/// The filter after reading, for an axis along which `sharing` pixels share one chroma sample.
constexpr ChromaTaps reading_taps(const Yuv& yuv, int sharing, bool down) {
    if (sharing == 1 || yuv.chroma == ChromaFilter::nearest) return ChromaTaps::none;
    return is_cosited(yuv, down) ? ChromaTaps::pair : ChromaTaps::tent;
}

/// The filter before writing. The parameters are those of `reading_taps`.
constexpr ChromaTaps writing_taps(const Yuv& yuv, int sharing, bool down) {
    if (sharing == 1) return ChromaTaps::none;
    if (yuv.chroma == ChromaFilter::nearest) return ChromaTaps::pair;
    return is_cosited(yuv, down) ? ChromaTaps::tent : ChromaTaps::wide;
}

/// Whether two YUV formats have their chroma samples at the same positions in the picture. `From` and `To`
/// may be any types with `bits`, `across` and `down`.
template <class From, class To>
constexpr bool has_same_chroma_grid(const From& from, const Yuv& from_yuv, const To& to, const Yuv& to_yuv) {
    const auto sited_alike = [&](int sharing, bool down) {
        return sharing == 1 || is_cosited(from_yuv, down) == is_cosited(to_yuv, down);
    };
    return from.across == to.across && from.down == to.down && sited_alike(from.across, /*down=*/false) &&
           sited_alike(from.down, /*down=*/true);
}

/// Whether two YUV formats hold the same samples, and differ only in how memory is laid out.
template <class From, class To>
constexpr bool has_same_samples(const From& from, const Yuv& from_yuv, const To& to, const Yuv& to_yuv) {
    return from.bits == to.bits && from_yuv.matrix == to_yuv.matrix && from_yuv.range == to_yuv.range &&
           has_same_chroma_grid(from, from_yuv, to, to_yuv);
}

}  // namespace pixweld::values
