#include "files/metadata/maps/sidecar_plan.hpp"

#include <fmt/format.h>

#include "files/metadata/georeferencing.hpp"
#include "files/metadata/maps/carried_sidecars.hpp"
#include "files/metadata/maps/crs.hpp"
#include "files/metadata/maps/sidecar_files.hpp"
#include "files/metadata/tags/gdal_metadata.hpp"
#include "files/metadata/tags/map_tags.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

bool has_position(const AuxXml& map) { return map.transform || !map.points.empty() || rpc_in(map.items); }

std::string wkt_of(const Sidecar* projection) {
    return projection != nullptr ? wkt_in(projection->content) : "";
}

class SidecarPlanner {
public:
    SidecarPlanner(const Input& input, Page& output, Container container, const PageChange& change)
        : input_sidecars_(input.sidecars),
          source_(input.contents().container),
          output_(output),
          container_(container),
          change_(change),
          is_first_page_(is_first_page(input, change)) {
        update_sidecars();
    }

    /// `from` is the input's path. `beside` is the output's path, or empty if it cannot have sidecars.
    WantedSidecars plan(const std::filesystem::path& from, const std::filesystem::path& beside) && {
        can_have_sidecars_ = !beside.empty();
        carry_files(from, beside);
        const bool has_map_tags = std::ranges::any_of(output_.tags, is_map_tag);
        if (container_ == Container::tiff) {
            // A Cloud-Optimised GeoTIFF is served without sidecars, so it must hold everything itself.
            const bool becomes_cog =
                output_.storage.cloud_optimized && !change_.input.storage.cloud_optimized;
            if (!input_sidecars_.files.empty() &&
                (source_ != container_ || becomes_cog || !can_have_sidecars_))
                embed_in_tiff();
        } else if (!can_have_sidecars_) {
            report_lost_georeferencing();
        } else {
            if (source_ != container_ || has_map_tags) move_to_sidecars();
            move_nodata_to_sidecar();
        }
        // JPEG compression changes the samples, which invalidates statistics. Statistics alone also do not
        // justify a new .aux.xml.
        GdalItems& items = wanted_.aux.items;
        if (container_ == Container::jpeg || (!has_own_aux() && std::ranges::all_of(items, is_derived)))
            std::erase_if(items, is_derived);
        return std::move(wanted_);
    }

private:
    static bool is_first_page(const Input& input, const PageChange& change) {
        return input.sidecars.files.empty() || &change.input == &input.contents().pages.front();
    }

    bool has_own_aux() const { return input_sidecars_.find(SidecarKind::aux_xml) != nullptr; }

    /// GDAL applies a world file to every page, but all other sidecars to the first page only.
    void update_sidecars() {
        const PixelTransform& pixel_transform = change_.transform;
        if (input_sidecars_.world_transform)
            wanted_.world_transform = moved_transform(*input_sidecars_.world_transform, pixel_transform);
        if (!is_first_page_ || !has_own_aux()) return;
        AuxXml& aux = wanted_.aux = input_sidecars_.aux;
        if (aux.transform) aux.transform = moved_transform(*aux.transform, pixel_transform);
        for (ControlPoint& point : aux.points)
            point.position = moved_position(point.position, pixel_transform);
        aux.items = update_gdal_items(std::move(aux.items), items_inside(change_.input), change_);
    }

    static GdalItems items_inside(const Page& page) {
        return overlay_items(vertical_scaling_in(page.tags, page.format.channels), gdal_items_in(page.tags));
    }

    void carry_files(const std::filesystem::path& from, const std::filesystem::path& beside) {
        for (const Sidecar& file : input_sidecars_.files) {
            const SidecarKind kind = file.name.kind;
            if (!is_first_page_ && kind != SidecarKind::projection) continue;
            std::optional content = update_carried_sidecar(file, change_, from, beside, container_);
            if (!content) continue;
            if (kind == SidecarKind::rpc && !rpc_) rpc_ = parse_rpc_file(*content);
            // GDAL reads an RPC file only beside a TIFF. For other formats, its coefficients become GDAL
            // items.
            if (can_have_sidecars_ && (kind != SidecarKind::rpc || container_ == Container::tiff)) {
                wanted_.files.push_back({file.name, std::move(*content)});
            } else if (kind != SidecarKind::rpc && kind != SidecarKind::projection &&
                       kind != SidecarKind::table_encoding) {
                change_.findings.drop(name_of(file.name), Cause::container);
            }
        }
    }

    /// The metadata that GDAL would see for the result if the format stayed the same, except for a coordinate
    /// system that only the GeoTIFF keys define.
    AuxXml merged() const {
        const AuxXml inside = position_in(output_.tags);
        AuxXml map = wanted_.aux;
        if (wanted_.world_transform && world_file_comes_first(source_))
            map.transform = wanted_.world_transform;
        if (!map.transform) map.transform = inside.transform ? inside.transform : wanted_.world_transform;
        if (map.points.empty()) map.points = inside.points;
        GdalItems items = overlay_items(items_inside(output_), inside.items);
        if (rpc_) items = overlay_items(std::move(items), rpc_items(*rpc_));
        map.items = overlay_items(std::move(items), map.items);
        return map;
    }

