// One launch of a kernel, ready to be queued.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "gpu/launch/gpu.hpp"

namespace pixweld::cuda {

/// The bytes of an engine's `Arguments`, put together member by member.
class Arguments {
public:
    /// The most that every driver allows.
    static constexpr std::size_t max_size = 4096;
    static constexpr std::size_t alignment = 16;

    /// What can be had for `size` bytes: more than `max_size` from CUDA 12.1 on. Weights among the parameters
    /// are read into registers that a warp shares, and a wide kernel then runs a sixth faster.
    static std::size_t limit_for(std::size_t size);

    template <class Value>
    void add(const Value& value) {
        add_bytes(std::as_bytes(std::span(&value, 1)));
    }

    void add_bytes(std::span<const std::byte> bytes);

    void align();

    /// Adds a pointer to a copy of `bytes` that lasts as long as the launch.
    void add_stored(std::span<const std::byte> bytes);

    /// Of arguments that have nothing stored.
    std::span<const std::byte> bytes() const { return bytes_; }

    /// Gives the bytes for the driver. What is stored gets its place on the GPU, and is added to `uploads`.
    void* finish(Gpu& gpu, Uploads& uploads);

private:
    struct Pointer {
        std::size_t position;
        std::size_t offset;  ///< Into `stored_`.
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
    Arguments arguments;
    Uploads uploads;  ///< The memory that the arguments point to.

    /// Needs the GPU's context to be current.
    void enqueue(Gpu& gpu, CUstream stream);

    /// Of this launch, on the whole GPU at once.
    int resident_warps(const Gpu& gpu) const;
};

}  // namespace pixweld::cuda
