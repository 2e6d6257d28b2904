// Updates the XMP properties that hold positions or lengths in the picture, after a crop, resize, flip or
// rotation.
#pragma once

#include "codecs/photo/xmp.hpp"
#include "files/metadata/tags/page_change.hpp"

namespace pixweld {

/// Updates `property`. If that is not possible, reports it as dropped and returns false.
bool update_xmp_geometry(xmp::Property& property, const PageChange& change);

/// The part of `update_xmp_geometry` for faces and other marked regions. Returns true for any other property.
bool update_xmp_regions(xmp::Property& property, const PageChange& change);

/// The numbers in an XMP array or in comma-separated text. Empty if it holds anything else.
std::vector<double> numbers_of(const xmp::Value& value);

/// Replaces the numbers that `numbers_of` returned with the same number of new ones.
void set_numbers(xmp::Value value, const std::vector<double>& numbers);

}  // namespace pixweld
