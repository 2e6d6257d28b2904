// Detects data in a TIFF that is not an IFD, a value, a strip or a tile, and so is missing from the result.
// It may be appended to the file, or a private tag may point to it.
#pragma once

#include <span>
#include <vector>

#include "codecs/page.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

/// The parts of a TIFF that the scan of its IFDs has found in use. Recording them takes no extra read.
struct KnownExtents {
    std::uint64_t end = 0;       ///< The file is in use at least up to here.
    std::vector<Extent> stacks;  ///< The images of stacks, which have no IFDs of their own.
};

/// Reports such data, and removes the tags that point to it from `pages`. Reads the file only if a page has a
/// private tag that may hold offsets, or if more than a few bytes follow `known.end`.
void report_unreferenced_data(const Handle& handle, std::uint64_t first_directory, const KnownExtents& known,
                              std::span<Page> pages, Findings& findings);

}  // namespace pixweld::tiff
