#include "codecs/text/precision.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/text.hpp"

namespace pixweld::text {
namespace {

/// The digits of a number from the first that is not 0, without its exponent.
class Significand {
public:
    static constexpr std::size_t max_digits = 64;

    explicit Significand(std::string_view number) {
        for (const char symbol : number) {
            if (is_letter(symbol)) break;
            if (!is_digit(symbol) || (symbol == '0' && count_ == 0)) continue;
            if (count_ < max_digits) digits_[count_] = symbol;
            ++count_;
        }
    }

    /// Without a `precision`, the result has the fewest digits that round-trip to `number`.
    template <class... Precision>
    static Significand of(double number, Precision... precision) {
        std::array<char, 2 * max_digits> text;
        const char* const end =
            std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific, precision...).ptr;
        return Significand(std::string_view(text.data(), end));
    }

    bool is_truncated() const { return count_ > max_digits; }
    std::string_view digits() const { return {digits_.data(), std::min(count_, max_digits)}; }
    std::string_view without_final_zeros() const {
        return digits().substr(0, digits().find_last_not_of('0') + 1);
    }

    /// The approximate value of one unit in the last digit of `number`.
    double unit_in(double number) const {
        double whole = 0;
        for (const char digit : digits()) whole = 10 * whole + (digit - '0');
        return std::abs(number) / whole;
    }

    /// Whether the digits go down to the ones place, rather than leaving it to an exponent.
    bool reaches_ones(double number) const { return unit_in(number) < 2; }

private:
    std::array<char, max_digits> digits_;
    std::size_t count_ = 0;
};

/// Whether the float's shortest decimal form parses as `number`. NumPy prints the double 0.1 as
/// 1.000000000000000056e-01, which a float therefore preserves.
bool is_written_as(float narrow, double number) {
    std::array<char, 32> text;
    const char* const end =
        std::to_chars(text.begin(), text.end(), narrow, std::chars_format::scientific).ptr;
    return parse_exactly<double>({text.data(), end}) == number;
}

}  // namespace

void Float32Losses::check(std::string_view cell, double number, std::int64_t line) {
    using Limits = std::numeric_limits<float>;
    const double magnitude = std::abs(number);
    const bool is_ordinary = magnitude >= Limits::min() && magnitude <= float_whole_limit;
    if (is_ordinary && (!rounded.empty() || cell.size() <= Limits::digits10)) return;
    if (!std::isfinite(number) || number == 0) return;

    const auto narrow = static_cast<float>(number);
    const double error = std::abs(number - narrow);
    if (error == 0 && magnitude < double_whole_limit) return;
    const Significand significand(cell);
    const bool is_whole = magnitude > float_whole_limit && significand.reaches_ones(number);
    const bool fits =
        is_whole ? error == 0 && !double_rounds(cell, number)
                 : (narrow != 0 && error <= significand.unit_in(number) / 2) || is_written_as(narrow, number);
    if (fits) return;

    const auto remember_in = [&](std::string& first) {
        if (first.empty()) first = name_of_cell(cell, line);
    };
    remember_in(rounded);
    if (is_whole) remember_in(whole);
    if (magnitude < Limits::min()) remember_in(too_small);
    if (std::isinf(narrow)) remember_in(too_large);
}

bool double_rounds(std::string_view cell, double number) {
    const bool is_large = std::abs(number) >= double_whole_limit;
    if (!std::isfinite(number) || (cell.size() <= double_digits && std::isnormal(number))) return false;
    const Significand significand(cell);
    const bool is_whole = is_large && significand.reaches_ones(number);
    const std::string_view digits = is_whole ? significand.digits() : significand.without_final_zeros();
    if (digits.empty()) return false;
    if (significand.is_truncated()) return true;
    if (digits == Significand::of(number, static_cast<int>(digits.size()) - 1).digits()) return false;
    return is_whole || digits != Significand::of(number).digits();
}

std::string name_of_cell(std::string_view cell, std::int64_t line) {
    return fmt::format("line {}: '{:.40}'", line, cell);
}

}  // namespace pixweld::text
