// Edits MapInfo's .tab and ESRI's .vat.dbf sidecars. All other bytes of the files are preserved.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace pixweld {

/// Makes the table refer to `image`, and maps each control point's column and row through `move`.
std::string edit_mapinfo_table(std::string_view table, std::string_view image,
                               const std::function<std::array<double, 2>(std::array<double, 2>)>& move);

/// Blanks the COUNT column, in which a dBASE attribute table counts the pixels of each value.
std::string without_cell_counts(std::string table);

}  // namespace pixweld
