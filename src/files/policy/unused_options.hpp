// Refuses options that cannot apply to any file of a command, because the user evidently expects a different
// result. Only file formats are considered, never a file's other content, so a command that could be right is
// never refused.
#pragma once

#include <optional>
#include <vector>

#include "codecs/codec.hpp"
#include "files/discover/file_pairs.hpp"

namespace pixweld {

/// Throws a UsageError for the first such option. `all` has the pairs of all shards. `output` is the
/// container of every output, or unset if each output has its input's.
void refuse_unused_options(const std::vector<FilePair>& all, std::optional<Container> output,
                           const FileOptions& options);

}  // namespace pixweld
