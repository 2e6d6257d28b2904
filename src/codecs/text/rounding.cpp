// Finds the cells of a text matrix that have more digits than float32 holds.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codecs/text/rows.hpp"
#include "codecs/text/text.hpp"
#include "core/float_environment.hpp"
#include "core/text.hpp"

namespace pixweld::text {
namespace {

/// The digits of a number from the first that is not 0, without its exponent.
std::string significant_digits(std::string_view number) {
    std::string digits;
    for (const char symbol : number.substr(0, number.find_first_of("eED"))) {
        if (is_digit(symbol) && (symbol != '0' || !digits.empty())) digits += symbol;
    }
    return digits;
}

std::string_view without_final_zeros(std::string_view digits) {
    return digits.substr(0, digits.find_last_not_of('0') + 1);
}

/// `number` is what `cell` reads as, and `written` is how a writer spells that.
bool is_rounded(std::string_view cell, float number, std::string_view written) {
    if (!std::isfinite(number)) return false;
    const std::string digits = significant_digits(cell);
    if (without_final_zeros(digits) == without_final_zeros(significant_digits(written))) return false;
    // Every digit of a whole number counts, as it may be a date or a code.
    if (number == 0 || cell.find_first_of(".,eED") == std::string_view::npos) return true;

    // NumPy prints the double 0.1 as 1.000000000000000056e-01, and the float 0.1 as 1.000000014901161194e-01.
    double before = 0;
    double after = 0;
    if (parse_number(cell, before) == std::errc() && parse_number(written, after) == std::errc() &&
        before == after)
        return false;
    constexpr std::size_t most_digits = 200;
    return digits !=
           significant_digits(fmt::format("{:.{}e}", number, std::min(digits.size(), most_digits) - 1));
}

}  // namespace

void report_rounding(const platform::File& file, Findings& findings) {
    const DefaultFloatEnvironment environment;
    for (Rows<float> rows(file); rows.next();) {
        for (std::size_t n = 0; n < rows.row().size(); ++n) {
            const std::string written = fmt::format("{}", rows.row()[n]);
            if (!is_rounded(rows.cells()[n], rows.row()[n], written)) continue;
            findings.lose(fmt::format("line {}: text is read as float32, which rounds '{:.40}' to {}",
                                      rows.line(), rows.cells()[n], written));
            return;
        }
    }
}

}  // namespace pixweld::text
