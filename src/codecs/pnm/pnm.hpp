// The reader and writer of PBM, PGM, PPM, PAM and PFM. A file is a sequence of images, each of which is a
// page. See codec.hpp for their contract.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::pnm {

/// Opening parses all samples of a plain image, as nothing else shows where it ends.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Accepts grey or RGB, and writes u8 and u16 as PGM or PPM, and f32 as PFM. If `container` is PAM, it
/// accepts any channels of u8 or u16, with straight alpha after the colours or last.
std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Container container,
                                    Findings& findings);

}  // namespace pixweld::pnm
