// The reader and writer of TIFF and BigTIFF. See codec.hpp for their contract.
//
// reading/ parses and classifies the IFDs when a file is opened, decoding/ turns strips and tiles into rows,
// and writing/ does the reverse. libtiff supplies the tags that describe the storage, and some of the codecs.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Findings& findings);

}  // namespace pixweld::tiff
