// One launch of a compiled kernel, with its grid and arguments, ready to be queued once. A Launch keeps the
// device memory that its arguments point to, and queueing it extends that until the kernel has run.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "gpu/launch/open_gpu.hpp"

namespace pixweld::cuda {

/// The bytes of a kernel's `Arguments` structure, appended member by member.
class KernelArguments {
public:
    /// The most bytes of parameters that every driver allows.
    static constexpr std::size_t max_size = 4096;
    static constexpr std::size_t alignment = 16;

    /// The limit for a launch that wants `size` bytes of parameters. From CUDA 12.1 on it can exceed
    /// `max_size`. That is worth having: weights among the parameters are read into registers that a warp
    /// shares, and a wide convolution then runs a sixth faster.
    static std::size_t limit_for(std::size_t size);

    template <class Value>
    void add(const Value& value) {
        add_bytes(std::as_bytes(std::span(&value, 1)));
    }

    void add_bytes(std::span<const std::byte> bytes);

    void align();

    /// Adds a pointer to a copy of `bytes` in device memory, which lasts as long as the launch.
    void add_stored(std::span<const std::byte> bytes);

    /// The bytes so far. They are complete only if `add_stored` has not been called.
    std::span<const std::byte> bytes() const { return bytes_; }

    /// Returns the bytes to pass to the driver. Stored bytes get their device memory here, which is added to
    /// `uploads`.
    void* finish(Gpu& gpu, Uploads& uploads);

private:
    struct Pointer {
        std::size_t position;
        std::size_t offset;  ///< Where in `stored_` it points.
    };

    std::vector<std::byte> bytes_;
    std::vector<std::byte> stored_;
    std::vector<Pointer> pointers_;
};

struct Launch {
    CUfunction function = nullptr;
    unsigned blocks = 0;
    unsigned threads = 0;
    unsigned shared_bytes = 0;
    KernelArguments arguments;
    Uploads uploads;  ///< The device memory that the arguments point to.

    /// Needs the GPU's context to be current.
    void enqueue(Gpu& gpu, CUstream stream);

    /// How many warps of this launch the whole GPU can hold at once.
    int resident_warps(const Gpu& gpu) const;
};

}  // namespace pixweld::cuda
