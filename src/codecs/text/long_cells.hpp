// Carries the cells that no double holds, such as 64-bit identifiers, from a text reader to a text writer.
//
// The digits wait in a scratch file. The sample of such a cell is a NaN whose payload says where they are, so
// it survives only steps that copy samples bit for bit.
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
    /// Gives the sample that stands for `cell`, which is a number in any spelling that the reader takes.
    double add(std::string_view cell);

    /// The number that `sample` stands for, with a decimal point. Unset if it is a number itself, or a NaN.
    std::optional<std::string> find(double sample);

private:
    std::mutex mutex_;
    std::optional<platform::NewFile> file_;  ///< Has a line for each of the earlier cells.
    std::uint64_t file_bytes_ = 0;
    std::string recent_;  ///< The lines that follow those of the file.
};

}  // namespace pixweld::text
