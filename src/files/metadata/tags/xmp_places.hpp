// The properties of XMP that speak of places or lengths in the picture, for when its pixels move.
#pragma once

#include "codecs/photo/xmp.hpp"
#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// Brings `property` up to date. Returns false if it cannot, and has then reported it.
bool follow_xmp_places(xmp::Property& property, const PageChange& change);

/// The same for the faces and other regions that are marked in the picture, and true for any other property.
bool follow_xmp_regions(xmp::Property& property, const PageChange& change);

/// The numbers of an array, or of a text with commas between them. Empty if there is anything else.
std::vector<double> numbers_of(const xmp::Value& value);

/// Replaces the numbers that `numbers_of` gave with as many others.
void set_numbers(xmp::Value value, const std::vector<double>& numbers);

}  // namespace pixweld
