// Scratch memory that each thread retains from one tile to the next, because faulting in fresh pages costs
// more than the work done on them. It is freed when the thread ends.
#pragma once

#include <cstddef>

#include "core/buffer.hpp"

namespace pixweld::cpu {

/// The largest buffer that a thread retains. It retains twice as much in total. Larger requests are allocated
/// and freed each time.
inline constexpr std::size_t kept_scratch_bytes = 8 << 20;

/// A buffer borrowed from the calling thread's retained memory. Scratch objects must be destroyed on the
/// thread that constructed them, in the reverse order of construction.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    /// Returns at least `size` bytes, as Buffer::reserve does. Earlier contents may be lost.
    std::byte* reserve(std::size_t size);

private:
    std::size_t depth_;
    Buffer own_;  ///< For a request that is too large to retain.
};

/// The calling thread's buffer for PointwiseEngine::run. One is enough, as those calls never nest.
Buffer& pointwise_scratch();

}  // namespace pixweld::cpu
