// Where the engines get their rows and where they leave them, however those are arranged in memory.
#pragma once

#include <array>
#include <span>

#include "core/views.hpp"
#include "cpu/pointwise/packer.hpp"
#include "cpu/pointwise/pointwise_kernel.hpp"
#include "cpu/schedule/scratch.hpp"

namespace pixweld::cpu {

/// A rectangle of an image in memory. Rows and columns are always numbered as in the whole image.
template <class Data>
struct Patch {
    BasicView<Data> view;
    std::int64_t x = 0;
    std::int64_t y = 0;
    const Packer* packer = nullptr;  ///< Where the view has a packing.
    bool padded = false;             ///< Whether a granule beyond each row's end may be read and written.

    Patch<const void> for_reading() const { return {view, x, y, packer, padded}; }
};

/// Asks for so many pixels of the first of the rows.
void prefetch(const Lookahead& rows, std::int64_t pixels);

class Input {
public:
    explicit Input(Size size) : size_(size) {}
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    /// Of the whole image.
    Size size() const { return size_; }

    /// Says which rows the next reads will be of.
    virtual void expect(const std::array<Interval, 2>& /*rows*/) {}

    /// Good until the next call. A reader that takes turns between two runs of columns numbers them.
    virtual PointwiseKernel::Source read(std::int64_t y, Interval columns, int run = 0) = 0;

    /// Of the rows from `y` on, where they lie in main memory and have no packing.
    virtual Lookahead lookahead(std::int64_t /*y*/, std::int64_t /*x*/) const { return {}; }

private:
    Size size_;
};

class StoredInput final : public Input {
public:
    /// If `moved_rows` is not empty, it says where each row of an interleaved patch is to be read.
    StoredInput(const Patch<const void>& patch, Size size, std::span<const std::byte* const> moved_rows = {});

    /// Makes every read of planes a copy, so that the output may overwrite them.
    void keep_apart() { keeps_apart_ = true; }

    void move_to(const Patch<const void>& patch);

    PointwiseKernel::Source read(std::int64_t y, Interval columns, int run = 0) override;
    Lookahead lookahead(std::int64_t y, std::int64_t x) const override;

    const Patch<const void>& patch() const { return patch_; }

private:
    void read_planes(std::int64_t y, Interval columns);
    void read_packed(std::int64_t y, Interval columns);

    Patch<const void> patch_;
    std::span<const std::byte* const> moved_rows_;
    std::size_t sample_size_;
    bool keeps_apart_ = false;
    std::array<const std::byte*, max_planes> planes_;
    Scratch scratch_;
};

class Output {
public:
    explicit Output(const Patch<void>& patch);

    /// Runs `source` through `stream` into row `y`, and touches no other column. In a packing the columns
    /// begin with a group, and end with one or with the row.
    void write(const PointwiseKernel& stream, PointwiseKernel::Source source, std::int64_t y,
               Interval columns);

    /// Null unless the pixels are interleaved.
    std::byte* pixels(std::int64_t y, std::int64_t x) const;

    /// The planes of a row, if a stream may fill them for these columns where they lie, and else null.
    std::byte* const* planes(std::int64_t y, Interval columns);

    Lookahead lookahead(std::int64_t y, std::int64_t x) const;

    const Patch<void>& patch() const { return patch_; }

private:
    Patch<void> patch_;
    std::size_t sample_size_;
    std::array<std::byte*, max_planes> planes_;
    Scratch scratch_;
};

}  // namespace pixweld::cpu
