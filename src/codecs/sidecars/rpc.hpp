// The rational polynomial coefficients (RPC) that place a satellite's image on the ground, in their textual
// forms: an .RPB file, an _rpc.txt file, and GDAL's items.
#pragma once

#include <array>

#include "codecs/sidecars/gdal_items.hpp"

namespace pixweld {

/// In the order of TIFF's tag 50844: two errors, five offsets, five scales, and four polynomials of 20 terms.
using Rpc = std::array<double, 92>;

/// Takes either kind of file. Unset if a coefficient is missing.
std::optional<Rpc> parse_rpc_file(std::string_view text);

/// `text`, which `parse_rpc_file` accepts, with other coefficients. All else stays as it is.
std::string rpc_file_with(std::string_view text, const Rpc& rpc);

/// Unset if a coefficient is missing.
std::optional<Rpc> rpc_in(const GdalItems& items);
GdalItems rpc_items(const Rpc& rpc);

}  // namespace pixweld
