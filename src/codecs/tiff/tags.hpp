// Metadata out of one TIFF and into another.
#pragma once

#include <string>
#include <vector>

#include "codecs/page.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

/// Fills in the tags and the nodata value of `page`, and returns the names of the tags that are not kept.
std::vector<std::string> read_tags(const Handle& handle, Page& page);

void write_tags(Handle& handle, const Page& page);

bool is_georeferenced(const Page& page);

/// Empty if the page has none.
std::string_view description_of(const Page& page);

}  // namespace pixweld::tiff
