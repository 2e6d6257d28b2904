#include "plan/primitives.hpp"

#include <fmt/format.h>

namespace pixweld {
namespace {

std::string_view in_words(Weighing weighing) {
    switch (weighing) {
        case Weighing::none: return "";
        case Weighing::premultiply: return ", premultiplying";
        case Weighing::unpremultiply: return ", dividing by alpha";
        default: return ", as on straight colour";
    }
}

}  // namespace

std::vector<float> constants_of(const Primitive& primitive) {
    return std::visit(Overloaded{[](const Select& select) { return std::vector<float>{select.fill}; },
                                 [](const auto& other) { return other.constants; }},
                      primitive);
}

int cost_of(const Primitive& primitive) {
    return std::visit(Overloaded{[](const Tone& tone) {
                                     const bool divides = tone.weighing == Weighing::as_straight ||
                                                          tone.weighing == Weighing::unpremultiply;
                                     const int weighing =
                                         divides ? 14 : static_cast<int>(tone.weighing != Weighing::none);
                                     return tone.count * (tone.function.cost + weighing);
                                 },
                                 [](const Matrix& matrix) { return matrix.rows * matrix.columns; },
                                 [](const Select& /*select*/) { return 0; }},
                      primitive);
}

std::string to_string(const Primitive& primitive) {
    return std::visit(
        Overloaded{
            [](const Tone& tone) {
                return fmt::format("tone {}({}) on {} channel{}{}", tone.function.name,
                                   fmt::join(tone.constants, ", "), tone.count, tone.count == 1 ? "" : "s",
                                   in_words(tone.weighing));
            },
            [](const Matrix& matrix) {
                return fmt::format("matrix from {} channels to {}", matrix.columns, matrix.rows);
            },
            [](const Select& select) { return fmt::format("select [{}]", fmt::join(select.picks, ", ")); }},
        primitive);
}

}  // namespace pixweld
