// Recipe, and the functions with which a step's `lower` turns it into primitives. They are the compile-time
// counterpart of a pipeline's builder, and must lower each step in the same way to give the same bytes.
//
// A recipe's type lists the primitives so far, and says what the samples mean after them. Its value holds
// their constants, in the layout that the engines expect. Each function here returns a longer recipe.
#pragma once

#include <span>
#include <utility>

#include "pixweld/device/filters/stage.hpp"
#include "pixweld/device/library/device_resources.hpp"
#include "pixweld/device/library/formats.hpp"
#include "pixweld/device/library/geometry.hpp"
#include "pixweld/device/ops/matrix.hpp"
#include "pixweld/device/ops/select.hpp"
#include "pixweld/device/ops/tone.hpp"
#include "pixweld/device/values/color.hpp"
#include "pixweld/device/values/numbers.hpp"

namespace pixweld::kernels::detail {

using device::AlphaMode;

/// A mask of the lowest `count` bits.
constexpr Address low_bits(int count) { return count >= 64 ? ~Address{0} : (Address{1} << count) - 1; }

/// What an image's samples mean. Red is always first and alpha last. `Rounded` has a bit for each channel
/// that holds a U32, I32 or F64 sample which ingest rounded to float32 and no step has changed since.
template <int Channels, Alpha Kind, Offset White, Address Rounded = 0>
struct SampleTraits {
    static constexpr int channels = Channels, colors = Channels - (Kind == Alpha::none ? 0 : 1);
    static constexpr Alpha alpha = Kind;
    static constexpr Offset white = White;
    static constexpr Address rounded = Rounded;

    /// The traits after arithmetic on the first `Count` channels.
    template <int Count>
    using Computed = SampleTraits<Channels, Kind, White, Rounded & ~low_bits(Count)>;
};

/// The traits of the samples that ingest makes of a format.
template <class Format>
using SampleTraitsOf = SampleTraits<Format::channels, Format::alpha, Format::white,
                                    is_wide<Format> ? low_bits(Format::channels) : 0>;

/// An operation or a filter that runs the user's code.
template <class Type>
concept CallsFunctor = requires {
    typename Type::Functor;
};

/// A pointwise primitive whose result has `Channels` channels.
template <class OperationType, int Channels>
struct PointOperation {
    using Operation = OperationType;
    static constexpr PrimitiveInfo info = {.kind = Kind::pointwise,
                                           .channels = Channels,
                                           .constants = Operation::constant_count,
                                           .custom = CallsFunctor<Operation>};
};

/// A neighbourhood filter on the first `Count` of `Channels` channels.
template <class FilterType, int Count, Border Edge, int Channels>
struct Stencil {
    using Filter = FilterType;
    using Stage = device::Stage<Filter, Count, Edge>;
    static constexpr PrimitiveInfo info = {
        .kind = Kind::stencil,
        .channels = Channels,
        .constants = device::fill_count + Filter::constant_count,
        .custom = CallsFunctor<Filter>,
        .halo_x = Filter::radius_x,
        .halo_y = Filter::radius_y,
        .row_multiple = Filter::line || Filter::dense || Count < Channels ? device::row_group : stacked_rows,
        .wraps = Edge == Border::wrap};
};

/// An image as the `Primitives` so far compute it. Parameters called `image` in the steps are recipes.
template <class SampleTraitsType, class... Primitives>
struct Recipe {
    using Result = SampleTraitsType;
    using Sequence = List<Primitives...>;
    static constexpr std::array<PrimitiveInfo, sizeof...(Primitives)> primitives = {Primitives::info...};
    static constexpr int primitive_count = sizeof...(Primitives);
    static constexpr int constant_count = constants_before(primitives, primitive_count);

