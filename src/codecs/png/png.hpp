// PNG, with ISA-L for its Deflate.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::png {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Takes u8 or u16, grey or RGB, with straight alpha last or with none.
std::unique_ptr<Writer> open_writer(Output& output, Page page, Findings& findings);

}  // namespace pixweld::png
