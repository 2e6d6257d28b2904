#include "files/metadata/tags/gdal_metadata.hpp"

#include <fmt/format.h>

#include "codecs/sidecars/gdal_xml.hpp"
#include "codecs/sidecars/numbers.hpp"
#include "core/formats.hpp"
#include "files/metadata/georeferencing.hpp"

namespace pixweld {
namespace {

/// Whether the input has palette indices and the result has their colours.
bool expands_palette(const PageChange& change) {
    const auto is_color = [&](int source) { return source < 0 || source >= change.input.format.channels; };
    return change.input.palette && !change.output.palette &&
           (change.output.rgb || std::ranges::any_of(change.sources, is_color));
}

/// Whether stored values mean the same in both files, steps aside: no palette is expanded, and the polarity
/// is unchanged.
bool keeps_value_encoding(const PageChange& change) {
    return !expands_palette(change) &&
           change.input.storage.white_is_zero == change.output.storage.white_is_zero;
}

/// The netCDF attribute that an item came from. GDAL may prefix the variable's name, as in "sst#units".
std::string attribute_name(const GdalItem& item) {
    return item.role.empty() ? lower_case(item.name.substr(item.name.find('#') + 1)) : "";
}

/// Whether an item is an attribute of a netCDF coordinate variable, and so does not describe the samples.
bool describes_coordinates(const GdalItem& item) {
    constexpr std::array names = {"x#",    "y#",        "z#",         "lat#",   "lon#",
                                  "time#", "latitude#", "longitude#", "depth#", "level#"};
    const std::string name = lower_case(item.name);
    return std::ranges::any_of(names, [&](const char* start) { return name.starts_with(start); });
}

/// Removes the columns of pixel counts from a raster attribute table. They are histograms, which the steps
/// invalidate.
std::string without_pixel_counts(const std::string& markup) {
    constexpr int pixel_count_usage = 1;
    pugi::xml_document document;
    pugi::xml_node table = parse_gdal_xml(markup, "GDALRasterAttributeTable", document);
    std::vector<bool> is_count;
    const auto remove_counts = [&](pugi::xml_node parent, const char* name) {
        const std::vector<pugi::xml_node> nodes(parent.children(name).begin(), parent.children(name).end());
        for (std::size_t n = 0; n < std::min(nodes.size(), is_count.size()); ++n) {
            if (is_count[n]) parent.remove_child(nodes[n]);
        }
    };
    for (const pugi::xml_node& field : table.children("FieldDefn"))
        is_count.push_back(field.child("Usage").text().as_int() == pixel_count_usage);
    if (std::ranges::count(is_count, true) == 0) return markup;
    remove_counts(table, "FieldDefn");
    for (const pugi::xml_node& row : table.children("Row")) remove_counts(row, "F");
    int index = 0;
    for (const pugi::xml_node& field : table.children("FieldDefn")) field.attribute("index") = index++;
    return xml_text(table);
}

class GdalItemUpdater {
public:
    explicit GdalItemUpdater(const PageChange& change)
        : change_(change),
          keeps_samples_(keeps_stored_values(change) && change.keeps_type() && !change.moves() &&
                         change.input.nodata == change.output.nodata) {}

    /// Appends the updated `item` to `result`: once for each channel that it applies to, or not at all if it
    /// is dropped.
    void update(GdalItem item, GdalItems& result) const {
        // NODATA_VALUES is kept in the Page, and IMAGE_STRUCTURE describes the input's compression.
        if (upper_case(item.name) == "NODATA_VALUES" || item.domain == "IMAGE_STRUCTURE") return;
        if (is_derived(item) && item.role != "colorinterp" && !keeps_samples_) return;
        if (item.band == GdalItem::whole_image) {
            if (update_value_item(item) && update_geometry_item(item)) result.push_back(std::move(item));
            return;
        }
        const std::vector<int> channels = channels_of(item);
        if (channels.empty() || !update_value_item(item)) return;
        for (const int channel : channels) result.emplace_back(item).band = channel;
    }

private:
    /// Reports `part` as dropped, and returns false for the caller to pass on.
    bool drop(std::string part, Cause cause) const {
        change_.findings.drop(std::move(part), cause);
        return false;
    }

