// The input of one band after another, halos included, from a reader that only goes forward.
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
    /// `second_reader` is called at most once, and gives a reader of the same pages at a position of its own.
    BandReader(Reader& reader, std::function<Reader&()> second_reader)
        : reader_(reader), second_reader_(std::move(second_reader)) {}

    /// Fills `pixels` with the rows of `footprint.rows_for(band, ...)`. Each band of a page must start where
    /// the one before ended, and have the same footprint.
    void read(std::size_t page, Interval band, const Footprint& footprint, std::byte* pixels);

    // Under a reshape, a page is read by one of these instead. Rows that they pass over are checked for
    // damage.

    /// Fills `pixels` with `rows`. The next call's rows will begin at `next` and end no earlier than these;
    /// after the page's last call there is no `next`.
    void slide(std::size_t page, Interval rows, std::optional<std::int64_t> next, std::byte* pixels);

    /// Reads `rows` once, and gives them to all who ask until the `last`.
    std::shared_ptr<const Buffer> hold(std::size_t page, Interval rows, bool last);

private:
    struct KeptRows {
        Interval rows;
        Buffer buffer;
    };

    std::size_t size_of(Interval rows) const { return static_cast<std::size_t>(rows.size()) * row_size_; }
    std::byte* make_room(KeptRows& kept, Interval rows) const;
    /// Copies `rows`, unless they end before they begin, and returns where they end in `pixels`.
    std::byte* recall(const KeptRows& kept, Interval rows, std::byte* pixels) const;
    void read_bottom(std::size_t page, Interval rows);

    Reader& reader_;
    const std::function<Reader&()> second_reader_;
    std::size_t row_size_ = 0;
    KeptRows overlap_;         ///< What the last band shares with the next.
    std::int64_t passed_ = 0;  ///< The rows of the page that `slide` has left behind in the file.
    std::shared_ptr<Buffer> held_;

    // Where a border wraps around, each end of the page needs the other.
    KeptRows top_;
    KeptRows bottom_;
    Reader* ahead_ = nullptr;
};

}  // namespace pixweld
