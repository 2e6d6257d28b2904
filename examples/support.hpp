// What the examples share: images that both the host and the GPU can access, and the check of a result.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "pixweld/device/library.hpp"

namespace example {

using pixweld::kernels::Extent;

inline void check(cudaError_t result) {
    if (result == cudaSuccess) return;
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(result));
    std::exit(EXIT_FAILURE);
}

/// An image of 8-bit samples in managed memory, filled with noise.
template <class Format>
struct Image {
    explicit Image(Extent extent) : size(extent) {
        const std::size_t count = pixweld::kernels::size_in_bytes<Format>(size);
        check(cudaMallocManaged(&bytes, count));
        std::generate_n(bytes, count, std::rand);
    }
    Image(const Image&) = delete;
    ~Image() { cudaFree(bytes); }

    pixweld::kernels::Source<Format> source() const { return {bytes, size}; }
    pixweld::kernels::Target<Format> target() const { return {bytes, size}; }

    /// A sample of an interleaved image, or of the first plane. Positions beyond the image give the nearest
    /// pixel.
    double operator()(int x, int y, int channel = 0) const {
        const int pixel = std::clamp(y, 0, size.height - 1) * size.width + std::clamp(x, 0, size.width - 1);
        return bytes[pixel * (Format::channels / Format::planes) + channel];
    }

    Extent size;
    unsigned char* bytes = nullptr;
};

/// Waits for the GPU, and compares each of `samples` with the exact value expected(x, y, channel). Returns
/// the number of samples that differ from it after clipping and rounding, allowing for float32's own error.
template <class Expected>
int count_wrong(const unsigned char* samples, Extent size, int channels, const Expected& expected) {
    check(cudaDeviceSynchronize());
    int wrong = 0;
    for (int n = 0; n < size.width * size.height * channels; ++n) {
        const double exact = expected(n / channels % size.width, n / channels / size.width, n % channels);
        wrong += !(std::abs(samples[n] - std::clamp(exact, 0.0, 255.0)) <= 0.501);
    }
    return wrong;
}

inline int report(const char* name, int wrong) {
    std::printf("%s: %d samples are wrong\n", name, wrong);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace example
