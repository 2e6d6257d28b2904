// Data in a TIFF that is no directory, value, strip or tile, and so is not in the result. It may be appended
// to the file, or a private tag may point to it.
#pragma once

#include <span>
#include <vector>

#include "codecs/page.hpp"
#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

/// The parts of a TIFF that its survey has found in use. Noting them takes no further read.
struct KnownUse {
    std::uint64_t end = 0;       ///< The file is in use at least up to here.
    std::vector<Extent> stacks;  ///< Of the images that have no directories of their own.
};

/// Reports such data, and takes the tags that point to it out of `pages`. Reads the file only if a page has
/// private numbers, or if more than a few bytes follow `known.end`.
void report_loose_data(const Handle& handle, std::uint64_t first_directory, const KnownUse& known,
                       std::span<Page> pages, Findings& findings);

}  // namespace pixweld::tiff
