// JPEG, through libjpeg-turbo.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::jpeg {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Takes u8: grey, RGB or CMYK.
std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings);

}  // namespace pixweld::jpeg
