#include "files/metadata/georeferencing.hpp"

#include <algorithm>
#include <cmath>

namespace pixweld {
namespace {

using Doubles = std::vector<double>;

constexpr std::size_t transformation_size = 16;

/// Restates `transform` for coordinates whose origin is the centre of the first pixel instead of its corner.
PixelTransform from_centres(PixelTransform transform) {
    for (PixelTransform::Axis& axis : transform.axes) axis.origin = axis.to_input(0.5) - 0.5;
    return transform;
}

Doubles moved_transformation(const Doubles& matrix, const PixelTransform& transform) {
    Doubles moved = matrix;
    for (std::size_t row = 0; row < transformation_size; row += 4) {
        for (std::size_t n = 0; n < 2; ++n) {
            const PixelTransform::Axis& axis = transform.axes.at(n);
            moved[row + n] = matrix[row + axis.source] * axis.step + 0.0;
            moved[row + 3] += matrix[row + axis.source] * axis.origin;
        }
    }
    return moved;
}

Doubles moved_scale(const Doubles& scale, const PixelTransform& transform) {
    Doubles moved = scale;
    for (std::size_t n = 0; n < 2; ++n) {
        const PixelTransform::Axis& axis = transform.axes.at(n);
        moved[n] = scale[axis.source] * std::abs(axis.step);
    }
    return moved;
}

}  // namespace

GeoTransform moved_transform(const GeoTransform& geotransform, const PixelTransform& transform) {
    GeoTransform moved = geotransform;
    for (const std::size_t row : {0, 3}) {
        for (std::size_t n = 0; n < 2; ++n) {
            const PixelTransform::Axis& axis = transform.axes.at(n);
            const double step = geotransform.at(row + 1 + axis.source);
            moved.at(row + 1 + n) = step * axis.step + 0.0;
            moved.at(row) += step * axis.origin;
        }
    }
    return moved;
}

std::array<double, 2> moved_position(std::array<double, 2> position, const PixelTransform& transform) {
    const auto along = [&](const PixelTransform::Axis& axis) {
        return axis.to_result(position.at(axis.source)) + 0.0;
    };
    return {along(transform.axes[0]), along(transform.axes[1])};
}

// In an RPC model, each image coordinate is `offset` + `scale` times a ratio of two polynomials in the ground
// coordinates.
Rpc moved_rpc(const Rpc& rpc, const PixelTransform& transform) {
    struct Indices {
        std::size_t offset, scale, numerator;
    };
    // The positions in an Rpc for x and for y. Each denominator follows its numerator.
    constexpr std::array<Indices, 2> indices = {{{3, 8, 52}, {2, 7, 12}}};
    constexpr std::size_t terms = 20;
    const PixelTransform centres = from_centres(transform);
    Rpc moved = rpc;
    for (std::size_t n = 0; n < 2; ++n) {
        const PixelTransform::Axis& axis = centres.axes.at(n);
        const Indices& from = indices.at(axis.source);
        const Indices& to = indices.at(n);
        moved[to.offset] = axis.to_result(rpc[from.offset]);
        // Readers expect a positive scale, so a flip negates the numerator instead.
        moved[to.scale] = rpc[from.scale] / std::abs(axis.step);
        for (std::size_t term = 0; term < 2 * terms; ++term)
            moved[to.numerator + term] =
                rpc[from.numerator + term] * (term < terms && axis.step < 0 ? -1 : 1);
    }
    return moved;
}

void update_georeferencing(std::vector<Tag>& tags, const PixelTransform& transform, Findings& findings) {
    ModelTags model(tags);
    const auto is_malformed = [&](std::uint32_t number, bool is_empty) {
        return is_empty && std::ranges::count(tags, number, &Tag::number) > 0;
    };
    if (is_malformed(Tag::rpc_coefficients, !model.rpc)) findings.drop("RPC sensor model", Cause::damaged);
    if (!model.is_grid() && model.matrix.empty() &&
        (is_malformed(Tag::model_pixel_scale, model.scale.empty()) ||
         is_malformed(Tag::model_tiepoint, model.tiepoints.empty()) ||
         is_malformed(Tag::model_transformation, /*is_empty=*/true)))
        findings.drop("position on the ground", Cause::damaged);

    const PixelTransform raster = GeoKeys(tags).pixel_is_point() ? from_centres(transform) : transform;
    if (model.is_grid() && !transform.keeps_orientation()) {
        // A pixel scale can only describe a north-up image, so a matrix is needed.
        model.matrix = model.matrix_of_grid();
        model.scale.clear();
        if (model.tiepoints.size() == tiepoint_size) model.tiepoints.clear();
    }
    if (!model.matrix.empty()) model.matrix = moved_transformation(model.matrix, raster);
    if (!model.scale.empty()) model.scale = moved_scale(model.scale, raster);
    for (std::size_t n = 0; n < model.tiepoints.size(); n += tiepoint_size)
        std::ranges::copy(moved_position({model.tiepoints[n], model.tiepoints[n + 1]}, raster),
                          &model.tiepoints[n]);
    // Many readers assume that a single tie point is at the corner, so it is moved there. Readers disagree
    // about a negative Y scale. GDAL takes north to be up regardless, and that interpretation is kept.
    if (model.is_grid()) model.scale[1] = std::abs(model.scale[1]);
    if (model.is_grid() && model.tiepoints.size() == tiepoint_size) {
        const Doubles corner = model.matrix_of_grid();
        model.tiepoints = {0, 0, model.tiepoints[2], corner[3], corner[7], model.tiepoints[5]};
    }
    if (model.rpc) model.rpc = moved_rpc(*model.rpc, transform);
    model.store_in(tags);
}

}  // namespace pixweld
