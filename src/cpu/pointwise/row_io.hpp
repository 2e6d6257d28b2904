// Row access for the CPU's engines. Input and Output hide whether an image is interleaved, planar or packed,
// and whether it lies in memory or is computed on demand.
//
// They do not own the pixels. They hold Scratch memory, so each must be a local object of one thread.
#pragma once

#include <array>
#include <span>

#include "core/views.hpp"
#include "cpu/pointwise/packer.hpp"
#include "cpu/pointwise/pointwise_engine.hpp"
#include "cpu/schedule/scratch.hpp"

namespace pixweld::cpu {

/// A rectangle of an image in memory, whose top left pixel is at (`x`, `y`). Callers always number rows and
/// columns as in the whole image.
template <class Data>
struct Patch {
    BasicView<Data> view;
    std::int64_t x = 0;
    std::int64_t y = 0;
    const Packer* packer = nullptr;  ///< Set if the view's format is packed.
    bool padded = false;             ///< Whether a granule beyond each row's end may be read and written.

    Patch<const void> for_reading() const { return {view, x, y, packer, padded}; }
};

/// Prefetches `pixels` pixels of the first of `rows`.
void prefetch(const Lookahead& rows, std::int64_t pixels);

/// A source of rows.
class Input {
public:
    explicit Input(Size size) : size_(size) {}
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;
    virtual ~Input() = default;

    /// The size of the whole image.
    Size size() const { return size_; }

    /// Announces the rows that the following reads will request, so that a computed input can plan its bands.
    virtual void expect(const std::array<Interval, 2>& /*rows*/) {}

    /// Returns `columns` of row `y`, valid until the next call. A reader that alternates between two ranges
    /// of columns, as at a wrapping border, passes 0 as `part` for one and 1 for the other.
    virtual PointwiseEngine::Source read(std::int64_t y, Interval columns, int part = 0) = 0;

    /// A prefetch hint for the rows from `y` on. It is empty unless they lie unpacked in main memory.
    virtual Lookahead lookahead(std::int64_t /*y*/, std::int64_t /*x*/) const { return {}; }

private:
    Size size_;
};

/// An image in memory as a source of rows.
class StoredInput final : public Input {
public:
    /// `size` is that of the whole image. If `moved_rows` is not empty, it gives the address of each row of
    /// an interleaved patch, in place of the patch's own.
    StoredInput(const Patch<const void>& patch, Size size, std::span<const std::byte* const> moved_rows = {});

    /// Makes `read` always copy planar rows, so that the output may overwrite the originals.
    void always_copy_planes() { copies_planes_ = true; }

    /// Makes the input read from another patch of the same image.
    void move_to(const Patch<const void>& patch);

    PointwiseEngine::Source read(std::int64_t y, Interval columns, int part = 0) override;
    Lookahead lookahead(std::int64_t y, std::int64_t x) const override;

    const Patch<const void>& patch() const { return patch_; }

private:
    void read_planes(std::int64_t y, Interval columns);
    void read_packed(std::int64_t y, Interval columns);

    Patch<const void> patch_;
    std::span<const std::byte* const> moved_rows_;
    std::size_t sample_size_;
    bool copies_planes_ = false;
    std::array<const std::byte*, max_planes> planes_;
    Scratch scratch_;
};

/// An image in memory as a target for rows.
class Output {
public:
    explicit Output(const Patch<void>& patch);

    /// Runs `source` through `pointwise` into `columns` of row `y`, and touches no other column. In a packed
    /// format, `columns` must begin at a group boundary, and end at one or at the row's end.
    void write(const PointwiseEngine& pointwise, PointwiseEngine::Source source, std::int64_t y,
               Interval columns);

    /// The address of pixel (`x`, `y`), or null unless the image is interleaved.
    std::byte* pixels(std::int64_t y, std::int64_t x) const;

    /// The planes of row `y` if the pointwise engine may write `columns` directly into them, and otherwise
    /// null.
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
