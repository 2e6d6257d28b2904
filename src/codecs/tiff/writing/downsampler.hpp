// Downsamples an image to one overview, row by row, holding only the sums of one row.
//
// A pixel of the overview is the mean of the area that it covers, without masked pixels, nodata and NaN, and
// with colour weighted by alpha. With `nearest` it is the first pixel of that area.
#pragma once

#include <vector>

#include "codecs/page.hpp"
#include "core/nodata.hpp"

namespace pixweld::tiff {

class Downsampler {
public:
    /// `page` gives the format, the nodata and the mask. No side of `to` may be longer than that of `from`.
    Downsampler(const Page& page, Size from, Size to, bool nearest);

    static std::uint64_t memory_for(const Page& page, Size from);

    /// Takes the next row, with its mask if the page has one. Returns whether that completes a row of the
    /// result.
    bool add(const std::byte* pixels, const std::uint8_t* mask);

    // The row that was completed last. The caller may change it.
    std::int64_t row() const { return rows_made_ - 1; }
    std::byte* pixels() { return pixels_.data(); }
    std::uint8_t* mask() { return mask_.empty() ? nullptr : mask_.data(); }

private:
    /// The form of `add` for nearest-neighbour sampling.
    bool pick(const std::byte* pixels, const std::uint8_t* mask);
    /// Adds the row in `numbers_` to the sums of the columns, with a weight of `share`.
    void accumulate(const std::uint8_t* mask, double share);
    /// Reduces the sums of the columns to one row of the result, and clears them.
    void finish_row();
    /// The value to store for a weighted sum. A weight of 0 means that no sample was valid.
    double stored_mean(double sum, double weight, std::size_t channel) const;

    const Format format_;
    const std::optional<NodataRange> nodata_;
    const std::vector<double> nodata_pixel_;
    const bool nearest_;
    const Size from_;
    const Size to_;
    std::int64_t rows_taken_ = 0;
    std::int64_t rows_made_ = 0;

    // These have an entry for each sample of a source row. `weights_` is empty if all samples count equally.
    std::vector<double> numbers_;
    std::vector<double> sums_;
    std::vector<double> weights_;
    std::vector<std::uint8_t> any_valid_;  ///< An entry for each pixel of a source row, if there is a mask.

    std::vector<std::byte> pixels_;
    std::vector<std::uint8_t> mask_;
};

}  // namespace pixweld::tiff