    /// The output channels to which an item of an input band applies.
    std::vector<int> channels_of(const GdalItem& item) const {
        const bool is_interpretation = item.role == "colorinterp";
        if (expands_palette(change_)) {
            if (item.name != "ColorTable" && !is_derived(item) && !is_default(item))
                drop("GDAL metadata for the palette's classes", Cause::requested);
            return {};
        }
        const bool was_alpha = item.band == alpha_index(change_.input.format);
        const bool loses_palette = change_.input.palette && !change_.output.palette;
        if (is_interpretation && (loses_palette || change_.input.format.cmyk != change_.output.format.cmyk))
            return {};
        std::vector<int> channels;
        for (int channel = 0; channel < std::ssize(change_.sources); ++channel) {
            const bool is_alpha = channel == alpha_index(change_.output.format);
            if (change_.sources[channel] == item.band && (!is_interpretation || is_alpha == was_alpha))
                channels.push_back(channel);
        }
        // The items of a band that is simply left out go silently. Those of a band that is mixed into another
        // are reported.
        const bool mixes = std::ranges::count(change_.sources, -1) > 0;
        if (channels.empty() && mixes && !is_derived(item) && !is_default(item))
            drop("GDAL metadata for the mixed bands", Cause::requested);
        return channels;
    }

    /// Whether an item is empty or has the default value, which GDAL's writers often store.
    static bool is_default(const GdalItem& item) {
        return item.value.empty() || (item.role == "scale" && leading_number(item.value) == 1) ||
               (item.role == "offset" && leading_number(item.value) == 0);
    }

    /// Updates an item that describes what the samples mean. Returns false if it must be dropped.
    bool update_value_item(GdalItem& item) const {
        const std::string attribute = describes_coordinates(item) ? "" : attribute_name(item);
        const bool is_scale = item.role == "scale" || attribute == "scale_factor";
        if (is_scale || item.role == "offset" || item.role == "unittype" || attribute == "add_offset" ||
            attribute == "units") {
            if (!keeps_units_up_to_gain(change_))
                return !is_default(item) && drop("scale, offset and unit of its values", Cause::requested);
            const std::optional scale = leading_number(item.value);
            if (is_scale && scale && change_.gain != 1) item.value = fmt::format("{}", *scale / change_.gain);
            return true;
        }
        if (attribute.starts_with("valid_") || attribute == "actual_range")
            return (change_.keeps_levels() && keeps_value_encoding(change_)) ||
                   drop("range of valid values", Cause::requested);
        if (attribute == "_fillvalue" || attribute == "missing_value") {
            if (change_.input.nodata == change_.output.nodata) return true;
            item.value = change_.output.nodata.value_or("");
            return !item.value.empty();
        }
        if (item.role == "nodata") return update_band_nodata();
        if (item.role == "rat") {
            if (!keeps_samples_) item.value = without_pixel_counts(item.value);
            return keeps_stored_values(change_) || drop("attribute table", Cause::requested);
        }
        if (item.name == "CategoryNames" || attribute == "flag_values" || attribute == "flag_meanings")
            return keeps_stored_values(change_) || drop("category names", Cause::requested);
        if (item.name == "ColorTable")
            return (change_.keeps_levels() && keeps_value_encoding(change_)) ||
                   drop("colour table", Cause::requested);
        if (item.role != "element" || item.name == "GeodataXform" || change_.keeps_samples()) return true;
        return drop(fmt::format("{:.40} among GDAL's metadata", item.name), Cause::outdated);
    }

    /// A Page has one nodata value for all channels, so per-band nodata items remain only if the bands'
    /// values differ.
    bool update_band_nodata() const {
        if (change_.input.nodata != change_.output.nodata) return false;
        if (!keeps_stored_values(change_)) {
            change_.findings.lose(
                "its bands have different nodata values, so the steps treated these as data: give one value "
                "with `--nodata`");
        }
        return true;
    }

