// Working memory that a thread keeps from tile to tile, as fresh pages cost more than the work on them.
#pragma once

#include <cstddef>

#include "core/buffer.hpp"

namespace pixweld::cpu {

/// A thread keeps this much for one loan, and twice as much in all. Larger needs are allocated each time.
inline constexpr std::size_t kept_scratch_bytes = 8 << 20;

/// Lowers what each thread of the process keeps in all from now on, or raises it again.
void limit_kept_scratch(std::size_t bytes = 2 * kept_scratch_bytes);

/// A loan of the calling thread's memory. Loans end in the opposite order to that in which they began.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    /// As Buffer::reserve.
    std::byte* reserve(std::size_t size);

private:
    std::size_t depth_;
    Buffer own_;
};

/// For PointwiseKernel::run, which never calls another.
Buffer& stream_scratch();

}  // namespace pixweld::cpu