    /// The coordinate system that applies. Control points have their own, which is used if there is no
    /// geotransform.
    static Crs& effective_crs(AuxXml& map) {
        return map.transform || map.points.empty() ? map.crs : map.points_crs;
    }

    void embed_in_tiff() {
        AuxXml map = merged();
        const bool has_keys = !GeoKeys(output_.tags).directory.empty();
        const Sidecar* const projection = input_sidecars_.find(SidecarKind::projection);
        Crs& crs = effective_crs(map);
        if (crs.definition.empty() && !has_keys) crs.definition = wkt_of(projection);
        const bool is_embedded = embed_crs(crs, output_.tags);
        if (has_position(map)) embed_position(map, output_.tags);

        const auto needs_sidecar = [](const GdalItem& item) {
            return item.role == "nodata" || item.role == "element" || item.role == "rat";
        };
        GdalItems items = map.items;
        std::erase_if(items, [&](const GdalItem& item) {
            if (needs_sidecar(item) && !is_derived(item) && !can_have_sidecars_)
                change_.findings.drop(name_of({SidecarKind::aux_xml, ".aux.xml"}, item.name),
                                      Cause::container);
            return needs_sidecar(item) || is_derived(item) || item.domain == "RPC" ||
                   item.name == "AREA_OR_POINT";
        });
        set_gdal_items(output_.tags, items);

        const bool has_crs = !crs.definition.empty() || (projection != nullptr && !has_keys);
        if (has_crs && !is_embedded && !can_have_sidecars_)
            change_.findings.drop("coordinate system", Cause::container);
        if (!is_embedded && !crs.definition.empty())
            (&crs == &map.crs ? wanted_.aux.crs : wanted_.aux.points_crs) = crs;
        // GDAL ranks the sources differently for a TIFF, so all of them are given the same geotransform.
        if (wanted_.aux.transform) wanted_.aux.transform = map.transform;
        if (wanted_.world_transform) wanted_.world_transform = map.transform;
    }

    void move_to_sidecars() {
        AuxXml map = merged();
        const Sidecar* const projection = input_sidecars_.find(SidecarKind::projection);
        Crs& crs = effective_crs(map);
        std::string whole = crs.definition;
        if (whole.empty()) {
            try {
                const KeyedCrs keyed = crs_of_keys(GeoKeys(output_.tags));
                crs = keyed.as_gdal_reads_it;
                whole = keyed.with_vertical;
            } catch (const FileError& error) {
                change_.findings.lose(
                    fmt::format("the result has no coordinate system, as {}", error.what()));
            }
        }
        if (whole.empty()) crs.definition = wkt_of(projection);
        if (!whole.empty() && map.transform && projection == nullptr)
            wanted_.files.push_back({{SidecarKind::projection, ".prj", true}, whole + "\n", false});
        wanted_.world_transform = map.transform;
        wanted_.aux = std::move(map);
        std::erase_if(output_.tags, is_map_tag);
    }

    void move_nodata_to_sidecar() {
        if (!output_.nodata) return;
        GdalItems values;
        for (int band = 0; band < output_.format.channels; ++band)
            values.push_back(band_property(band, "nodata", *output_.nodata));
        wanted_.aux.items = overlay_items(std::move(values), wanted_.aux.items);
        output_.nodata.reset();
    }

    /// Reports lost georeferencing in the user's terms. The writer would only list the tags that it drops.
    void report_lost_georeferencing() {
        AuxXml map = merged();
        const bool has_crs = !effective_crs(map).definition.empty() ||
                             input_sidecars_.find(SidecarKind::projection) != nullptr ||
                             GeoKeys(output_.tags).code(GeoKeys::model_type);
        if (has_position(map) || has_crs)
            change_.findings.drop(has_position(map) ? "position on the ground" : "coordinate system",
                                  Cause::container);
        const auto is_content = [](const GdalItem& item) {
            return !is_derived(item) && item.domain != "RPC" && item.name != "AREA_OR_POINT";
        };
        if (std::ranges::any_of(map.items, is_content))
            change_.findings.drop("GDAL metadata items", Cause::container);
        std::erase_if(output_.tags, is_map_tag);
    }

    const Sidecars& input_sidecars_;
    const Container source_;
    Page& output_;
    const Container container_;
    const PageChange& change_;
    const bool is_first_page_;
    bool can_have_sidecars_ = false;
    std::optional<Rpc> rpc_;  ///< The RPC model from an .RPB or _rpc.txt sidecar.
    WantedSidecars wanted_;
};

}  // namespace

void plan_sidecars(const Input& input, Page& output, Container container, const PageChange& change,
                   const FileContext& context, SidecarChanges& sidecars) {
    const std::filesystem::path beside = has_sidecars(container) ? context.output : "";
    WantedSidecars wanted = SidecarPlanner(input, output, container, change).plan(context.input, beside);
    if (beside.empty()) return;
    wanted.container = container;
    wanted.has_own_transform = position_in(output.tags).transform.has_value();
    if (const Sidecar* const world_file = input.sidecars.find(SidecarKind::world_file))
        wanted.world_file_ending = world_file->name.ending;
    arrange_sidecars(wanted, context, change.findings, sidecars);
}

}  // namespace pixweld
