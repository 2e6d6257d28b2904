// The fuzz target for sidecar files. Every parser gets the same input, which counts as accepted if any of
// them accepts it.
#include <algorithm>
#include <cmath>

#include "codecs/sidecars/aux_xml.hpp"
#include "codecs/sidecars/rpc.hpp"
#include "codecs/sidecars/tables.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {
namespace {

bool check_world_file(std::string_view input) {
    const std::optional transform = pixweld::parse_world_file(input);
    if (!transform) return false;
    require(std::ranges::all_of(*transform, [](double term) { return std::isfinite(term); }),
            "a transform is finite");
    const std::optional again = pixweld::parse_world_file(pixweld::world_file_text(*transform));
    // Terms 0 and 3 are the origin, which a world file shifts by half a pixel, so it may be rounded.
    for (const std::size_t step : {1, 2, 4, 5})
        require(!again || again->at(step) == transform->at(step), "the steps of a transform come back");
    return true;
}

bool check_aux_xml(std::string_view input) {
    const std::optional aux = pixweld::parse_aux_xml(input);
    if (!aux) return false;
    const std::optional again = pixweld::parse_aux_xml(pixweld::aux_xml_text(*aux));
    require(again && again->points.size() == aux->points.size(), "the control points come back");
    pixweld::rpc_in(aux->items);
    pixweld::gdal_items_text(aux->items);
    return true;
}

bool check_gdal_items(std::string_view input) {
    const std::optional items = pixweld::parse_gdal_items(input);
    if (!items) return false;
    require(pixweld::parse_gdal_items(pixweld::gdal_items_text(*items)).has_value(), "items come back");
    pixweld::aux_xml_text({.items = pixweld::overlay_items(*items, *items)});
    return true;
}

bool check_rpc_file(std::string_view input) {
    std::optional rpc = pixweld::parse_rpc_file(input);
    if (!rpc) return false;
    std::fill(rpc->begin() + 2, rpc->end(), 0.25);
    pixweld::rpc_file_with(input, *rpc);
    require(pixweld::rpc_in(pixweld::rpc_items(*rpc)).has_value(), "coefficients come back from items");
    return true;
}

bool check_tables(std::string_view input) {
    const std::string table = pixweld::without_cell_counts(std::string(input));
    require(table.size() == input.size(), "an attribute table keeps its size");
    const auto swap = [](std::array<double, 2> position) { return std::array{position[1], position[0]}; };
    return pixweld::edit_mapinfo_table(input, "b.tif", swap) != input || table != input;
}

}  // namespace

bool sidecars(std::string_view input) {
    bool accepted = false;
    for (const auto check : {check_world_file, check_aux_xml, check_gdal_items, check_rpc_file, check_tables})
        accepted |= check(input);
    return accepted;
}

}  // namespace fuzz
