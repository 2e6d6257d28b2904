// Carries the cells that no double can hold, such as 64-bit identifiers, from a text reader to a text writer.
//
// The digits are kept in a scratch file. The sample of such a cell is a NaN whose payload is their position,
// so it survives only steps that copy samples bit for bit.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "platform/files.hpp"

namespace pixweld::text {

/// One thread may add while another looks up. Failures are FileErrors.
class LongCells {
public:
    /// Stores `cell`, a number in any spelling that the reader accepts, and returns the NaN that refers to
    /// it.
    double add(std::string_view cell);

    /// The digits that `sample` refers to, with a decimal point. Unset for an ordinary number or NaN.
    std::optional<std::string> find(double sample);

private:
    std::mutex mutex_;
    std::optional<platform::NewFile> file_;  ///< Holds the older cells, one a line.
    std::uint64_t file_bytes_ = 0;
    std::string recent_;  ///< The newer lines, which are not in the file yet.
};

}  // namespace pixweld::text
