// NPP, the peer of the GPU rows. It is opened at run time, so that a benchmark built on a machine without it
// still compares itself on one that has it.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "pixweld/image.hpp"

namespace bench {

class Npp {
public:
    /// Unset where NPP is not installed.
    static std::optional<Npp> open(cudaStream_t stream);

    /// rgb24 times 1.5.
    void exposure(const pixweld::ConstView& input, const pixweld::View& output) const;

    /// bgra to gray with the weights of BT.601.
    void gray(const pixweld::ConstView& input, const pixweld::View& output) const;

private:
    // As NPP 12 and 13 lay out NppiSize and NppStreamContext.
    struct Size {
        int width;
        int height;
    };
    struct Context {
        cudaStream_t stream;
        int device;
        int multiprocessors;
        int threads_per_multiprocessor;
        int threads_per_block;
        std::size_t shared_memory_per_block;
        int major;
        int minor;
        unsigned stream_flags;
        int reserved;
    };

    Context context_{};
    int (*multiply_)(const void*, int, const unsigned char*, void*, int, Size, int, Context) = nullptr;
    int (*to_gray_)(const void*, int, void*, int, Size, const float*, Context) = nullptr;
};

}  // namespace bench
