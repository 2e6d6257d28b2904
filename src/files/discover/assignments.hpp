// Pairs of an input and its output, and what keeps those of a batch apart. All shards of a batch come to the
// same pairs, whichever outputs exist by then.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "files/discover/neighbours.hpp"
#include "pixweld/files.hpp"
#include "platform/files.hpp"

namespace pixweld {

/// A batch may have a million, and a path takes several times the memory of its text.
struct Assignment {
    std::string input;
    std::string output;
    std::string source;                          ///< The input with the links of its folder resolved.
    std::string destination;                     ///< The output with all of its links resolved.
    std::optional<platform::FileStatus> status;  ///< Of the input.
    std::string error;                           ///< Why it cannot be read.
    std::shared_ptr<const Neighbours> neighbours;
    std::vector<std::string> namesakes;  ///< The names of other outputs that have its folder and its stem.
    std::uint64_t shard_key = 0;
    bool output_is_link = false;
    bool piped = false;  ///< The input.
};

/// Takes out and returns those whose input is the output of another, as when a batch that writes beside its
/// inputs has already begun.
std::vector<Assignment> take_outputs(std::vector<Assignment>& all);

/// Throws a UsageError if two outputs have one name, or one is the folder of another.
void check_collisions(const std::vector<Assignment>& all);

/// Gives each input that goes into a folder its neighbours.
void gather_neighbours(std::vector<Assignment>& all);

/// Gives each output its namesakes, with which it could share sidecars.
void gather_namesakes(std::vector<Assignment>& all);

/// `relative` is an input's path from the folder that was named, or the name of a file that was named itself.
/// The key is the same on every machine and in every version, and depends on no other file.
std::uint64_t shard_key_of(std::string_view relative);

/// The assignments that belong to `shard`, in their order.
std::vector<Assignment*> part_of(std::vector<Assignment>& all, Shard shard);

}  // namespace pixweld
