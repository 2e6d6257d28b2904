// PNG stores each byte as its difference from a prediction, made from the pixels to the left and above.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pixweld::png {

enum class RowFilter : std::uint8_t { none, left, above, average, paeth };

/// `unfilter` reads and writes up to this many bytes past the end of each row.
inline constexpr std::size_t row_slack = 16;

/// `step` is the bytes of a pixel, and at least 1. `above` is zeros for the first row.
void unfilter(RowFilter filter, std::size_t step, std::size_t size, const std::uint8_t* stored,
              const std::uint8_t* above, std::uint8_t* row);

/// Takes none, average or paeth, and returns what it applied: left instead of those two if `above` is null.
RowFilter filter_row(RowFilter filter, std::size_t step, std::size_t size, const std::uint8_t* row,
                     const std::uint8_t* above, std::uint8_t* stored);

/// Between the byte order of PNG's 16-bit samples and the machine's. The two may be the same place.
void swap_samples(const std::uint8_t* from, std::size_t size, std::uint8_t* to);

}  // namespace pixweld::png
