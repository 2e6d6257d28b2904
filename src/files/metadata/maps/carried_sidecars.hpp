// The rules for sidecars that are copied or updated as files of the same kind: .prj, .RPB, _rpc.txt, .tab,
// .aux, .vat.dbf, .xmp, .IMD and ArcGIS's .xml.
#pragma once

#include "codecs/sidecars/sidecars.hpp"
#include "files/metadata/tags/page_change.hpp"

namespace pixweld {

/// The content that the sidecar `file` should have beside `output`. Unset if it would be invalid, which is
/// reported to the findings, or if its kind is handled elsewhere.
std::optional<std::string> update_carried_sidecar(const Sidecar& file, const PageChange& change,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output, Container container);

}  // namespace pixweld
