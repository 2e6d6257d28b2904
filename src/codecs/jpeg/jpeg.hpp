// The JPEG reader and writer, built on libjpeg-turbo. See codec.hpp for their contract.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::jpeg {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Accepts u8 samples: grey, RGB or CMYK.
std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings);

}  // namespace pixweld::jpeg
