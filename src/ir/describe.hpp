// The parts of `pixweld explain` that all backends word alike. See Backend::describe.
#pragma once

#include <cstddef>
#include <string>

#include "ir/op_chain.hpp"

namespace pixweld {

/// One indented line for each operation. It begins with "table" if a lookup table stands in for it.
std::string describe_operations(const OpChain& chain);

/// The chain's footprint, such as "2" or "1 across and 0 down".
std::string describe_halo(const OpChain& chain);

/// The line that sums up the bytes which are read from memory and written to it.
std::string describe_traffic(std::size_t read, std::size_t written);

}  // namespace pixweld
