// TIFF and BigTIFF, through libtiff.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Findings& findings);

}  // namespace pixweld::tiff
