// Reads and writes the rational polynomial coefficients (RPC) that georeference a satellite image, in their
// three textual forms: an .RPB file, an _rpc.txt file, and GDAL's items.
#pragma once

#include <array>

#include "codecs/sidecars/gdal_items.hpp"

namespace pixweld {

/// In the order of TIFF's tag 50844: two errors, five offsets, five scales, and four polynomials of 20 terms.
using Rpc = std::array<double, 92>;

/// Accepts either kind of file. Unset if a coefficient is missing.
std::optional<Rpc> parse_rpc_file(std::string_view text);

/// Replaces the coefficients in `text`, which `parse_rpc_file` must accept. Everything else is preserved.
std::string rpc_file_with(std::string_view text, const Rpc& rpc);

/// Unset if a coefficient is missing.
std::optional<Rpc> rpc_in(const GdalItems& items);
GdalItems rpc_items(const Rpc& rpc);

}  // namespace pixweld
