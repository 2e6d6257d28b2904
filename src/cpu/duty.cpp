#include "cpu/duty.hpp"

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

// Joined to a line across, a line down is also run in the margins, which would dwarf a narrow image. These
// are the widest, in samples. A sum of codes gains enough to be worth more.
constexpr int widest_weighed_margin = 128;
constexpr int widest_summed_margin = 1024;

/// Up to here, a float holds every integer.
constexpr double largest_exact_sum = 1 << std::numeric_limits<float>::digits;

/// The weight of a sum's codes stays far from where floats underflow.
constexpr float least_summed_weight = 0x1p-32F;

bool is_extreme(const Area& area) {
    return area.kind == Area::Kind::minimum || area.kind == Area::Kind::maximum;
}

/// What the line `down` makes of a column that lies wholly in its constant border.
float fill_after(const Area& down, float fill) {
    if (down.kind != Area::Kind::line) return fill;
    float sum = down.constants.front() * fill;
    for (std::size_t n = 1; n < down.constants.size(); ++n) sum = std::fma(down.constants[n], fill, sum);
    return sum;
}

/// One window extends its input sideways, and two lines extend what lies between them. That comes to the
/// same, unless the second line has a fill that the first does not make.
bool can_join(const Area& down, const Area& across) {
    const auto makes = [&](float fill, float wanted) {
        return std::bit_cast<std::uint32_t>(fill_after(down, fill)) == std::bit_cast<std::uint32_t>(wanted);
    };
    return (down.kind == Area::Kind::line || is_extreme(down)) && down.kind == across.kind &&
           down.shape == Shape::square && across.shape == Shape::square && down.radius_x == 0 &&
           down.radius_y > 0 && across.radius_y == 0 && down.count == across.count &&
           down.border == across.border && down.exact_fill == across.exact_fill &&
           (down.border != Border::constant ||
            (makes(down.fill, across.fill) && makes(down.last_fill, across.last_fill)));
}

Area joined(Area down, const Area& across) {
    down.radius_x = across.radius_x;
    down.constants.insert(down.constants.end(), across.constants.begin(), across.constants.end());
    return down;
}

/// Whether the samples before operation `index` are all values of the source's type.
bool holds_codes(const Kernel& kernel, std::size_t index) {
    return std::ranges::all_of(std::span(kernel.operations).first(index), [&](const Operation& operation) {
        const auto* select = std::get_if<Select>(&operation.primitive);
        return select != nullptr ? std::ranges::min(select->picks) >= 0
                                 : ranks_codes(operation, kernel.source_type);
    });
}

/// The power of two that all of a line's weights are, or 0.
float common_weight(const Area& line) {
    const float weight = line.constants.front();
    int exponent = 0;
    const bool suits = std::frexp(weight, &exponent) == 0.5F && weight >= least_summed_weight && weight <= 1;
    return suits && std::ranges::count(line.constants, weight) == std::ssize(line.constants) ? weight : 0;
}

/// Divides by `cells`, if for every sum of so many bytes that gives the code which multiplying by `gain`
/// does.
std::optional<Divisor> divisor_for(unsigned cells, float gain) {
    const int shift = static_cast<int>(std::bit_width(cells)) - 1;
    const Divisor divisor{static_cast<std::uint16_t>(cells / 2),
                          static_cast<std::uint16_t>(divide_up(1U << (16 + shift), cells)), shift};
    // Neither way falls as the sum grows, so they need only agree on the first and the last sum of each code.
    for (unsigned code = 0; code <= UINT8_MAX; ++code) {
        for (const unsigned sum : {std::max(code * cells, cells / 2) - cells / 2,
                                   std::min(code * cells + cells / 2, UINT8_MAX * cells)}) {
            if (divisor.divide(sum) != code ||
                std::nearbyint(static_cast<float>(sum) * gain) != static_cast<float>(code))
                return {};
        }
    }
    return divisor;
}

/// Makes a sum of bytes take on the kernel's last operation, if that follows it and finds the mean.
void take_on_mean(const Kernel& kernel, std::size_t index, Duty& sum) {
    if (sum.working != SampleType::u16 || kernel.target_type != SampleType::u8 ||
        index + sum.operations + 1 != kernel.operations.size())
        return;
    // Any gain that passes is far from underflow, so its product with the unit is exact.
    const float gain = gain_of(kernel.operations.back()).value_or(0) * sum.unit;
    sum.divisor = divisor_for(static_cast<unsigned>(sum.area.cells()), gain);
    if (!sum.divisor) return;
    ++sum.operations;
    sum.result = SampleType::u8;
    sum.unit = 1;
}

/// The lines that `duty` stands for as a sum of codes, if that is exact.
std::optional<Duty> as_sum(const Kernel& kernel, std::size_t index, Duty duty) {
    const Area& area = duty.area;
    const SampleType type = kernel.source_type;
    if (area.kind != Area::Kind::line || (type != SampleType::u8 && type != SampleType::u16)) return {};
    for (std::size_t n = index; n < index + duty.operations; ++n)
        duty.unit *= common_weight(*kernel.area_at(n));

    const double highest = type == SampleType::u8 ? UINT8_MAX : UINT16_MAX;
    const double largest_sum = highest * area.cells();
    const auto is_code = [&](float fill) {
        return !std::signbit(fill) && fill <= highest && fill == std::floor(fill);
    };
    if (duty.unit == 0 || largest_sum > largest_exact_sum || !is_code(area.fill) ||
        !is_code(area.last_fill) || area.count != kernel.operations[index].channels ||
        area.radius_x * kernel.widening > widest_summed_margin || !holds_codes(kernel, index)) {
        return {};
    }
    duty.input = type;
    duty.working = duty.result =
        type == SampleType::u8 && largest_sum <= UINT16_MAX ? SampleType::u16 : SampleType::f32;
    take_on_mean(kernel, index, duty);
    return duty;
}

}  // namespace

std::optional<float> gain_of(const Operation& operation) {
    const Tone* tone = as_tone<device::Scale>(operation);
    if (tone == nullptr || tone->sets != 1 || tone->weighing != Weighing::none) return {};
    return tone->constants.front();
}

Duty duty_at(const Kernel& kernel, std::size_t index) {
    const Area& area = *kernel.area_at(index);
    const SampleType type =
        area.exact_fill || index < kernel.integer_operations() ? kernel.source_type : SampleType::f32;
    const Duty alone{area, 1, type, type, type};
    const Area* next = index + 1 < kernel.operations.size() ? kernel.area_at(index + 1) : nullptr;
    if (next != nullptr && can_join(area, *next) &&
        (type == SampleType::f32 || area.exact_fill || index + 1 < kernel.integer_operations())) {
        Duty both{joined(area, *next), 2, type, type, type};
        if (const std::optional<Duty> sum = as_sum(kernel, index, both)) return *sum;
        if (is_extreme(area) || next->radius_x * kernel.widening <= widest_weighed_margin) return both;
    }
    return as_sum(kernel, index, alone).value_or(alone);
}

}  // namespace pixweld::cpu
