// Brings all Images of an OME document up to date, with the regions, annotations and plates that refer to
// them.
#pragma once

#include "files/metadata/descriptions/ome.hpp"

namespace pixweld::descriptions::ome {

/// Whether the result's XML speaks of the planes in the set's other files.
enum class Scope { own_planes, whole_set };

/// Whether what the steps do to every Image of the set follows from what they do to any one of its files.
/// Only then can the files share one description.
bool is_uniform_set(pugi::xml_node root);

/// Returns false if the XML makes no sense, or describes none of the pages that are written.
bool follow_images(pugi::xml_node root, const FileSet& files, Scope scope, const Stack& stack,
                   const Destination& destination);

}  // namespace pixweld::descriptions::ome
