// An image for tests, of any format, at a chosen alignment and pitch, with all its planes in one allocation.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <random>
#include <vector>

#include "oracle/layout.hpp"
#include "pixweld/pixweld.hpp"

namespace support {

using Random = std::mt19937_64;

struct Placement {
    int offset = 0;   ///< Bytes before the first row.
    int padding = 0;  ///< Bytes between rows.
    bool bottom_up = false;
    int gap = 0;            ///< Bytes after each plane. Without any, a sanitizer sees a read beyond the last.
    int later_padding = 0;  ///< What the second plane's padding has more, and the last of three again.
    bool planes_reversed = false;
};

class Canvas {
public:
    /// Every byte starts as a marker, so that one which should have been written, or should not, shows.
    Canvas(std::int64_t width, std::int64_t height, const pixweld::Format& format, Placement placement = {});

    /// These samples, as `samples` gives them. Shared chroma is taken from the first pixel that has it.
    static Canvas of(const pixweld::Format& format, const std::vector<double>& samples, int height = 1,
                     Placement placement = {});

    /// With its pitches and planes filled in.
    pixweld::View view() { return view_at(bytes.data(), pixweld::Memory::host); }
    pixweld::ConstView view() const { return const_cast<Canvas&>(*this).view(); }

    /// The view of a copy of `bytes` that lies at `base`.
    pixweld::View view_at(void* base, pixweld::Memory memory) const;

    const pixweld::Format& format() const { return format_; }
    pixweld::Size size() const { return {width_, height_}; }
    std::int64_t pixels() const { return width_ * height_; }

    /// Where a sample begins in `bytes`.
    std::size_t offset_of(std::int64_t pixel, int channel = 0) const;

    /// All samples in code values, pixel by pixel and row by row. They are in the stored order of the
    /// channels, but a packing's are Y, U, V or R, G, B, with shared chroma repeated.
    std::vector<double> samples() const;

    /// The inverse. Bits of a row that belong to no sample become zero.
    void set_samples(const std::vector<double>& samples);

    /// Integers over their whole range, floats a little beyond 0 to 1, and premultiplied colour within alpha.
    void fill_plausibly(Random& random);

    /// Any bits: for floats also infinities, NaNs, subnormals and both zeros, and in a packing its spare
    /// bits.
    void fill_wildly(Random& random);

    /// Compares every byte of the rows, except the payloads of NaNs, and checks the padding.
    testing::AssertionResult has_bytes_of(const Canvas& other) const;

    /// Of all bytes outside the rows.
    testing::AssertionResult has_untouched_padding() const;

    /// Of the bits inside the rows that belong to no sample.
    testing::AssertionResult has_zero_spare_bits() const;

    std::vector<std::byte> bytes;

private:
    struct Plane {
        std::int64_t top;  ///< Where its top row is in `bytes`.
        std::int64_t pitch;
        std::int64_t row_size;
        std::int64_t rows;
    };

    std::size_t offset_of(const oracle::Layout::Place& place) const;

    void punch_holes(Random& random);

    /// Calls `visit` with the place of the first byte of every row of every plane, and the row's size.
    template <class Visit>
    void for_each_row(const Visit& visit) const;

    std::int64_t width_;
    std::int64_t height_;
    pixweld::Format format_;
    oracle::Layout layout_;
    std::vector<Plane> planes_;
};

/// `output` defaults to the pipeline's own choice.
Canvas run_on_cpu(const std::string& pipeline, const Canvas& input,
                  std::optional<pixweld::Format> output = {});

/// Runs `pipeline` on one row of samples on the CPU.
std::vector<double> run_row(const std::string& pipeline, const pixweld::Format& input,
                            const std::vector<double>& samples, std::optional<pixweld::Format> output = {});

}  // namespace support
