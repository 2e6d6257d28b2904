// The rules for GDAL's items, in a TIFF's tag or in an .aux.xml.
//
//   Scale, offset, unit                 stay while the steps keep units, and follow a change of type
//   Categories, colours, attributes     stay while the codes do
//   Statistics, histograms              are derived, and go once a sample changes
//   RPC and geolocation                 follow the geometry
//   Any item of a band                  follows its channel
#pragma once

#include "codecs/sidecars/gdal_items.hpp"
#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// Whether numbers mean what they did, but for the `gain` of a change of type.
bool keeps_units_up_to_gain(const PageChange& change);

/// Whether every sample of the result is a code of the input, as class codes must be.
bool keeps_codes(const PageChange& change);

/// Whether `item` can be made again from the image.
bool is_derived(const GdalItem& item);

/// The items of the result, without NODATA_VALUES, which the page has. `overridden` are the input's items
/// that count where `items` are silent.
GdalItems follow_gdal_items(GdalItems items, const GdalItems& overridden, const PageChange& change);

}  // namespace pixweld
