// TestImage: an image of any format for tests, at a chosen alignment and pitch, with all its planes in one
// allocation. It finds its samples with the oracle's FormatLayout, not with pixweld's code.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <random>
#include <vector>

#include "oracle/layout.hpp"
#include "pixweld/pixweld.hpp"

namespace support {

using Random = std::mt19937_64;

/// Where a test image's rows and planes lie in its allocation.
struct BufferLayout {
    int offset = 0;   ///< Bytes before the first row.
    int padding = 0;  ///< Bytes between rows.
    bool bottom_up = false;
    int gap = 0;  ///< Bytes after each plane. With 0, a sanitizer catches a read past the last plane.
    /// Extra bytes between rows: once for the second plane, and twice for the last of three.
    int plane_padding_step = 0;
    bool planes_reversed = false;
};

class TestImage {
public:
    /// Every byte starts as a canary value, so that a missing write or a stray one is noticed.
    TestImage(std::int64_t width, std::int64_t height, const pixweld::Format& format,
              BufferLayout buffer_layout = {});

    /// Makes an image from samples in the order of `samples()`. Subsampled chroma is taken from the first
    /// pixel that shares it.
    static TestImage of(const pixweld::Format& format, const std::vector<double>& samples, int height = 1,
                        BufferLayout buffer_layout = {});

    /// A view with explicit pitches and planes.
    pixweld::View view() { return view_at(bytes.data(), pixweld::Memory::host); }
    pixweld::ConstView view() const { return const_cast<TestImage&>(*this).view(); }

    /// The view of a copy of `bytes` that starts at `base`.
    pixweld::View view_at(void* base, pixweld::Memory memory) const;

    const pixweld::Format& format() const { return format_; }
    pixweld::Size size() const { return {width_, height_}; }
    std::int64_t pixels() const { return width_ * height_; }

    /// The offset in `bytes` of a sample's first byte.
    std::size_t offset_of(std::int64_t pixel, int channel = 0) const;

    /// All samples as code values, pixel by pixel and row by row. Channels are in their stored order, but a
    /// packed format gives Y, U, V or R, G, B, with subsampled chroma repeated.
    std::vector<double> samples() const;

    /// The inverse of `samples()`. Bits of a row that belong to no sample become zero.
    void set_samples(const std::vector<double>& samples);

    /// Fills the image with valid random samples: integers over their whole range, floats a little beyond 0
    /// to 1, and premultiplied colour scaled by alpha. Some are nodata, if the format has that.
    void fill_random(Random& random);

    /// Fills the rows with random bits, including the spare bits of a packed format. Floats include
    /// infinities, NaNs, subnormals and both zeros. Some samples are nodata, if the format has that.
    void fill_random_bits(Random& random);

    /// Compares every byte of the rows, except the payloads of NaNs, and checks that the padding is
    /// untouched.
    testing::AssertionResult has_bytes_of(const TestImage& other) const;

    /// Checks that all bytes outside the rows still hold the canary.
    testing::AssertionResult has_untouched_padding() const;

    /// Checks that the bits inside the rows that belong to no sample are zero.
    testing::AssertionResult has_zero_spare_bits() const;

    std::vector<std::byte> bytes;

private:
    struct Plane {
        std::int64_t top;  ///< The offset of the plane's top row in `bytes`.
        std::int64_t pitch;
        std::int64_t row_size;
        std::int64_t rows;
    };

    std::size_t offset_of(const oracle::FormatLayout::Location& location) const;

    void scatter_nodata(Random& random);

    /// Calls `visit` for every row of every plane, with the location of its first byte and its size.
    template <class Visit>
    void for_each_row(const Visit& visit) const;

    std::int64_t width_;
    std::int64_t height_;
    pixweld::Format format_;
    oracle::FormatLayout layout_;
    std::vector<Plane> planes_;
};

/// Runs `pipeline` on the CPU. `output` defaults to the format that the pipeline chooses.
TestImage run_on_cpu(const std::string& pipeline, const TestImage& input,
                     std::optional<pixweld::Format> output = {});

/// Runs `pipeline` on one row of samples on the CPU.
std::vector<double> run_row(const std::string& pipeline, const pixweld::Format& input,
                            const std::vector<double>& samples, std::optional<pixweld::Format> output = {});

}  // namespace support
