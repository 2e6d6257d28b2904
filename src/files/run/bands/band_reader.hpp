// Supplies the input rows of consecutive bands, halos included, from a Reader that can only read forwards. It
// buffers the rows that more than one band needs. Calls must not overlap.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "codecs/codec.hpp"
#include "core/buffer.hpp"
#include "ir/footprint.hpp"

namespace pixweld {

class BandReader {
public:
    /// `second_reader` must open an independent reader of the same pages. It is called at most once, when a
    /// wrapping border needs the bottom rows before the top band.
    BandReader(Reader& reader, std::function<Reader&()> second_reader)
        : reader_(reader), second_reader_(std::move(second_reader)) {}

    /// Fills `pixels` with the rows of `footprint.rows_for(band, ...)`. Each band of a page must start where
    /// the previous one ended, and have the same footprint.
    void read(std::size_t page, Interval band, const Footprint& footprint, std::byte* pixels);

    // If the chain resamples, a page is read with one of the next two functions instead of `read`. Rows that
    // they skip are still checked for damage.

    /// Fills `pixels` with `rows`. The next call's rows must begin at `next` and end no earlier than these.
    /// `next` is unset in the last call for a page.
    void read_sliding(std::size_t page, Interval rows, std::optional<std::int64_t> next, std::byte* pixels);

    /// Reads `rows` on the first call, and returns the same buffer to every call up to the one that sets
    /// `last`.
    std::shared_ptr<const Buffer> read_shared(std::size_t page, Interval rows, bool last);

private:
    struct KeptRows {
        Interval rows;
        Buffer buffer;
    };

    std::size_t size_of(Interval rows) const { return static_cast<std::size_t>(rows.size()) * row_size_; }
    std::byte* reserve_rows(KeptRows& kept, Interval rows) const;
    /// Copies `rows` from `kept` to `pixels`, and returns the end of the copy. An empty or reversed interval
    /// copies nothing.
    std::byte* copy_kept(const KeptRows& kept, Interval rows, std::byte* pixels) const;
    void read_bottom(std::size_t page, Interval rows);

    Reader& reader_;
    const std::function<Reader&()> second_reader_;
    std::size_t row_size_ = 0;
    KeptRows overlap_;  ///< The rows that the previous band shares with the next.
    /// The number of the page's rows that `read_sliding` has read or skipped so far.
    std::int64_t position_ = 0;
    std::shared_ptr<Buffer> shared_rows_;  ///< The buffer that `read_shared` returns.

    // With a wrapping border, the first band needs the page's bottom rows and the last band needs its top
    // rows.
    KeptRows top_;
    KeptRows bottom_;
    Reader* bottom_reader_ = nullptr;
};

}  // namespace pixweld
