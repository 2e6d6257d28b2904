// Updates GDAL's metadata items, which are in a TIFF tag or in an .aux.xml. As in GDAL, "band" means a
// channel here.
//
//   Scale, offset, unit               kept if the steps keep units, and updated for a change of type
//   Categories, colours, attributes   kept if the stored values are
//   Statistics, histograms            derived data, dropped once any sample changes
//   RPC and geolocation               updated for the new geometry
//   Any item of a band                moved along with its channel
#pragma once

#include "codecs/sidecars/gdal_items.hpp"
#include "files/metadata/tags/page_change.hpp"

namespace pixweld {

/// Whether values keep their unit, apart from the `gain` of a change of type.
bool keeps_units_up_to_gain(const PageChange& change);

/// Whether every sample of the result is an unchanged stored value of the input, as class labels require.
bool keeps_stored_values(const PageChange& change);

/// Whether `item` can be recomputed from the image.
bool is_derived(const GdalItem& item);

/// Returns the items for the result, without NODATA_VALUES, which is kept in the Page. `overridden` are the
/// input's items of lower precedence, which apply where `items` has no value.
GdalItems update_gdal_items(GdalItems items, const GdalItems& overridden, const PageChange& change);

}  // namespace pixweld
