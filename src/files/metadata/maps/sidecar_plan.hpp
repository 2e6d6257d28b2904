// Decides which geospatial metadata goes into the output file itself, and which goes into sidecars.
//
// If the file format stays the same, each source of metadata (tags, world file, .aux.xml) is updated
// separately and stays where it was. If the format changes, the source to which GDAL gives precedence is
// used. A TIFF then stores it in its tags, while a PNG, JPEG or PNM gets a world file, a .prj and an
// .aux.xml. Pipes, and formats that GDAL does not read, get no sidecars.
#pragma once

#include "codecs/input.hpp"
#include "files/metadata/tags/page_change.hpp"
#include "files/policy/file_context.hpp"

namespace pixweld {

/// Call this for the first page, after all other metadata rules. It removes from `output` what the format's
/// writer could not store: GeoTIFF tags, GDAL items and `nodata`. It adds the sidecars to write, and those of
/// an older output to remove, to `sidecars`, but changes no file.
void plan_sidecars(const Input& input, Page& output, Container container, const PageChange& change,
                   const FileContext& context, SidecarChanges& sidecars);

}  // namespace pixweld
