#include "cpu/stencil/stencil_spec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "core/numbers.hpp"

namespace pixweld::cpu {
namespace {

// When a vertical line is joined with a horizontal one, it also runs over the margins, which can be much
// wider than a narrow image. These are the widest margins, in samples, for which joining pays. An integer sum
// gains more from it, so its limit is higher.
constexpr int max_convolved_margin = 128;
constexpr int max_summed_margin = 1024;

/// Float32 represents every integer up to this one.
constexpr double largest_exact_sum = 1 << std::numeric_limits<float>::digits;

/// The smallest weight for which an integer sum is used. It keeps the products far from float underflow.
constexpr float min_summed_weight = 0x1p-32F;

bool is_extreme(const Stencil& stencil) {
    return stencil.kind == Stencil::Kind::minimum || stencil.kind == Stencil::Kind::maximum;
}

/// The result of the vertical line `down` on a column that lies entirely in a constant border of `fill`.
float fill_after(const Stencil& down, float fill) {
    if (down.kind != Stencil::Kind::line) return fill;
    float sum = down.constants.front() * fill;
    for (std::size_t n = 1; n < down.constants.size(); ++n) sum = std::fma(down.constants[n], fill, sum);
    return sum;
}

/// Whether a vertical and a horizontal line can run as one window. One window adds the side borders to its
/// input, whereas two lines add them to the intermediate image. The results are equal, unless the border is
/// constant and the first line does not turn its own fill into that of the second.
bool can_join(const Stencil& down, const Stencil& across) {
    const auto turns_into = [&](float fill, float wanted) {
        return std::bit_cast<std::uint32_t>(fill_after(down, fill)) == std::bit_cast<std::uint32_t>(wanted);
    };
    return (down.kind == Stencil::Kind::line || is_extreme(down)) && down.kind == across.kind &&
           down.shape == Shape::square && across.shape == Shape::square && down.radius_x == 0 &&
           down.radius_y > 0 && across.radius_y == 0 && down.count == across.count &&
           down.border == across.border && down.exact_fill == across.exact_fill &&
           (down.border != Border::constant ||
            (turns_into(down.fill, across.fill) && turns_into(down.last_fill, across.last_fill)));
}

Stencil joined(Stencil down, const Stencil& across) {
    down.radius_x = across.radius_x;
    down.constants.insert(down.constants.end(), across.constants.begin(), across.constants.end());
    return down;
}

/// Whether every sample before operation `index` is still a value of the source's type.
bool holds_code_values(const OpChain& chain, std::size_t index) {
    return std::ranges::all_of(std::span(chain.operations).first(index), [&](const Operation& operation) {
        const auto* select = std::get_if<Select>(&operation.primitive);
        return select != nullptr ? std::ranges::min(select->picks) >= 0
                                 : ranks_stored_samples(operation, chain.source_type);
    });
}

/// The weight of all taps of `line` if they are the same power of two, and otherwise 0.
float common_weight(const Stencil& line) {
    const float weight = line.constants.front();
    int exponent = 0;
    const bool is_summable =
        std::frexp(weight, &exponent) == 0.5F && weight >= min_summed_weight && weight <= 1;
    return is_summable && std::ranges::count(line.constants, weight) == std::ssize(line.constants) ? weight
                                                                                                   : 0;
}

/// An integer division by `cells`, provided that for every sum of `cells` bytes it gives the same code value
/// as multiplying by `gain` in float32 and rounding.
std::optional<Divisor> divisor_for(unsigned cells, float gain) {
    const int shift = static_cast<int>(std::bit_width(cells)) - 1;
    const Divisor divisor{static_cast<std::uint16_t>(cells / 2),
                          static_cast<std::uint16_t>(divide_up(1U << (16 + shift), cells)), shift};
    // Both methods are monotonic, so they need only agree on the first and the last sum of each code value.
    for (unsigned mean = 0; mean <= UINT8_MAX; ++mean) {
        for (const unsigned sum : {std::max(mean * cells, cells / 2) - cells / 2,
                                   std::min(mean * cells + cells / 2, UINT8_MAX * cells)}) {
            if (divisor.divide(sum) != mean ||
                std::nearbyint(static_cast<float>(sum) * gain) != static_cast<float>(mean))
                return {};
        }
    }
    return divisor;
}

/// Fuses the chain's last operation into a sum of bytes, if it follows directly and scales the sum to a mean.
void fuse_mean(const OpChain& chain, std::size_t index, StencilSpec& sum) {
    if (sum.working != SampleType::u16 || chain.target_type != SampleType::u8 ||
        index + sum.operations + 1 != chain.operations.size())
        return;
    // Any gain that divisor_for accepts is far from underflow, so its product with the unit is exact.
    const float gain = gain_of(chain.operations.back()).value_or(0) * sum.unit;
    sum.divisor = divisor_for(static_cast<unsigned>(sum.stencil.cells()), gain);
    if (!sum.divisor) return;
    ++sum.operations;
    sum.result = SampleType::u8;
    sum.unit = 1;
}

/// Rewrites the lines of `spec` as an integer sum of code values, if that gives exactly the same result.
std::optional<StencilSpec> as_sum(const OpChain& chain, std::size_t index, StencilSpec spec) {
    const Stencil& stencil = spec.stencil;
    const SampleType type = chain.source_type;
    if (stencil.kind != Stencil::Kind::line || (type != SampleType::u8 && type != SampleType::u16)) return {};
    for (std::size_t n = index; n < index + spec.operations; ++n)
        spec.unit *= common_weight(*chain.stencil_at(n));

    const double highest = type == SampleType::u8 ? UINT8_MAX : UINT16_MAX;
    const double largest_sum = highest * stencil.cells();
    const auto is_code_value = [&](float fill) {
        return !std::signbit(fill) && fill <= highest && fill == std::floor(fill);
    };
    if (spec.unit == 0 || largest_sum > largest_exact_sum || !is_code_value(stencil.fill) ||
        !is_code_value(stencil.last_fill) || stencil.count != chain.operations[index].channels ||
        stencil.radius_x * chain.widening > max_summed_margin || !holds_code_values(chain, index)) {
        return {};
    }
    spec.input = type;
    spec.working = spec.result =
        type == SampleType::u8 && largest_sum <= UINT16_MAX ? SampleType::u16 : SampleType::f32;
    fuse_mean(chain, index, spec);
    return spec;
}

}  // namespace

std::optional<float> gain_of(const Operation& operation) {
    const Tone* tone = as_tone<device::Scale>(operation);
    if (tone == nullptr || tone->sets != 1 || tone->alpha_mode != AlphaMode::none) return {};
    return tone->constants.front();
}

StencilSpec stencil_spec_at(const OpChain& chain, std::size_t index) {
    const Stencil& stencil = *chain.stencil_at(index);
    const SampleType type =
        stencil.exact_fill || index < chain.integer_operations() ? chain.source_type : SampleType::f32;
    const StencilSpec alone{stencil, 1, type, type, type};
    const Stencil* next = index + 1 < chain.operations.size() ? chain.stencil_at(index + 1) : nullptr;
    if (next != nullptr && can_join(stencil, *next) &&
        (type == SampleType::f32 || stencil.exact_fill || index + 1 < chain.integer_operations())) {
        StencilSpec both{joined(stencil, *next), 2, type, type, type};
        if (const std::optional<StencilSpec> sum = as_sum(chain, index, both)) return *sum;
        if (is_extreme(stencil) || next->radius_x * chain.widening <= max_convolved_margin) return both;
    }
    return as_sum(chain, index, alone).value_or(alone);
}

}  // namespace pixweld::cpu
