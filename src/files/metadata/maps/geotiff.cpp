#include "files/metadata/maps/geotiff.hpp"

#include <fmt/format.h>

#include <cmath>

#include "codecs/exif/catalog.hpp"
#include "core/text.hpp"

namespace pixweld {
namespace {

template <class Number>
std::vector<Number> numbers_of_tag(const std::vector<Tag>& tags, std::uint32_t number, int type) {
    const auto tag = std::ranges::find(tags, number, &Tag::number);
    return tag != tags.end() && tag->type == type ? tag->template numbers<Number>() : std::vector<Number>();
}

/// Replaces or adds a tag, or removes it if `values` is empty.
template <class Number>
void replace_tag(std::vector<Tag>& tags, std::uint32_t number, int type, const std::vector<Number>& values) {
    std::erase_if(tags, [&](const Tag& tag) { return tag.number == number; });
    if (values.empty()) return;
    tags.push_back({.number = number, .type = type, .name = exif::name_of_tag(number)});
    tags.back().set_numbers(values);
}

/// The EPSG code at the end of the WKT's outermost node, as in AUTHORITY["EPSG","4326"]].
std::optional<std::uint16_t> final_epsg_code(std::string wkt) {
    std::erase_if(wkt, [](char symbol) { return has_substring(" \t\r\n\"", {&symbol, 1}); });
    constexpr std::string_view opening = "[EPSG,", closing = "]]";
    const std::size_t start = wkt.rfind(opening);
    if (start == std::string::npos || !wkt.ends_with(closing)) return std::nullopt;
    wkt.resize(wkt.size() - closing.size());
    const auto code = parse_exactly<std::int16_t>(std::string_view(wkt).substr(start + opening.size()));
    return code > 0 ? std::optional<std::uint16_t>(code) : std::nullopt;
}

}  // namespace

GeoKeys::GeoKeys(const std::vector<Tag>& tags)
    : directory(numbers_of_tag<std::uint16_t>(tags, Tag::geo_keys, Tag::shorts)),
      doubles(numbers_of_tag<double>(tags, geo_doubles_tag, Tag::doubles)) {
    const std::vector letters = numbers_of_tag<char>(tags, geo_text_tag, Tag::text);
    texts.assign(letters.begin(), std::ranges::find(letters, '\0'));
}

std::optional<std::array<std::size_t, 2>> GeoKeys::entry(Key key, std::uint32_t location) const {
    for (std::size_t n = 4; n + 4 <= directory.size(); n += 4) {
        if (directory[n] == key && directory[n + 1] == location)
            return {{directory[n + 2], directory[n + 3]}};
    }
    return std::nullopt;
}

std::optional<int> GeoKeys::code(Key key) const {
    const std::optional found = entry(key, 0);
    return found ? std::optional(static_cast<int>(found->back())) : std::nullopt;
}

std::optional<double> GeoKeys::number(Key key) const {
    const std::optional found = entry(key, geo_doubles_tag);
    return found && found->back() < doubles.size() ? std::optional(doubles[found->back()]) : std::nullopt;
}

std::string GeoKeys::text(Key key) const {
    const std::optional found = entry(key, geo_text_tag);
    if (!found || found->back() > texts.size()) return "";
    std::string value = texts.substr(found->back(), found->front());
    if (value.ends_with('|')) value.pop_back();
    return value;
}

ModelTags::ModelTags(const std::vector<Tag>& tags)
    : scale(numbers_of_tag<double>(tags, Tag::model_pixel_scale, Tag::doubles)),
      tiepoints(numbers_of_tag<double>(tags, Tag::model_tiepoint, Tag::doubles)),
      matrix(numbers_of_tag<double>(tags, Tag::model_transformation, Tag::doubles)) {
    if (scale.size() < 2) scale.clear();
    tiepoints.resize(tiepoints.size() - tiepoints.size() % tiepoint_size);
    if (matrix.size() != 16) matrix.clear();
    const std::vector coefficients = numbers_of_tag<double>(tags, Tag::rpc_coefficients, Tag::doubles);
    if (coefficients.size() == Rpc().size()) std::ranges::copy(coefficients, rpc.emplace().begin());
}

void ModelTags::store_in(std::vector<Tag>& tags) const {
    replace_tag(tags, Tag::model_pixel_scale, Tag::doubles, scale);
    replace_tag(tags, Tag::model_tiepoint, Tag::doubles, tiepoints);
    replace_tag(tags, Tag::model_transformation, Tag::doubles, matrix);
    replace_tag(tags, Tag::rpc_coefficients, Tag::doubles,
                rpc ? std::vector(rpc->begin(), rpc->end()) : std::vector<double>());
}

std::vector<double> ModelTags::matrix_of_grid() const {
    std::vector<double> result(16);
    for (std::size_t n = 0; n < 3; ++n) {
        const double step = n >= scale.size() ? 0 : n == 1 ? -std::abs(scale[n]) : scale[n];
        // These are row n's element on the diagonal, and its translation.
        result[5 * n] = step;
        result[4 * n + 3] = tiepoints[3 + n] - tiepoints[n] * step;
    }
    result.back() = 1;
    return result;
}

bool is_geotiff_tag(const Tag& tag) {
    constexpr std::array numbers = {Tag::model_pixel_scale, Tag::model_tiepoint, Tag::model_transformation,
                                    Tag::geo_keys,          geo_doubles_tag,     geo_text_tag,
                                    Tag::rpc_coefficients};
    return std::ranges::count(numbers, tag.number) > 0;
}

GdalItems vertical_scaling_in(const std::vector<Tag>& tags, int channels) {
    if (channels != 1 || !GeoKeys(tags).shows_vertical_crs()) return {};
    const ModelTags model(tags);
    if (!model.is_grid() || model.scale.size() < 3) return {};
    const std::vector matrix = model.matrix_of_grid();
    const double scale = matrix[10], offset = matrix[11];
    if ((scale == 0 || scale == 1) && offset == 0) return {};
    return {band_property(0, "offset", fmt::format("{}", offset)),
            band_property(0, "scale", fmt::format("{}", scale))};
}

AuxXml georeferencing_in(const std::vector<Tag>& tags) {
    const ModelTags model(tags);
    const bool is_point = GeoKeys(tags).pixel_is_point();
    const double half = is_point ? 0.5 : 0;
    AuxXml position;
    if (const std::vector matrix = model.is_grid() ? model.matrix_of_grid() : model.matrix; !matrix.empty()) {
        position.transform = {matrix[3] - (half * matrix[0] + half * matrix[1]), matrix[0], matrix[1],
                              matrix[7] - (half * matrix[4] + half * matrix[5]), matrix[4], matrix[5]};
    }
    for (std::size_t n = 0; !position.transform && n < model.tiepoints.size(); n += tiepoint_size) {
        const double* const point = &model.tiepoints[n];
        position.points.push_back({{point[0] + half, point[1] + half},
                                   {point[3], point[4], point[5]},
                                   std::to_string(n / tiepoint_size + 1)});
    }
    if (model.rpc) position.items = rpc_items(*model.rpc);
    if (is_point) position.items.push_back({"AREA_OR_POINT", "Point"});
    return position;
}

void embed_georeferencing(const AuxXml& position, std::vector<Tag>& tags) {
    const double half = GeoKeys(tags).pixel_is_point() ? 0.5 : 0;
    ModelTags model;
    model.rpc = rpc_in(position.items);
    if (position.transform) {
        const GeoTransform& terms = *position.transform;
        const double x = terms[0] + half * (terms[1] + terms[2]), y = terms[3] + half * (terms[4] + terms[5]);
        if (terms[1] > 0 && terms[2] == 0 && terms[4] == 0 && terms[5] < 0) {
            model.scale = {terms[1], -terms[5], 0};
            model.tiepoints = {0, 0, 0, x, y, 0};
        } else {
            model.matrix = {terms[1], terms[2], 0, x, terms[4], terms[5], 0, y, 0, 0, 0, 0, 0, 0, 0, 1};
        }
    } else {
        for (const ControlPoint& point : position.points) {
            model.tiepoints.insert(model.tiepoints.end(),
                                   {point.position[0] - half, point.position[1] - half, 0, point.ground[0],
                                    point.ground[1], point.ground[2]});
        }
    }
    model.store_in(tags);
}

bool embed_crs(const Crs& crs, std::vector<Tag>& tags) {
    const bool is_projected = crs.definition.starts_with("PROJCS") || crs.definition.starts_with("PROJCRS");
    const std::optional code = final_epsg_code(crs.definition);
    if (!code || !(is_projected || crs.definition.starts_with("GEOGCS")) || !crs.epoch.empty()) return false;
    const std::uint16_t model = is_projected ? 1 : 2, raster = GeoKeys(tags).pixel_is_point() ? 2 : 1;
    const GeoKeys::Key system = is_projected ? GeoKeys::projected_crs : GeoKeys::geographic_crs;
    std::vector<std::uint16_t> directory = {1, 1, 0, 3};  // The version, and the number of keys.
    for (const auto& [key, value] : {std::pair(GeoKeys::model_type, model),
                                     std::pair(GeoKeys::raster_type, raster), std::pair(system, *code)})
        directory.insert(directory.end(), {key, 0, 1, value});
    std::erase_if(tags,
                  [](const Tag& tag) { return tag.number == geo_doubles_tag || tag.number == geo_text_tag; });
    replace_tag(tags, Tag::geo_keys, Tag::shorts, directory);
    return true;
}

}  // namespace pixweld
