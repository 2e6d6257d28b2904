// The PNG reader and writer: pixweld's own chunks and filters around ISA-L's Deflate. See codec.hpp for their
// contract.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::png {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Accepts u8 or u16 samples, grey or RGB, optionally with straight alpha as the last channel.
std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings);

}  // namespace pixweld::png
