// What the targets share whose parsers read files.
#pragma once

#include "codecs/codec.hpp"

namespace fuzz {

/// A name in a scratch folder, with no file of that name.
std::filesystem::path fresh_path(std::string_view name);

std::filesystem::path file_with(std::string_view input);

struct Codec {
    std::unique_ptr<pixweld::Reader> (*open_reader)(std::shared_ptr<const pixweld::platform::File>);
    std::unique_ptr<pixweld::Writer> (*open_writer)(pixweld::Output&, std::vector<pixweld::Page>,
                                                    pixweld::Findings&);
    bool keeps_nan = true;  ///< With its sign and payload. If not, the samples are f64.
};

/// Reads every pixel, whole and in bands with gaps, and writes them and reads them back. All must agree.
bool round_trip(const Codec& codec, std::string_view input);

}  // namespace fuzz
