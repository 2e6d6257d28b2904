// Decides which of a map's metadata goes into the output itself, and which goes beside it.
//
// While the format stays, each source follows the steps on its own and stays where it was. When it changes,
// the source that GDAL believes counts. A TIFF then takes it into its tags, and a PNG, a JPEG or a PNM gets a
// world file, a .prj and an .aux.xml. A pipe has no sidecars, nor has a format that GDAL does not read.
#pragma once

#include "codecs/input.hpp"
#include "files/metadata/tags/change.hpp"
#include "files/policy/file_context.hpp"

namespace pixweld {

/// For the first page, after all other rules. It takes out of `output` what its format's writer would have to
/// drop: GeoTIFF's tags, GDAL's items and `nodata`. It lists the sidecars of an older output for removal, and
/// writes nothing yet.
void plan_sidecars(const Input& input, Page& output, Container container, const PageChange& change,
                   const FileContext& context, SidecarChanges& sidecars);

}  // namespace pixweld
