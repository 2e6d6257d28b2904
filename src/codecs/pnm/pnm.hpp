// PBM, PGM, PPM and PFM.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::pnm {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Takes 1 or 3 channels. It writes u8 and u16 as PGM or PPM, and f32 as PFM.
std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages,
                                    std::vector<std::string>& warnings);

}  // namespace pixweld::pnm
