#include "files/metadata/maps/carried_sidecars.hpp"

#include "codecs/sidecars/tables.hpp"
#include "files/metadata/georeferencing.hpp"
#include "files/metadata/tags/gdal_metadata.hpp"
#include "files/metadata/tags/tag_rules.hpp"

namespace pixweld {
namespace {

std::optional<std::string> updated_xmp_file(const std::string& content, const PageChange& change) {
    Tag tag{.number = Tag::xmp, .type = Tag::bytes, .name = "XMP"};
    tag.set_numbers(std::vector(content.begin(), content.end()));
    return update_xmp(tag, change) ? std::optional(std::string(tag.string())) : std::nullopt;
}

}  // namespace

std::optional<std::string> update_carried_sidecar(const Sidecar& file, const PageChange& change,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output, Container container) {
    const auto keep_if = [&](bool stays_valid, Cause cause, Role role = Role::content) {
        if (!stays_valid) change.findings.drop(name_of(file.name), cause, role);
        return stays_valid ? std::optional(file.content) : std::nullopt;
    };
    const bool keeps_classes = keeps_stored_values(change) && change.keeps_channels;
    switch (file.name.kind) {
        case SidecarKind::projection: return file.content;
        case SidecarKind::rpc:
            if (!change.moves()) return file.content;
            return rpc_file_with(file.content,
                                 moved_rpc(parse_rpc_file(file.content).value(), change.transform));
        case SidecarKind::mapinfo:
            // GDAL reads a MapInfo .tab only beside a TIFF or a JPEG.
            if (container != Container::tiff && container != Container::jpeg)
                return keep_if(/*stays_valid=*/false, Cause::container);
            return edit_mapinfo_table(
                file.content, output.filename().native(),
                [&](std::array<double, 2> position) { return moved_position(position, change.transform); });
        case SidecarKind::erdas:
            // An ERDAS .aux contains the name of its image, and may hold overviews.
            return keep_if(change.keeps_samples() && input.filename() == output.filename(), Cause::outdated);
        case SidecarKind::attribute_table:
            if (keeps_classes && change.moves()) return without_cell_counts(file.content);
            return keep_if(keeps_classes, Cause::requested);
        case SidecarKind::table_encoding: return keep_if(keeps_classes, Cause::requested, Role::derived);
        case SidecarKind::xmp:
            if (std::optional content = updated_xmp_file(file.content, change)) return content;
            return keep_if(/*stays_valid=*/false, Cause::outdated);
        case SidecarKind::scene:
            // An .IMD states the size, the corner coordinates and the calibration of each band.
            return keep_if(!change.moves() && change.keeps_units() && change.keeps_channels, Cause::outdated);
        case SidecarKind::catalogue:
            // ArcGIS's .xml may state the bounds.
            return keep_if(change.transform.only_scales(), Cause::outdated);
        default: return std::nullopt;
    }
}

}  // namespace pixweld
