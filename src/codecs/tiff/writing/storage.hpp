// How the pages of a TIFF that is being written are stored, and which images go with each.
#pragma once

#include <vector>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld::tiff {

/// Settles the storage and the overviews of `page`: as they were read, unless the user has chosen or that
/// would lose samples. Drops what TIFF cannot say about the page.
void settle_page(Page& page, Findings& findings);

/// The BitsPerSample of a settled page.
int stored_bits(const Page& page);

/// Whether a settled page is laid out as Aperio's readers expect: a thumbnail in strips follows it, and its
/// overviews have no flag. The thumbnail is the last of its overviews.
bool is_slide(const Page& page);

/// The images that go with a settled page, in the order of their directories: its mask, its overviews from
/// the largest on, and then their masks.
std::vector<Page> companions_of(const Page& page);

}  // namespace pixweld::tiff