    float constants[constant_count + 1] = {};  ///< One spare, as an array cannot be empty.
    Extent size = {};                          ///< The image's size after the primitives.
    DeviceResources* resources = nullptr;      ///< Takes ownership of the tables that steps upload.
};

/// The Chain of a list of pointwise primitives.
template <class... Primitives>
device::Chain<typename Primitives::Operation...> chain_of(List<Primitives...>);
template <class Sequence>
using ChainOf = decltype(chain_of(Sequence()));

/// Returns `image` with its SampleTraits changed to `After`, and no primitive added.
template <class After, class Before, class... Primitives>
constexpr Recipe<After, Primitives...> relabel(const Recipe<Before, Primitives...>& image) {
    Recipe<After, Primitives...> result = {.size = image.size, .resources = image.resources};
    std::copy_n(image.constants, image.constant_count, result.constants);
    return result;
}

/// Returns `image` followed by `Primitive`, whose result has the SampleTraits `After`.
template <class Primitive, class After, class Before, class... Primitives>
constexpr auto append(const Recipe<Before, Primitives...>& image, std::span<const float> constants) {
    Recipe<After, Primitives..., Primitive> result = {.size = image.size, .resources = image.resources};
    std::copy_n(image.constants, image.constant_count, result.constants);
    std::copy(constants.begin(), constants.end(),
              result.constants + constants_before(result.primitives, image.primitive_count));
    return result;
}

/// Applies the tone `Function` to the first `Count` channels. The constants are in code values.
template <class Function, int Count, AlphaMode Alpha = AlphaMode::none, int Sets = 1, class Image>
constexpr auto tone_in_code_values(const Image& image,
                                   const std::array<float, Sets * Function::constant_count>& constants) {
    using Before = typename Image::Result;
    return append<PointOperation<device::Tone<Function, Count, Sets, Alpha>, Before::channels>,
                  typename Before::template Computed<Count>>(image, constants);
}

/// Selects the given channels. The result has alpha of `Kind` in its last channel. A negative pick gives
/// white.
template <Alpha Kind, int... Picks, class Image>
constexpr auto select(const Image& image, std::integer_sequence<int, Picks...> /*picks*/) {
    using Before = typename Image::Result;
    constexpr int channels = sizeof...(Picks);
    // Each channel takes its bit of `rounded` along. `& 63` keeps the unused shift by a negative pick valid.
    constexpr Address rounded = [] {
        Address bits = 0;
        int place = 0;
        ((bits |= (Picks < 0 ? 0 : Before::rounded >> (Picks & 63) & 1) << place++), ...);
        return bits;
    }();
    using After = SampleTraits<channels, Kind, Before::white, rounded>;
    if constexpr (is_same<std::integer_sequence<int, Picks...>,
                          std::make_integer_sequence<int, Before::channels>>) {
        return relabel<After>(image);
    } else {
        return append<PointOperation<device::Select<Picks...>, channels>, After>(
            image, std::array{float(Before::white)});
    }
}

/// Selects the `Count` channels `Pick::at(0)`, `Pick::at(1)` and so on.
template <Alpha Kind, int Count, class Pick, class Image>
constexpr auto select(const Image& image) {
    return [&]<int... N>(std::integer_sequence<int, N...>) {
        return select<Kind>(image, std::integer_sequence<int, Pick::at(N)...>());
    }
    (std::make_integer_sequence<int, Count>());
}

/// Applies a matrix that replaces the first `Columns` channels by `Rows` channels. Offsets are multiplied by
/// `unit`.
template <int Rows, int Columns, class Image, class Weights, class Offsets>
constexpr auto mix_in_units(const Image& image, const Weights& weights, const Offsets& offsets, double unit) {
    using Before = typename Image::Result;
    std::array<float, Rows*(Columns + 1)> constants = {};
    for (int row = 0; row < Rows; ++row) {
        for (int column = 0; column < Columns; ++column)
            constants[row * (Columns + 1) + column] = values::narrow(weights[row][column]);
        constants[row * (Columns + 1) + Columns] = values::narrow(offsets[row] * unit);
    }
    constexpr int channels = Before::channels - Columns + Rows;
    return append<
        PointOperation<device::Matrix<Rows, Columns, Before::alpha == Alpha::premultiplied>, channels>,
        SampleTraits<channels, Before::alpha, Before::white, (Before::rounded >> Columns << Rows)>>(
        image, constants);
}

/// Applies `Filter` to the first `Count` channels. The border's fills are in code values. `last_fill` is that
/// of the last filtered channel, and `own` the filter's constants.
template <class Filter, int Count, Border Edge, class Image>
auto filter_in_code_values(const Image& image, double fill, double last_fill, std::span<const float> own) {
    using Before = typename Image::Result;
    std::vector<float> constants(device::fill_count);
    if (Edge == Border::constant) {
        constants[0] = values::narrow(fill);
        constants[1] = values::narrow(last_fill);
    }
    constants.insert(constants.end(), own.begin(), own.end());
    return append<Stencil<Filter, Count, Edge, Before::channels>, typename Before::template Computed<Count>>(
        image, constants);
}

/// Returns `work(image)`. If alpha is straight, colour is multiplied by it before `work` and divided by it
/// afterwards.
template <class Image, class Work>
auto with_premultiplied_alpha(const Image& image, const Work& work) {
    using Before = typename Image::Result;
    if constexpr (Before::alpha == Alpha::straight) {
        return tone_in_code_values<device::Scale, Before::colors, AlphaMode::unpremultiply>(
            work(tone_in_code_values<device::Scale, Before::colors, AlphaMode::premultiply>(image, {1})),
            {1});
    } else {
        return work(image);
    }
}

}  // namespace pixweld::kernels::detail
