// Detects the cells of a text matrix whose digits a float or a double cannot hold.
//
// A cell is compared at the precision that it is printed with, so a float holds 0.1 and also
// 1.000000014901161194e-01. Every digit of a whole number counts, as it may be a date or an identifier.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pixweld::text {

/// Above this magnitude, the type cannot represent every integer.
inline constexpr double float_whole_limit = 0x1p24, double_whole_limit = 0x1p53;

/// Any decimal number of this many digits survives a round trip through a double.
inline constexpr std::size_t double_digits = 15;

/// The first cell of each kind that float32 would change, as "line 2: '16777217'". Empty if there is none.
struct Float32Losses {
    std::string rounded;    ///< A cell that would change in any way.
    std::string whole;      ///< A cell whose digits before the decimal mark would change.
    std::string too_small;  ///< A cell below the smallest normal float.
    std::string too_large;  ///< A cell that would become infinite.

    /// Records `cell` if float32 would change it. `number` is the double nearest to it.
    void check(std::string_view cell, double number, std::int64_t line);

    /// Whether float32 would lose more than the last decimals of a fraction.
    bool need_doubles() const { return !whole.empty() || !too_small.empty() || !too_large.empty(); }
};

/// Whether the digits of `number`, the double nearest to `cell`, differ from the cell's.
bool double_rounds(std::string_view cell, double number);

/// Such as "line 2: '16777217'", for a message.
std::string name_of_cell(std::string_view cell, std::int64_t line);

}  // namespace pixweld::text
