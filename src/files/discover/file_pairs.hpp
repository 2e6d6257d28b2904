// Pairs each input of a batch with its output, and checks that the pairs do not conflict. Every shard of a
// batch computes the same pairs, whichever outputs already exist.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "files/discover/sibling_inputs.hpp"
#include "pixweld/files.hpp"
#include "platform/files.hpp"

namespace pixweld {

/// An input and its output. Paths are strings because a batch may have a million pairs, and a
/// std::filesystem::path takes several times the memory of its text.
struct FilePair {
    std::string input;
    std::string output;
    std::string source;                             ///< `input`, with symbolic links in its folder resolved.
    std::string destination;                        ///< `output`, with all symbolic links resolved.
    std::optional<platform::FileStatus> status;     ///< The status of the input.
    std::string error;                              ///< Why the input cannot be processed, if it cannot.
    std::shared_ptr<const SiblingInputs> siblings;  ///< See `find_siblings`.
    /// The names of other outputs with the same folder and stem.
    std::vector<std::string> same_stem_outputs;
    std::uint64_t shard_key = 0;  ///< See `shard_key_of`.
    bool output_is_link = false;
    bool piped = false;  ///< Whether the input is a pipe.
};

/// Removes and returns the pairs whose input is the output of another pair. They appear when a batch that
/// writes beside its inputs has already been started.
std::vector<FilePair> remove_earlier_outputs(std::vector<FilePair>& all);

/// Throws a UsageError if two outputs have the same path, or if one output's path is a folder of another's.
void check_collisions(const std::vector<FilePair>& all);

/// Sets `siblings` for every pair whose output goes into a folder.
void find_siblings(std::vector<FilePair>& all);

/// Sets `same_stem_outputs` for every pair. Such outputs could compete for the same sidecar names.
void find_same_stem_outputs(std::vector<FilePair>& all);

/// The hash that assigns an input to a shard. `relative` is the input's path below the folder that the user
/// named, or its file name if the user named the file itself. The hash must be the same on every machine and
/// in every version, and depends on no other file.
std::uint64_t shard_key_of(std::string_view relative);

/// The pairs that belong to `shard`, in their original order.
std::vector<FilePair*> pairs_in_shard(std::vector<FilePair>& all, Shard shard);

}  // namespace pixweld
