// NumPy's arrays.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::npy {

/// Of (height, width) or (height, width, channels). It goes through 64-bit integers first, to choose a type.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Takes any type and any channels.
std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Findings& findings);

}  // namespace pixweld::npy
