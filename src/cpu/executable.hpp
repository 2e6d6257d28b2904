// The base of the CPU's executables. Besides running its chain, each can list the nodes that it would run,
// which `pixweld explain` prints. The list must come from the same decisions that `run` makes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cpu/simd/routines.hpp"
#include "ir/backend.hpp"

namespace pixweld::cpu {

/// Where a node finds its input or leaves its result.
enum class Storage {
    task,    ///< The task's own input or output.
    cache,   ///< Bands that are computed as the next node reads them. The image never exists as a whole.
    buffer,  ///< An intermediate image in main memory.
};

/// The part of a chain that one engine or node runs.
struct NodeSummary {
    std::string_view engine;
    const OpChain* chain;    ///< Belongs to the executable.
    std::string operations;  ///< As describe_operations gives them.
    Size input = {};         ///< The size of the region that the node reads.
    Size output = {};
    Storage source = Storage::task;
    Storage target = Storage::task;
    std::int64_t strip_width = 0;  ///< 0 if the node does not divide the image into strips of its own.
};

class CpuExecutable : public Executable {
public:
    /// The nodes for a whole image of `size` on `threads` threads, with an output that is not the input.
    /// The image must not be empty.
    virtual std::vector<NodeSummary> summaries(Size size, int threads) const = 0;
};

/// Chooses the executable that suits `chain`.
std::unique_ptr<CpuExecutable> make_executable(const OpChain& chain, const Routines& routines);

}  // namespace pixweld::cpu
