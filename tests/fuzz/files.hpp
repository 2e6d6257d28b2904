// Helpers for the fuzz targets whose parsers read files. All files are in one temporary folder, so only one
// target may run at a time in a process.
#pragma once

#include "codecs/codec.hpp"

namespace fuzz {

/// A path in the temporary folder. Any older file of that name is removed.
std::filesystem::path fresh_path(std::string_view name);

/// Writes `input` to a temporary file, and returns its path.
std::filesystem::path file_with(std::string_view input);

struct Codec {
    std::unique_ptr<pixweld::Reader> (*open_reader)(std::shared_ptr<const pixweld::platform::File>);
    std::unique_ptr<pixweld::Writer> (*open_writer)(pixweld::Output&, std::vector<pixweld::Page>,
                                                    pixweld::Findings&);
    bool keeps_nan = true;  ///< Whether a NaN keeps its sign and payload. If not, the samples must be f64.
};

/// Reads the input whole and in bands with gaps, writes its pixels and reads them back. All results must
/// agree. Returns false if the reader refuses the input.
bool round_trip(const Codec& codec, std::string_view input);

}  // namespace fuzz
