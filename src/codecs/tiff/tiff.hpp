// TIFF and BigTIFF, through libtiff.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

std::unique_ptr<Reader> open_reader(std::unique_ptr<platform::File> file);

std::unique_ptr<Writer> open_writer(const std::filesystem::path& path, std::vector<Page> pages,
                                    std::vector<std::string>& warnings);

}  // namespace pixweld::tiff
