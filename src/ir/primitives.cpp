#include "ir/primitives.hpp"

#include <fmt/format.h>

#include <array>

namespace pixweld {
namespace {

std::string_view in_words(AlphaMode alpha_mode) {
    switch (alpha_mode) {
        case AlphaMode::none: return "";
        case AlphaMode::premultiply: return ", premultiplying";
        case AlphaMode::unpremultiply: return ", dividing by alpha";
        case AlphaMode::keep_transparent:
        case AlphaMode::as_straight: break;
    }
    return ", as on straight colour";
}

/// Estimated GPU instructions, for a stencil that skips no nodata.
int cost_per_sample(const Stencil& stencil) {
    const int cells = stencil.cells();
    switch (stencil.kind) {
        case Stencil::Kind::laplacian:
        case Stencil::Kind::sharpen: return 5;
        case Stencil::Kind::sobel: return 28;
        // Small medians use a sorting network. Large ones search bit by bit, and count the window for each
        // bit.
        case Stencil::Kind::median:
            return cells <= 9 ? 16 : cells <= 25 ? 90 : cells <= device::max_network_cells ? 480 : 20 * cells;
        case Stencil::Kind::bilateral: return cells * (3 * stencil.count + 10) / stencil.count;
        case Stencil::Kind::line:
        case Stencil::Kind::dense:
        case Stencil::Kind::minimum:
        case Stencil::Kind::maximum: break;
    }
    return cells;
}

int cost_with_nodata(const Stencil& stencil) {
    const int plain = cost_per_sample(stencil);
    if (stencil.is_fixed_3x3()) return plain + (stencil.kind == Stencil::Kind::sobel ? 14 : 9);
    if (stencil.kind == Stencil::Kind::bilateral)
        return plain + (stencil.has_whole_pixel_nodata ? 1 : 3) * stencil.cells();
    if (stencil.kind == Stencil::Kind::median) return plain + stencil.cells();
    // A square is reduced down its columns first, so its cost is linear in the radius.
    return stencil.shape == Shape::square ? 8 * stencil.radius_y + 2 * stencil.radius_x + 6 : 2 * plain;
}

std::string in_words(const Stencil& stencil) {
    if (stencil.is_chroma_filter)
        return fmt::format("chroma [{}] {}", fmt::join(stencil.constants, ", "),
                           stencil.radius_y > 0 ? "down" : "across");
    static constexpr std::array kinds = {"line",    "dense kernel", "laplacian", "sharpen",  "sobel",
                                         "minimum", "median",       "maximum",   "bilateral"};
    static constexpr std::array shapes = {"", " cross", " disk"};
    return fmt::format("{} {}x{}{} on {} channel{}, border {}{}",
                       kinds.at(static_cast<std::size_t>(stencil.kind)), 2 * stencil.radius_x + 1,
                       2 * stencil.radius_y + 1, shapes.at(static_cast<std::size_t>(stencil.shape)),
                       stencil.count, stencil.count == 1 ? "" : "s",
                       border_names.at(static_cast<std::size_t>(stencil.border)),
                       !stencil.nodata_samples ? ""
                       : stencil.nodata_samples->value == device::nodata_marker
                           ? ", without nodata"
                           : fmt::format(", without {}", stencil.nodata_samples->value));
}

}  // namespace

std::vector<float> constants_of(const Primitive& primitive) {
    return match(
        primitive, [](const Select& select) { return std::vector<float>{select.fill}; },
        [](const Resample& /*resample*/) { return std::vector<float>(); },
        [](const Tone& tone) { return tone.constants; },
        [](const Matrix& matrix) { return matrix.constants; },
        [](const Blend& blend) { return blend.constants; },
        [](const Stencil& stencil) { return stencil.constants; });
}

int cost_of(const Primitive& primitive) {
    return match(
        primitive,
        [](const Tone& tone) {
            const bool divides =
                tone.alpha_mode == AlphaMode::as_straight || tone.alpha_mode == AlphaMode::unpremultiply;
            const int alpha_cost = divides ? 14 : static_cast<int>(tone.alpha_mode != AlphaMode::none);
            return tone.count * (tone.function.cost + alpha_cost);
        },
        [](const Matrix& matrix) { return matrix.rows * matrix.columns; },
        [](const Select& /*select*/) { return 0; },
        [](const Blend& blend) { return blend.function.cost * blend.count; },
        [](const Stencil& stencil) {
            return stencil.count *
                   (stencil.nodata_samples ? cost_with_nodata(stencil) : cost_per_sample(stencil));
        },
        [](const Resample& resample) { return resample.only_copies() ? 3 : 30; });
}

std::string to_string(const Primitive& primitive) {
    return match(
        primitive,
        [](const Tone& tone) {
            return fmt::format("tone {}({}) on {} channel{}{}", tone.function.name,
                               fmt::join(tone.constants, ", "), tone.count, tone.count == 1 ? "" : "s",
                               in_words(tone.alpha_mode));
        },
        [](const Matrix& matrix) {
            return fmt::format("matrix from {} channels to {}", matrix.columns, matrix.rows);
        },
        [](const Select& select) { return fmt::format("select [{}]", fmt::join(select.picks, ", ")); },
        [](const Blend& blend) {
            return fmt::format("blend {}({}) with the original", blend.function.name, blend.constants[0]);
        },
        [](const Stencil& stencil) { return in_words(stencil); },
        [](const Resample& resample) { return to_string(resample); });
}

}  // namespace pixweld
