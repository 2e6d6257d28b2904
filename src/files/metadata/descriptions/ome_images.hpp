// Updates all Images of an OME document in place, along with the regions, annotations and plates that refer
// to them.
#pragma once

#include "files/metadata/descriptions/ome.hpp"

namespace pixweld::descriptions::ome {

/// Whether the result's XML describes only its own planes, or also those in the set's other files.
enum class Scope { own_planes, whole_set };

/// Whether every file of the set holds the same sample types and channel counts, so that the effect of the
/// steps on all Images can be inferred from any one file. Only then can the outputs share one description.
bool is_uniform_set(pugi::xml_node root);

/// Returns false if the XML is inconsistent, or describes none of the pages that are written.
bool update_images(pugi::xml_node root, const FileSet& files, Scope scope, const PageStack& stack,
                   const Destination& destination);

}  // namespace pixweld::descriptions::ome
