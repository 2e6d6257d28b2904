#include "plan/primitives.hpp"

#include <fmt/format.h>

#include <array>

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

int cost_per_sample(const Area& area) {
    const int cells = area.cells();
    switch (area.kind) {
        case Area::Kind::laplacian:
        case Area::Kind::sharpen: return 5;
        case Area::Kind::sobel: return 28;
        // A network, or a search over the bits that counts the window for each.
        case Area::Kind::median:
            return cells <= 9 ? 16 : cells <= 25 ? 90 : cells <= device::max_network_cells ? 480 : 20 * cells;
        case Area::Kind::bilateral: return cells * (3 * area.count + 10) / area.count;
        default: return cells;
    }
}

int cost_with_holes(const Area& area) {
    const int plain = cost_per_sample(area);
    if (area.is_stencil()) return plain + (area.kind == Area::Kind::sobel ? 14 : 9);
    if (area.kind == Area::Kind::bilateral) return plain + (area.has_whole_holes ? 1 : 3) * area.cells();
    if (area.kind == Area::Kind::median) return plain + area.cells();
    // A square's columns are folded first.
    return area.shape == Shape::square ? 8 * area.radius_y + 2 * area.radius_x + 6 : 2 * plain;
}

std::string in_words(const Area& area) {
    if (area.fixed)
        return fmt::format("chroma [{}] {}", fmt::join(area.constants, ", "),
                           area.radius_y > 0 ? "down" : "across");
    static constexpr std::array kinds = {"line",    "dense kernel", "laplacian", "sharpen",  "sobel",
                                         "minimum", "median",       "maximum",   "bilateral"};
    static constexpr std::array shapes = {"", " cross", " disk"};
    return fmt::format(
        "{} {}x{}{} on {} channel{}, border {}{}", kinds.at(static_cast<std::size_t>(area.kind)),
        2 * area.radius_x + 1, 2 * area.radius_y + 1, shapes.at(static_cast<std::size_t>(area.shape)),
        area.count, area.count == 1 ? "" : "s", border_names.at(static_cast<std::size_t>(area.border)),
        !area.holes                                ? ""
        : area.holes->value == device::nodata_mark ? ", without nodata"
                                                   : fmt::format(", without {}", area.holes->value));
}

}  // namespace

std::vector<float> constants_of(const Primitive& primitive) {
    return std::visit(Overloaded{[](const Select& select) { return std::vector<float>{select.fill}; },
                                 [](const Reshape& /*reshape*/) { return std::vector<float>(); },
                                 [](const auto& other) { return other.constants; }},
                      primitive);
}

int cost_of(const Primitive& primitive) {
    return std::visit(
        Overloaded{[](const Tone& tone) {
                       const bool divides =
                           tone.weighing == Weighing::as_straight || tone.weighing == Weighing::unpremultiply;
                       const int weighing = divides ? 14 : static_cast<int>(tone.weighing != Weighing::none);
                       return tone.count * (tone.function.cost + weighing);
                   },
                   [](const Matrix& matrix) { return matrix.rows * matrix.columns; },
                   [](const Select& /*select*/) { return 0; },
                   [](const Blend& blend) { return blend.function.cost * blend.count; },
                   [](const Area& area) {
                       return area.count * (area.holes ? cost_with_holes(area) : cost_per_sample(area));
                   },
                   [](const Reshape& reshape) { return reshape.copies() ? 3 : 30; }},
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
            [](const Select& select) { return fmt::format("select [{}]", fmt::join(select.picks, ", ")); },
            [](const Blend& blend) {
                return fmt::format("blend {}({}) with the original", blend.function.name, blend.constants[0]);
            },
            [](const Area& area) { return in_words(area); },
            [](const Reshape& reshape) { return to_string(reshape); }},
        primitive);
}

}  // namespace pixweld
