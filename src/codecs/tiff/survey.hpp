// One pass over all directories of a file, so that what is wrong with any is known before any work.
#pragma once

#include <cstdint>
#include <vector>

#include "codecs/codec.hpp"
#include "codecs/tiff/handle.hpp"

namespace pixweld::tiff {

struct Survey {
    Contents contents;
    std::vector<std::uint64_t> offsets;  ///< Of each page's directory.
};

/// Leaves `handle` on the last directory.
Survey survey(Handle& handle, std::uint64_t file_size);

}  // namespace pixweld::tiff
