#include "codecs/frames/ratio.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formats.hpp"

namespace pixweld::y4m {

std::vector<Ratio> approximations_of(double value) {
    constexpr auto largest = static_cast<double>(max_extent);
    std::vector<Ratio> ratios;
    Ratio before{0, 1};
    Ratio last{1, 0};
    for (double rest = value; rest <= largest; rest = 1 / (rest - std::floor(rest))) {
        const auto whole = static_cast<std::int64_t>(rest);
        const Ratio next{whole * last.numerator + before.numerator,
                         whole * last.denominator + before.denominator};
        if (std::max(next.numerator, next.denominator) > max_extent) break;
        before = std::exchange(last, next);
        if (next.is_known()) ratios.push_back(next);
        if (std::abs(next.value() - value) <= 1e-14 * value || rest == std::floor(rest)) break;
    }
    return ratios;
}

}  // namespace pixweld::y4m
