// Decides how each page of an output TIFF is stored, and which auxiliary images (its mask and overviews) go
// with it. The rest of this folder requires pages that `finalize_page` has finalised.
#pragma once

#include <vector>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld::tiff {

/// Chooses the storage and the overviews of `page`. They stay as they were read, unless the user has chosen
/// others or they would lose samples. Drops the metadata that TIFF cannot express.
void finalize_page(Page& page, Findings& findings);

/// The BitsPerSample of a finalised page.
int stored_bits(const Page& page);

/// Whether a finalised page is laid out as Aperio's readers expect: a thumbnail in strips follows it, and its
/// overviews are not flagged in NewSubfileType. The thumbnail is the last of its overviews.
bool is_slide(const Page& page);

/// The auxiliary images of a finalised page, in the order of their IFDs: its mask, its overviews from the
/// largest down, and then their masks.
std::vector<Page> auxiliary_images_of(const Page& page);

}  // namespace pixweld::tiff
