// PNG's row filters, which store each byte as its difference from a prediction made from the pixels to the
// left and above.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pixweld::png {

enum class RowFilter : std::uint8_t { none, sub, up, average, paeth };

/// `unfilter` reads and writes up to this many bytes past the end of each row.
inline constexpr std::size_t row_slack = 16;

/// Reconstructs `size` bytes of `row` from `stored`. `pixel_size` is the bytes in a pixel, and at least 1.
/// `above` is all zeros for the first row.
void unfilter(RowFilter filter, std::size_t pixel_size, std::size_t size, const std::uint8_t* stored,
              const std::uint8_t* above, std::uint8_t* row);

/// Filters a row with None, Average or Paeth, and returns the filter used. If `above` is null, Sub replaces
/// the last two.
RowFilter filter_row(RowFilter filter, std::size_t pixel_size, std::size_t size, const std::uint8_t* row,
                     const std::uint8_t* above, std::uint8_t* stored);

/// Swaps 16-bit samples between PNG's byte order and the machine's. `from` and `to` may be equal.
void swap_samples(const std::uint8_t* from, std::size_t size, std::uint8_t* to);

}  // namespace pixweld::png