    /// Updates an item that describes where the pixels are. Returns false if it must be dropped.
    bool update_geometry_item(GdalItem& item) const {
        if (!change_.moves()) return true;
        if (item.domain == "TILING_SCHEME") return false;
        if (item.domain == "GEOLOCATION") return update_geolocation(item);
        if (has_substring(item.value, "<SourceGCPs") && !has_substring(item.value, "<CoeffX"))
            return drop("position on the ground from ArcGIS's control points", Cause::outdated);
        if (item.name == "EXIF_PixelXDimension") item.value = std::to_string(change_.output.width);
        if (item.name == "EXIF_PixelYDimension") item.value = std::to_string(change_.output.height);
        return true;
    }

    /// Element n of the longitude and latitude arrays belongs to the pixel at OFFSET + n * STEP.
    bool update_geolocation(GdalItem& item) const {
        if (change_.transform.is_transposed()) return drop("geolocation arrays", Cause::outdated);
        const std::optional number = leading_number(item.value);
        const PixelTransform::Axis& axis = change_.transform.axes.at(item.name.starts_with("PIXEL_") ? 0 : 1);
        if (number && (item.name == "PIXEL_OFFSET" || item.name == "LINE_OFFSET"))
            item.value = fmt::format("{}", axis.to_result(*number) + 0.0);
        if (number && (item.name == "PIXEL_STEP" || item.name == "LINE_STEP"))
            item.value = fmt::format("{}", *number / axis.step);
        return true;
    }

    const PageChange& change_;
    const bool keeps_samples_;
};

/// Adds a scale of 1 to bands that have an offset or a unit but no scale. Their values are measurements, so a
/// change of type needs a scale to update.
void add_implied_scales(GdalItems& items, const GdalItems& overridden, int channels) {
    for (int band = 0; band < channels; ++band) {
        if (find_property(items, band, "scale") != nullptr) continue;
        const GdalItem* const offset = find_property(items, band, "offset");
        const bool has_offset = offset != nullptr && leading_number(offset->value) != 0;
        const bool has_unit = find_property(items, band, "unittype") != nullptr &&
                              find_property(overridden, band, "scale") == nullptr &&
                              find_property(overridden, band, "offset") == nullptr;
        if (has_offset || has_unit) items.push_back(band_property(band, "scale", "1"));
    }
}

void update_rpc_items(GdalItems& items, const PageChange& change) {
    const auto is_rpc = [](const GdalItem& item) { return item.domain == "RPC"; };
    if (!change.moves() || std::ranges::none_of(items, is_rpc)) return;
    if (const std::optional rpc = rpc_in(items)) {
        items = overlay_items(std::move(items), rpc_items(moved_rpc(*rpc, change.transform)));
    } else {
        std::erase_if(items, is_rpc);
        change.findings.drop("RPC sensor model", Cause::damaged);
    }
}

}  // namespace

bool keeps_units_up_to_gain(const PageChange& change) {
    return change.values <= ValueEffect::shifts && keeps_value_encoding(change);
}

bool keeps_stored_values(const PageChange& change) {
    return change.values == ValueEffect::copies && change.gain == 1 && keeps_value_encoding(change);
}

bool is_derived(const GdalItem& item) {
    // These colour interpretations need no item, because the file format implies them.
    constexpr std::array implied = {"undefined", "gray", "palette", "red", "green", "blue", "alpha"};
    if (item.role == "colorinterp") return std::ranges::count(implied, lower_case(item.value)) > 0;
    return item.name.starts_with("STATISTICS_") || (item.role == "element" && item.name == "Histograms");
}

GdalItems update_gdal_items(GdalItems items, const GdalItems& overridden, const PageChange& change) {
    if (change.gain != 1) add_implied_scales(items, overridden, change.input.format.channels);
    update_rpc_items(items, change);
    const GdalItemUpdater updater(change);
    GdalItems result;
    for (GdalItem& item : items) updater.update(std::move(item), result);
    return result;
}

}  // namespace pixweld
