// Edits to MapInfo's .tab and to ESRI's .vat.dbf, which leave the rest of their bytes as they are.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace pixweld {

/// Makes the table name `image`, and has `move` give each control point its new column and row.
std::string edit_mapinfo_table(std::string_view table, std::string_view image,
                               const std::function<std::array<double, 2>(std::array<double, 2>)>& move);

/// Empties the column in which a dBASE attribute table counts the pixels of each code.
std::string without_cell_counts(std::string table);

}  // namespace pixweld
