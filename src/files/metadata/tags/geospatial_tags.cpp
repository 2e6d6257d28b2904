#include "files/metadata/tags/geospatial_tags.hpp"

#include <fmt/format.h>

#include <utility>

#include "files/metadata/georeferencing.hpp"
#include "files/metadata/tags/gdal_metadata.hpp"

namespace pixweld {
namespace {

/// With a vertical system, the model's Z terms are the scale and offset of the sample values, and are updated
/// like GDAL's items for these.
void update_vertical_scaling(std::vector<Tag>& tags, const PageChange& change) {
    const bool keeps_units = keeps_units_up_to_gain(change);
    if ((keeps_units && change.gain == 1) || !GeoKeys(tags).code(GeoKeys::vertical_crs)) return;
    ModelTags model(tags);
    const auto update = [&](double& scale, double& offset) {
        if (keeps_units) {
            scale /= change.gain;
        } else if ((scale != 0 && scale != 1) || offset != 0) {
            scale = 1;
            offset = 0;
            change.findings.drop("scale, offset and unit of its values", Cause::requested);
        }
    };
    if (model.is_grid() && model.scale.size() >= 3) {
        model.tiepoints[5] -= std::exchange(model.tiepoints[2], 0) * model.scale[2];
        update(model.scale[2], model.tiepoints[5]);
    }
    if (!model.matrix.empty()) update(model.matrix[10], model.matrix[11]);
    model.store_in(tags);
}

/// Inserts NODATA_VALUES at its old position, so that the tag of an unchanged image keeps its bytes.
void insert_nodata_pixel(GdalItems& items, const GdalItems& before, const std::vector<double>& pixel) {
    if (pixel.empty()) return;
    const auto position = std::ranges::find(before, "NODATA_VALUES", &GdalItem::name) - before.begin();
    items.insert(items.begin() + std::min(position, std::ssize(items)),
                 {"NODATA_VALUES", fmt::format("{}", fmt::join(pixel, " "))});
}

}  // namespace

bool is_geospatial_tag(const Tag& tag) { return tag.number == Tag::gdal_metadata || is_geotiff_tag(tag); }

void update_geospatial_tags(Page& output, const PageChange& change) {
    std::vector<Tag>& tags = output.tags;
    GdalItems before;
    if (const auto tag = std::ranges::find(tags, Tag::gdal_metadata, &Tag::number); tag != tags.end()) {
        const std::optional parsed = parse_gdal_items(tag->string());
        before = parsed.value_or(GdalItems());
        if (!parsed && !change.keeps_samples()) {
            change.findings.drop("GDAL metadata items", Cause::damaged);
            tags.erase(tag);
        }
    }
    GdalItems items = update_gdal_items(
        before, vertical_scaling_in(change.input.tags, change.input.format.channels), change);
    insert_nodata_pixel(items, before, output.nodata_pixel);

    update_vertical_scaling(tags, change);
    if (change.moves()) {
        // A flip or a rotation turns the grid into a matrix, whose Z terms GDAL does not read. They are
        // therefore also stored as items.
        const GdalItems vertical = vertical_scaling_in(tags, output.format.channels);
        update_georeferencing(tags, change.transform, change.findings);
        if (!change.transform.keeps_orientation()) items = overlay_items(vertical, items);
    }
    if (items != before) set_gdal_items(tags, items);
}

}  // namespace pixweld
