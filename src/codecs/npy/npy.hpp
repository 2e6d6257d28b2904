// NumPy's arrays.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::npy {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Takes any type and any channels.
std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages,
                                    std::vector<std::string>& warnings);

}  // namespace pixweld::npy
