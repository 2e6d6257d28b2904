// The pointwise conversions between a format's stored samples and the samples that steps see: channel order,
// YUV, alpha and white. Formats are types, so these constants are computed at compile time.
#pragma once

#include "pixweld/device/filters/sums.hpp"
#include "pixweld/device/library/recipe.hpp"

namespace pixweld::kernels::detail {

using values::ChromaTaps;

/// `at(channel)` is the position at which a format stores a channel. Channels are numbered red, green, blue,
/// any others, and alpha.
template <class Format>
struct StoredOrder {
    static constexpr int at(int channel) {
        const int color = channel >= 3 || Format::order == ChannelOrder::rgb ? channel
                          : Format::order == ChannelOrder::bgr               ? 2 - channel
                                                                             : (channel + 2) % 3;
        const bool alpha_is_first = Format::alpha != Alpha::none && Format::alpha_place == AlphaPlace::first;
        return (color + alpha_is_first) % Format::channels;
    }

    /// `at(place)` is the channel that is stored at a position.
    struct Inverse {
        static constexpr int at(int place) {
            int channel = 0;
            while (StoredOrder::at(channel) != place) ++channel;
            return channel;
        }
    };
};

/// The filter type that has the weights of `Taps`, along the vertical axis if `Down`.
template <ChromaTaps Taps, bool Down>
using ChromaFilterOf = Either<
    Taps == ChromaTaps::pair, device::Eighths<Down, 0, 4, 4>,
    Either<Taps == ChromaTaps::tent, device::Eighths<Down, 2, 4, 2>, device::Eighths<Down, 0, 1, 3, 3, 1>>>;

/// The conversion on ingest: the vertical chroma filter, the horizontal one, and then the pointwise `recipe`.
template <class Format>
struct Reading {
    static constexpr ChromaTaps down =
        values::reading_taps(Format::yuv, Format::Storage::down, /*down=*/true);
    static constexpr ChromaTaps across =
        values::reading_taps(Format::yuv, Format::Storage::across, /*down=*/false);

    static constexpr auto make() {
        const Recipe<SampleTraitsOf<Format>> stored;
        if constexpr (Format::is_yuv) {
            const values::YuvCoding coding(Format::yuv, Format::bits, 1);
            const values::ColorTransform color_transform = coding.to_rgb(Format::white);
            const auto centred = tone_in_code_values<device::Affine, 3, AlphaMode::none, 3>(
                stored, {1, float(-coding.zeros[0]), 1, float(-coding.zeros[1]), 1, float(-coding.zeros[2])});
            return mix_in_units<3, 3>(centred, color_transform.rows, color_transform.offsets, 1);
        } else {
            return select<Format::alpha, Format::channels, StoredOrder<Format>>(stored);
        }
    }

    static constexpr auto recipe = make();
    using Sequence = typename decltype(make())::Sequence;
};

/// The conversion on exgest, from samples with the SampleTraits `Given`: the pointwise `recipe`, the
/// horizontal chroma filter, and then the vertical one.
template <class Format, class Given>
class Writing {
    static constexpr int colors = colors_of<Format>;
    static constexpr bool has_alpha = Given::alpha != Alpha::none, wants_alpha = Format::alpha != Alpha::none;
    /// If the two differ only in whether the last channel is alpha, the channels are written as they are.
    static constexpr bool as_they_are = Format::channels == Given::channels && has_alpha != wants_alpha;
    static constexpr bool colors_match =
        as_they_are || colors == Given::colors || (Given::colors == 1 && colors == 3);
    static_assert(colors_match,
                  "pixweld: the target has another number of colour channels than the result: end the steps "
                  "with Gray or Channels");

    /// The source of each target channel. Grey is repeated, and a missing alpha (-1) becomes opaque.
    struct Picks {
        static constexpr int at(int channel) {
            if (as_they_are) return channel;
            if (channel < colors) return colors == Given::colors ? channel : 0;
            return has_alpha ? Given::channels - 1 : -1;
        }
    };

    /// Selects the target's channels, and converts between straight and premultiplied alpha.
    static constexpr auto convert_alpha() {
        constexpr Alpha alpha = has_alpha && wants_alpha ? Given::alpha : Format::alpha;
        const auto image = select<alpha, Format::channels, Picks>(Recipe<Given>());
        constexpr float white = Given::white;
        if constexpr (alpha == Format::alpha) {
            return image;
        } else if constexpr (Format::alpha == Alpha::premultiplied) {
            return tone_in_code_values<device::Divide, colors, AlphaMode::premultiply>(image,
                                                                                       {white, 1 / white});
        } else {
            return tone_in_code_values<device::Scale, colors, AlphaMode::unpremultiply>(image, {white});
        }
    }

    /// `convert_alpha`, and then the conversion to the target's white or to YUV.
    static constexpr auto convert_white() {
        constexpr double from = Given::white, to = Format::white;
        if constexpr (Format::is_yuv) {
            const values::ColorTransform color_transform =
                values::YuvCoding(Format::yuv, Format::bits, 1).from_rgb(from);
            return mix_in_units<3, 3>(convert_alpha(), color_transform.rows, color_transform.offsets, 1);
        } else if constexpr (from == to) {
            return convert_alpha();
        } else if constexpr (values::divides_exactly(from, to)) {
            return tone_in_code_values<device::Divide, Format::channels>(
                convert_alpha(), {float(from / to), 1 / float(from / to)});
        } else {
            return tone_in_code_values<device::Scale, Format::channels>(convert_alpha(),
                                                                        {values::gain_between(from, to)});
        }
    }

    /// `convert_white`, and then the clamp that a format with unused high bits needs.
    static constexpr auto convert() {
        if constexpr (Format::clips_to_white) {
            return tone_in_code_values<device::Clamp, Format::channels>(convert_white(),
                                                                        {0, float(Format::white)});
        } else {
            return convert_white();
        }
    }

    static_assert(
        !colors_match || !is_wide<Format> || decltype(convert())::Result::rounded == 0,
        "pixweld: float32 keeps 24 bits of U32, I32 and F64, so this would damage a channel that no "
        "step computes: copy it with a pipeline");

public:
    static constexpr ChromaTaps across =
        values::writing_taps(Format::yuv, Format::Storage::across, /*down=*/false);
    static constexpr ChromaTaps down =
        values::writing_taps(Format::yuv, Format::Storage::down, /*down=*/true);

    /// The part of `recipe` before the channels are put in their stored order.
    static constexpr auto conversion = convert();
    static constexpr auto recipe =
        select<Alpha::none, Format::channels, typename StoredOrder<Format>::Inverse>(conversion);
    using Conversion = typename decltype(conversion)::Sequence;
    using Sequence = typename decltype(recipe)::Sequence;
};

/// The halo that the chroma filter of a target in `Format` needs on each side, along one axis.
template <class Format, bool Down>
inline constexpr int chroma_halo =
    (Down ? Format::Storage::down : Format::Storage::across) > 1 && Format::yuv.chroma
                                                                        != ChromaFilter::nearest;

}  // namespace pixweld::kernels::detail
