// Parses and builds the header of a .npy file, which is a Python dictionary literal.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pixweld/format.hpp"
#include "platform/files.hpp"

namespace pixweld::npy {

struct Header {
    /// The dtype, such as <f4. Empty for a structured dtype, and then nothing else is set.
    std::string type;
    bool fortran_order = false;
    std::vector<std::uint64_t> shape;
    std::uint64_t size = 0;  ///< The header's length in the file, which is the offset of the samples.
};

/// Throws a FileError if the header is damaged or of an unknown version.
Header read_header(const platform::File& file);

/// The magic string, the version and the padded dictionary of a little-endian array in C order.
std::string header_text(SampleType type, const std::vector<std::int64_t>& shape);

}  // namespace pixweld::npy
