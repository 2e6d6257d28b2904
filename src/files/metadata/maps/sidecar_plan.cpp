#include "files/metadata/maps/sidecar_plan.hpp"

#include <fmt/format.h>

#include "files/metadata/georeferencing.hpp"
#include "files/metadata/maps/carried_sidecars.hpp"
#include "files/metadata/maps/crs.hpp"
#include "files/metadata/maps/sidecar_files.hpp"
#include "files/metadata/tags/gdal_metadata.hpp"
#include "files/metadata/tags/geospatial_tags.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

bool has_position(const AuxXml& metadata) {
    return metadata.transform || !metadata.points.empty() || rpc_in(metadata.items);
}

std::string wkt_of(const Sidecar* projection) {
    return projection != nullptr ? wkt_in(projection->content) : "";
}

class SidecarPlanner {
public:
    SidecarPlanner(const Input& input, Page& output, Container container, const PageChange& change)
        : input_sidecars_(input.sidecars),
          input_container_(input.contents().container),
          output_(output),
          container_(container),
          change_(change),
          is_first_page_(is_first_page(input, change)) {
        update_sidecars();
    }

    /// `output_path` is empty if the output cannot have sidecars.
    WantedSidecars plan(const std::filesystem::path& input_path,
                        const std::filesystem::path& output_path) && {
        can_have_sidecars_ = !output_path.empty();
        carry_files(input_path, output_path);
        const bool has_geospatial_tags = std::ranges::any_of(output_.tags, is_geospatial_tag);
        if (container_ == Container::tiff) {
            // A Cloud-Optimised GeoTIFF is served without sidecars, so it must hold everything itself.
            const bool becomes_cog =
                output_.storage.cloud_optimized && !change_.input.storage.cloud_optimized;
            if (!input_sidecars_.files.empty() &&
                (input_container_ != container_ || becomes_cog || !can_have_sidecars_))
                embed_in_tiff();
        } else if (!can_have_sidecars_) {
            report_lost_georeferencing();
        } else {
            if (input_container_ != container_ || has_geospatial_tags) move_to_sidecars();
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

    /// The GDAL items that the page's own tags hold or imply.
    static GdalItems items_inside(const Page& page) {
        return overlay_items(vertical_scaling_in(page.tags, page.format.channels), gdal_items_in(page.tags));
    }

    /// Updates the sidecars that stay files of the same kind. See carried_sidecars.hpp.
    void carry_files(const std::filesystem::path& input_path, const std::filesystem::path& output_path) {
        for (const Sidecar& file : input_sidecars_.files) {
            const SidecarKind kind = file.name.kind;
            if (!is_first_page_ && kind != SidecarKind::projection) continue;
            std::optional content =
                update_carried_sidecar(file, change_, input_path, output_path, container_);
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
        const AuxXml inside = georeferencing_in(output_.tags);
        AuxXml metadata = wanted_.aux;
        if (wanted_.world_transform && world_file_comes_first(input_container_))
            metadata.transform = wanted_.world_transform;
        if (!metadata.transform)
            metadata.transform = inside.transform ? inside.transform : wanted_.world_transform;
        if (metadata.points.empty()) metadata.points = inside.points;
        GdalItems items = overlay_items(items_inside(output_), inside.items);
        if (rpc_) items = overlay_items(std::move(items), rpc_items(*rpc_));
        metadata.items = overlay_items(std::move(items), metadata.items);
        return metadata;
    }

    /// The coordinate system that applies. Control points have their own, which is used if there is no
    /// geotransform.
    static Crs& effective_crs(AuxXml& metadata) {
        return metadata.transform || metadata.points.empty() ? metadata.crs : metadata.points_crs;
    }

    /// Stores in the output's tags as much of the merged metadata as they can hold.
    void embed_in_tiff() {
        AuxXml metadata = merged();
        const bool has_keys = !GeoKeys(output_.tags).directory.empty();
        const Sidecar* const projection = input_sidecars_.find(SidecarKind::projection);
        Crs& crs = effective_crs(metadata);
        if (crs.definition.empty() && !has_keys) crs.definition = wkt_of(projection);
        const bool is_embedded = embed_crs(crs, output_.tags);
        if (has_position(metadata)) embed_georeferencing(metadata, output_.tags);

        const auto needs_sidecar = [](const GdalItem& item) {
            return item.role == "nodata" || item.role == "element" || item.role == "rat";
        };
        GdalItems items = metadata.items;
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
            (&crs == &metadata.crs ? wanted_.aux.crs : wanted_.aux.points_crs) = crs;
        // GDAL ranks the sources differently for a TIFF, so all of them are given the same geotransform.
        if (wanted_.aux.transform) wanted_.aux.transform = metadata.transform;
        if (wanted_.world_transform) wanted_.world_transform = metadata.transform;
    }

    /// Moves the merged metadata out of the output's tags, into a world file, a .prj and an .aux.xml.
    void move_to_sidecars() {
        AuxXml metadata = merged();
        const Sidecar* const projection = input_sidecars_.find(SidecarKind::projection);
        Crs& crs = effective_crs(metadata);
        std::string full_wkt = crs.definition;
        if (full_wkt.empty()) {
            try {
                const KeyedCrs keyed = crs_of_keys(GeoKeys(output_.tags));
                crs = keyed.as_gdal_reads_it;
                full_wkt = keyed.with_vertical;
            } catch (const FileError& error) {
                change_.findings.lose(
                    fmt::format("the result has no coordinate system, as {}", error.what()));
            }
        }
        if (full_wkt.empty()) crs.definition = wkt_of(projection);
        if (!full_wkt.empty() && metadata.transform && projection == nullptr)
            wanted_.files.push_back({{SidecarKind::projection, ".prj", /*replaces_extension=*/true},
                                     full_wkt + "\n",
                                     /*is_needed=*/false});
        wanted_.world_transform = metadata.transform;
        wanted_.aux = std::move(metadata);
        std::erase_if(output_.tags, is_geospatial_tag);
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
        AuxXml metadata = merged();
        const bool has_crs = !effective_crs(metadata).definition.empty() ||
                             input_sidecars_.find(SidecarKind::projection) != nullptr ||
                             GeoKeys(output_.tags).code(GeoKeys::model_type);
        if (has_position(metadata) || has_crs)
            change_.findings.drop(has_position(metadata) ? "position on the ground" : "coordinate system",
                                  Cause::container);
        const auto is_content = [](const GdalItem& item) {
            return !is_derived(item) && item.domain != "RPC" && item.name != "AREA_OR_POINT";
        };
        if (std::ranges::any_of(metadata.items, is_content))
            change_.findings.drop("GDAL metadata items", Cause::container);
        std::erase_if(output_.tags, is_geospatial_tag);
    }

    const Sidecars& input_sidecars_;
    const Container input_container_;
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
    const std::filesystem::path output_path = has_sidecars(container) ? context.output : "";
    WantedSidecars wanted = SidecarPlanner(input, output, container, change).plan(context.input, output_path);
    if (output_path.empty()) return;
    wanted.container = container;
    wanted.has_own_transform = georeferencing_in(output.tags).transform.has_value();
    if (const Sidecar* const world_file = input.sidecars.find(SidecarKind::world_file))
        wanted.world_file_ending = world_file->name.ending;
    arrange_sidecars(wanted, context, change.findings, sidecars);
}

}  // namespace pixweld
