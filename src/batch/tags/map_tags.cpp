#include "batch/tags/map_tags.hpp"

#include "batch/georeferencing.hpp"

namespace pixweld {

bool follow_gdal_metadata(Tag& tag, const PageChange& change);

bool is_map_tag(const Tag& tag) { return tag.number == Tag::gdal_metadata; }

void follow_map_tags(Page& output, const PageChange& change) {
    const auto items = std::ranges::find(output.tags, Tag::gdal_metadata, &Tag::number);
    if (items != output.tags.end() && !follow_gdal_metadata(*items, change)) {
        change.findings.drop(items->name, Cause::outdated);
        output.tags.erase(items);
    }
    if (change.moves()) follow_georeferencing(output.tags, change.placement, change.findings);
}

void plan_sidecars(const Input& /*input*/, Page& /*output*/, Container /*container*/,
                   const PageChange& /*change*/, const FileContext& /*context*/,
                   SidecarChanges& /*sidecars*/) {}

}  // namespace pixweld
