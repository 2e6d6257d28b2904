// Wrappers for NVIDIA's NPP, the peer of the GPU rows. It is loaded at run time, so that a benchmark built on
// a machine without NPP still uses it on a machine that has it.
#pragma once

#include <cuda_runtime_api.h>

#include <optional>
#include <stdexcept>
#include <string>

#include "pixweld/image.hpp"

namespace bench {

class Npp {
public:
    /// Unset where NPP is not installed.
    static std::optional<Npp> open(cudaStream_t stream);

    /// Thrown when NPP has no working function for an image.
    struct Unsupported : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

    // These accept u8, u16 and f32 with 1, 3 or 4 channels, as far as NPP does.

    /// Multiplies by 1.5.
    void exposure(const pixweld::ConstView& input, const pixweld::View& output) const;

    /// Converts to one channel, with the weights of BT.601.
    void gray(const pixweld::ConstView& input, const pixweld::View& output) const;

    // The filters replicate the border. They use NPP's own weights, unless weights are passed in GPU memory.
    void laplacian(const pixweld::ConstView& input, const pixweld::View& output) const;
    void sharpen(const pixweld::ConstView& input, const pixweld::View& output) const;
    void box(const pixweld::ConstView& input, const pixweld::View& output, int side) const;
    void gaussian(const pixweld::ConstView& input, const pixweld::View& output, int side) const;
    void erode(const pixweld::ConstView& input, const pixweld::View& output, int side) const;
    /// `sigma_color` is in code values.
    void bilateral(const pixweld::ConstView& input, const pixweld::View& output, int radius,
                   float sigma_space, float sigma_color) const;
    /// NPP has two medians. The plain one has no border handling, so it leaves out the pixels near the edge.
    enum class Median { plain, bordered };
    void median(const pixweld::ConstView& input, const pixweld::View& output, int side, Median kind) const;
    /// `weights` is a square image of floats.
    void convolve(const pixweld::ConstView& input, const pixweld::View& output,
                  const pixweld::ConstView& weights) const;
    void flip(const pixweld::ConstView& input, const pixweld::View& output) const;
    void transpose(const pixweld::ConstView& input, const pixweld::View& output) const;

    // These convert to and from rgb24. The size must be even, and the images must have no padding.
    void from_nv12(const pixweld::ConstView& input, const pixweld::View& output) const;
    void to_yuv420p(const pixweld::ConstView& input, const pixweld::View& output) const;

    /// Values of NppiInterpolationMode.
    enum class Interpolation { cubic = 4, area = 8, lanczos = 16 };
    void resize(const pixweld::ConstView& input, const pixweld::View& output, Interpolation filter) const;

    /// Normalises rgb24 into rgbpf32. `floats` is an interleaved temporary image.
    void normalize(const pixweld::ConstView& input, const pixweld::View& floats,
                   const pixweld::View& output) const;

private:
    // These match NppiSize (and NppiPoint), NppiRect and NppStreamContext of NPP 12 and 13.
    struct Size {
        int width;
        int height;
    };
    struct Rectangle {
        Size corner;
        Size size;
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

    static Size size_of(const pixweld::ConstView& view) {
        return {static_cast<int>(view.width), static_cast<int>(view.height)};
    }

    /// Calls the filter of `family` for the input's format. `others` are its arguments after the output's
    /// size.
    template <class... Others>
    void filter(const char* family, const pixweld::ConstView& input, const pixweld::View& output,
                Others... others) const;

    Context context_{};
    mutable std::optional<pixweld::Image> scratch_;
    mutable std::optional<pixweld::Image> line_;
};

}  // namespace bench
