// The rules for a map's metadata: its place on the ground, and GDAL's items.
#pragma once

#include "batch/file_context.hpp"
#include "batch/tags/change.hpp"
#include "codecs/input.hpp"

namespace pixweld {

/// Whether `follow_map_tags` is the rule for `tag`.
bool is_map_tag(const Tag& tag);

void follow_map_tags(Page& output, const PageChange& change);

/// For the first page, after all other rules. Moves what belongs beside the image out of `output`, and lists
/// the sidecars of an older output for removal. It writes nothing yet.
void plan_sidecars(const Input& input, Page& output, Container container, const PageChange& change,
                   const FileContext& context, SidecarChanges& sidecars);

}  // namespace pixweld
