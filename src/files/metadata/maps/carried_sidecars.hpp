// The rules for sidecars that stay files of their own kind: .prj, .RPB, _rpc.txt, .tab, .aux, .vat.dbf, .xmp,
// .IMD and ArcGIS's .xml.
#pragma once

#include "codecs/sidecars/sidecars.hpp"
#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// The content that `file` should have beside `output`. Unset if it would be untrue, which is then among the
/// findings, or if it is of a kind that has rules of its own.
std::optional<std::string> follow_carried_sidecar(const Sidecar& file, const PageChange& change,
                                                  const std::filesystem::path& input,
                                                  const std::filesystem::path& output, Container container);

}  // namespace pixweld
