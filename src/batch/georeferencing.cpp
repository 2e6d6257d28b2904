#include "batch/georeferencing.hpp"

#include <algorithm>
#include <cmath>

namespace pixweld {
namespace {

using Doubles = std::vector<double>;

constexpr std::size_t tiepoint_size = 6;  // Column, row and level in the raster, then X, Y and Z.
constexpr std::size_t transformation_size = 16;

/// The same placement for positions that have 0 in the middle of the first pixel.
Placement from_centres(Placement placement) {
    for (Placement::Axis& axis : placement.axes) axis.origin = axis.to_input(0.5) - 0.5;
    return placement;
}

bool pixel_is_point(const std::vector<Tag>& tags) {
    constexpr std::uint16_t raster_type = 1025;
    constexpr std::uint16_t point = 2;
    const auto directory = std::ranges::find(tags, Tag::geo_keys, &Tag::number);
    if (directory == tags.end() || directory->type != Tag::shorts) return false;
    const std::vector keys = directory->numbers<std::uint16_t>();
    for (std::size_t n = 4; n + 4 <= keys.size(); n += 4) {
        if (keys[n] == raster_type) return keys[n + 1] == 0 && keys[n + 3] == point;
    }
    return false;
}

Doubles transformation_from(const Doubles& scale, const Doubles& tiepoint) {
    Doubles matrix(transformation_size);
    for (std::size_t n = 0; n < 3; ++n) {
        const double step = n >= scale.size() ? 0 : n == 1 ? -scale[n] : scale[n];
        matrix[5 * n] = step;
        matrix[4 * n + 3] = tiepoint[3 + n] - tiepoint[n] * step;
    }
    matrix.back() = 1;
    return matrix;
}

Doubles moved_transformation(const Doubles& matrix, const Placement& placement) {
    Doubles moved = matrix;
    for (std::size_t row = 0; row < transformation_size; row += 4) {
        for (std::size_t n = 0; n < 2; ++n) {
            const Placement::Axis& axis = placement.axes.at(n);
            moved[row + n] = matrix[row + axis.source] * axis.step + 0.0;
            moved[row + 3] += matrix[row + axis.source] * axis.origin;
        }
    }
    return moved;
}

Doubles moved_tiepoints(const Doubles& tiepoints, const Placement& placement) {
    Doubles moved = tiepoints;
    for (std::size_t first = 0; first < tiepoints.size(); first += tiepoint_size) {
        for (std::size_t n = 0; n < 2; ++n) {
            const Placement::Axis& axis = placement.axes.at(n);
            moved[first + n] = axis.to_result(tiepoints[first + axis.source]) + 0.0;
        }
    }
    return moved;
}

Doubles moved_scale(const Doubles& scale, const Placement& placement) {
    Doubles moved = scale;
    for (std::size_t n = 0; n < 2; ++n) {
        const Placement::Axis& axis = placement.axes.at(n);
        moved[n] = scale[axis.source] * std::abs(axis.step);
    }
    return moved;
}

/// Each axis is `offset` + `scale` times a ratio of two polynomials in the place on the ground.
Doubles moved_polynomials(const Doubles& coefficients, const Placement& placement) {
    struct Places {
        std::size_t offset, scale, numerator;
    };
    constexpr std::array<Places, 2> places = {{{3, 8, 52}, {2, 7, 12}}};
    constexpr std::size_t terms = 20;
    Doubles moved = coefficients;
    for (std::size_t n = 0; n < 2; ++n) {
        const Placement::Axis& axis = placement.axes.at(n);
        const Places& from = places.at(axis.source);
        const Places& to = places.at(n);
        moved[to.offset] = axis.to_result(coefficients[from.offset]);
        // Readers expect a positive scale, so a reversal goes into the numerator.
        moved[to.scale] = coefficients[from.scale] / std::abs(axis.step);
        for (std::size_t term = 0; term < 2 * terms; ++term)
            moved[to.numerator + term] =
                coefficients[from.numerator + term] * (term < terms && axis.step < 0 ? -1 : 1);
    }
    return moved;
}

}  // namespace

void follow_georeferencing(std::vector<Tag>& tags, const Placement& placement, Findings& findings) {
    // Takes a tag out of the list. The result is empty if there is none, or none that can be used.
    const auto take = [&](std::uint32_t number, auto suits) {
        const auto tag = std::ranges::find(tags, number, &Tag::number);
        if (tag == tags.end()) return Doubles{};
        Doubles values = tag->type == Tag::doubles && suits(tag->count) ? tag->numbers<double>() : Doubles{};
        if (values.empty()) findings.drop(tag->name, Cause::outdated);
        tags.erase(tag);
        return values;
    };
    const auto put = [&](std::uint32_t number, std::string_view name, const Doubles& values) {
        if (values.empty()) return;
        tags.push_back({.number = number,
                        .type = Tag::doubles,
                        .name = std::string(name) + " (" + std::to_string(number) + ")"});
        tags.back().set_numbers(values);
    };
    Doubles scale = take(Tag::model_pixel_scale, [](std::size_t count) { return count >= 2; });
    Doubles tiepoints =
        take(Tag::model_tiepoint, [](std::size_t count) { return count % tiepoint_size == 0; });
    Doubles matrix =
        take(Tag::model_transformation, [](std::size_t count) { return count == transformation_size; });
    const Doubles polynomials = take(Tag::rpc_coefficients, [](std::size_t count) { return count == 92; });

    const Placement raster = pixel_is_point(tags) ? from_centres(placement) : placement;
    const bool scaled = !scale.empty() && !tiepoints.empty() && scale[0] != 0 && scale[1] != 0;
    if (scaled && !placement.is_upright()) {
        // A scale cannot say that north is not up.
        matrix = transformation_from(scale, tiepoints);
        scale.clear();
        if (tiepoints.size() == tiepoint_size) tiepoints.clear();
    }
    if (!matrix.empty()) matrix = moved_transformation(matrix, raster);
    if (!scale.empty()) scale = moved_scale(scale, raster);
    tiepoints = moved_tiepoints(tiepoints, raster);
    // Many readers take the one tie point for the corner. They disagree on a negative scale, so there it
    // stays on its spot.
    if (scaled && tiepoints.size() == tiepoint_size && !scale.empty() && scale[1] > 0) {
        const Doubles corner = transformation_from(scale, tiepoints);
        tiepoints = {0, 0, tiepoints[2], corner[3], corner[7], tiepoints[5]};
    }
    put(Tag::model_pixel_scale, "GeoTIFF ModelPixelScale", scale);
    put(Tag::model_tiepoint, "GeoTIFF ModelTiepoint", tiepoints);
    put(Tag::model_transformation, "GeoTIFF ModelTransformation", matrix);
    if (!polynomials.empty())
        put(Tag::rpc_coefficients, "RPC coefficients",
            moved_polynomials(polynomials, from_centres(placement)));
}

}  // namespace pixweld
