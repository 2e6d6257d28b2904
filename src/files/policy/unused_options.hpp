// Refuses options that can apply to no file of a command, as whoever gives one expects another result. Only
// formats count, and never what else a file holds, so no command that could be right is refused.
#pragma once

#include <optional>
#include <vector>

#include "codecs/codec.hpp"
#include "files/discover/assignments.hpp"

namespace pixweld {

/// `all` are of all shards. `output` is the container of every output, or unset if each follows its input.
/// Throws a UsageError.
void refuse_idle_options(const std::vector<Assignment>& all, std::optional<Container> output,
                         const FileOptions& options);

}  // namespace pixweld
