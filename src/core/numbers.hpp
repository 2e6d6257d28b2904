// Integer division with rounding, for operands that are not negative.
#pragma once

#include <algorithm>
#include <type_traits>

namespace pixweld {

template <class Integer>
constexpr Integer divide_up(Integer value, std::type_identity_t<Integer> divisor) {
    return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer round_up(Integer value, std::type_identity_t<Integer> multiple) {
    return divide_up(value, multiple) * multiple;
}

/// How many pieces of `size` fit in `room`, but at least one.
template <class Integer>
constexpr Integer count_that_fits(Integer room, std::type_identity_t<Integer> size) {
    return std::max(Integer{1}, room / size);
}

}  // namespace pixweld
