// ImageJ and tifffile can give a stack one directory, whose image the others follow in the file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "codecs/tiff/layout.hpp"

namespace pixweld::tiff {

struct Stack {
    std::uint64_t images = 1;
    std::uint64_t step = 0;  ///< From one image to the next, in bytes.
};

/// The images that share the directory on which `handle` stands, which is the file's `only` one or not. Makes
/// the description of `page` true of a file with a directory for each. Throws a FileError if some are cut
/// off.
Stack read_stack(const Handle& handle, const Layout& layout, bool only, std::uint64_t file_size, Page& page,
                 Findings& findings);

}  // namespace pixweld::tiff
