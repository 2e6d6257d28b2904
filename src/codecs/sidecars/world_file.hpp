// Parses and builds ESRI's world files: six lines of numbers that map the centres of an image's pixels to
// ground coordinates.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace pixweld {

/// As in GDAL: X = t[0] + column t[1] + row t[2], and Y = t[3] + column t[4] + row t[5]. Columns and rows
/// count from the corner of the first pixel.
using GeoTransform = std::array<double, 6>;

/// Accepts a byte order mark, any line endings, blank lines and decimal commas. Unset if `text` is damaged.
std::optional<GeoTransform> parse_world_file(std::string_view text);

std::string world_file_text(const GeoTransform& transform);

}  // namespace pixweld
