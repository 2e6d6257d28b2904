// The header of a .npy file, which is a Python dictionary.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pixweld/format.hpp"
#include "platform/files.hpp"

namespace pixweld::npy {

struct Header {
    std::string type;  ///< Such as <f4. Empty for a structured one, and then nothing else is set.
    bool fortran_order = false;
    std::vector<std::uint64_t> shape;
    std::uint64_t size = 0;  ///< In the file, where the samples follow it.
};

/// Throws a FileError.
Header read_header(const platform::File& file);

/// All that comes before the samples.
std::string header_text(SampleType type, const std::vector<std::int64_t>& shape);

}  // namespace pixweld::npy
