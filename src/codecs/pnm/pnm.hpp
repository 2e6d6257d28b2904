// PBM, PGM, PPM, PAM and PFM. A file is one image after the other, and each is a page.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::pnm {

/// It goes through all of a plain image first, as nothing else shows where that ends.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Takes grey or RGB, and writes u8 and u16 as PGM or PPM, and f32 as PFM. If `container` is PAM, it takes u8
/// and u16 of any channels, with straight alpha after the colours or last.
std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Container container,
                                    Findings& findings);

}  // namespace pixweld::pnm
