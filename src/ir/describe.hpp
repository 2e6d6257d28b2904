// The parts of `pixweld explain` that all backends word alike. See Backend::describe.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "ir/op_chain.hpp"

namespace pixweld {

/// One indented line for each operation. It begins with "table" if a lookup table stands in for it.
std::string describe_operations(const OpChain& chain);

/// An intermediate image of this `format`, and where it is held, such as "3 x f32, a buffer".
std::string describe_intermediate(const Format& format, std::string_view place = "a buffer");

/// The indented lines of one kernel or node: the `source` that `chain` reads, its `operations`, and its
/// `target`.
std::string describe_data_flow(const OpChain& chain, std::string_view source, std::string_view operations,
                               std::string_view target);

/// The chain's footprint, such as "2" or "1 across and 0 down".
std::string describe_halo(const OpChain& chain);

/// The line that sums up the bytes which are read from memory and written to it.
std::string describe_traffic(std::size_t read, std::size_t written);

}  // namespace pixweld
