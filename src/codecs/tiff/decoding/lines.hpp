// Converts the decompressed lines of a block's planes to the interleaved rows that the reader delivers. A
// converter has scratch buffers, so each thread needs its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "codecs/tiff/layout.hpp"
#include "core/buffer.hpp"

namespace pixweld::tiff {

/// A rectangle of pixels to be filled.
struct PixelRect {
    std::byte* first;
    std::int64_t row_stride;
    std::int64_t width;
    std::int64_t rows;
};

class LineConverter {
public:
    /// Undoes the byte order and the predictor of whole lines, in place.
    void restore(const Layout& layout, int plane, std::span<std::byte> lines);

    /// `planes` has each plane's restored lines, or null where a sparse file leaves them out.
    void convert(const Layout& layout, std::span<const std::byte* const> planes, const PixelRect& target);

private:
    /// Unpacks and interleaves one row of all planes into `samples`.
    void gather(const Layout& layout, std::span<const std::byte* const> planes, std::int64_t row,
                std::int64_t width, std::byte* samples);

    Buffer line_;
    std::vector<const std::byte*> plane_lines_;  ///< One row of unpacked samples for each plane.
};

}  // namespace pixweld::tiff
