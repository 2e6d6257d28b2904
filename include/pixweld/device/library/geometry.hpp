// Computes, at compile time, the size of a tile at each point of a chain and the buffer of shared memory that
// holds it.
//
// The tiles of a chain are numbered: tile n is the input of primitive n, and the last tile is the result.
#pragma once

#include <algorithm>
#include <array>

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::kernels::detail {

/// The kinds of primitive. A `resample` is a resize along one axis, and a `shift` a crop, flip or rotation.
enum class Kind { pointwise, stencil, resample, shift };

/// A thread filters this many vertically adjacent results at once, unless the filter is a weighted sum.
inline constexpr int stacked_rows = 2;

/// What planning needs to know about a primitive. For n results along an axis, it reads n * shrink + 2 * halo
/// inputs.
struct PrimitiveInfo {
    Kind kind;
    int channels;         ///< The channels of its result.
    int constants;        ///< The floats that it takes among the constants.
    bool custom = false;  ///< It calls the user's code, which must never see a cell whose value is undefined.
    int halo_x = 0, halo_y = 0;
    int shrink_x = 1, shrink_y = 1;
    bool transposes = false;  ///< It swaps the axes.
    int row_multiple = 1;     ///< It computes rows in groups of this many, even if fewer are needed.
    bool wraps = false;       ///< It has a wrapped border.
};

template <std::size_t Count>
using PrimitiveInfos = std::array<PrimitiveInfo, Count>;

/// The offset of the constants of primitive `n`. For n = Count it is the total size. The constants of a
/// primitive that is not pointwise start at a multiple of 16 bytes.
template <std::size_t Count>
constexpr int constants_before(const PrimitiveInfos<Count>& primitives, int n) {
    int offset = 0;
    for (int index = 0; index < int(Count); ++index) {
        if (primitives[index].kind != Kind::pointwise) offset = device::padded(offset);
        if (index == n) break;
        offset += primitives[index].constants;
    }
    return offset;
}

/// The size of the tile at one point of a chain.
struct TileLayout {
    int channels;
    int columns, rows;    ///< The largest size that later primitives need.
    int halo_x, halo_y;   ///< The total halo of all later primitives and of the targets' chroma.
    int later_moves = 0;  ///< The number of later primitives that move pixels.
    /// A later primitive has a wrapped border, so cells beyond the image hold real values.
    bool wraps = false;
    int stored_rows = 0;  ///< `rows`, plus the spare rows for filters that compute whole groups of rows.

    constexpr int floats() const { return device::tile_floats(channels, columns, stored_rows); }

    /// The layout of a primitive's input, given this layout of its result. `channels` is not updated.
    constexpr TileLayout before(const PrimitiveInfo& info) const {
        TileLayout layout = *this;
        if (info.transposes) {
            std::swap(layout.columns, layout.rows);
            std::swap(layout.halo_x, layout.halo_y);
        }
        // The limit keeps an impossibly large chain from overflowing before it is refused.
        const auto grown = [](int count, int shrink, int more) {
            return std::min(count * shrink + more, 2048);
        };
        layout.columns = grown(layout.columns, info.shrink_x, 2 * info.halo_x);
        layout.rows = grown(layout.rows, info.shrink_y, 2 * info.halo_y);
        layout.halo_x = grown(layout.halo_x, info.shrink_x, info.halo_x);
        layout.halo_y = grown(layout.halo_y, info.shrink_y, info.halo_y);
        layout.later_moves += info.kind == Kind::resample || info.kind == Kind::shift;
        layout.wraps |= info.wraps;
        return layout;
    }
};

template <std::size_t Count>
using TileLayouts = std::array<TileLayout, Count + 1>;

/// The layouts of all tiles of a chain, worked back from that of its `result`. The source has `channels`.
template <std::size_t Count>
constexpr TileLayouts<Count> tile_layouts(const PrimitiveInfos<Count>& primitives, int channels,
                                          TileLayout result) {
    TileLayouts<Count> layouts = {};
    layouts[Count] = result;
    for (int n = int(Count) - 1; n >= 0; --n) layouts[n] = layouts[n + 1].before(primitives[n]);
    // Tiles with only pointwise work between them may share a buffer, so they get the same number of rows.
    for (int first = 0, last = 0; first <= int(Count); first = ++last) {
        while (last < int(Count) && primitives[last].kind == Kind::pointwise) ++last;
        int rows =
            device::next_multiple(layouts[first].rows, first > 0 ? primitives[first - 1].row_multiple : 1);
        if (last < int(Count) && primitives[last].kind == Kind::stencil) {
            rows =
                std::max(rows, device::next_multiple(layouts[last + 1].rows, primitives[last].row_multiple) +
                                   2 * primitives[last].halo_y);
        }
        for (int n = first; n <= last; ++n) {
            layouts[n].stored_rows = rows;
            layouts[n].channels = n > 0 ? primitives[n - 1].channels : channels;
        }
    }
    return layouts;
}

/// The areas of shared memory that one call of `compute` can use.
enum class Buffer { input, output, first_scratch, second_scratch };

/// One primitive that is not pointwise, or any number of pointwise ones. It goes from one buffer to another,
/// or works in place.
struct Pass {
    int begin, end;  ///< The range of primitives.
    Kind kind;
    Buffer from, to;
};

/// The passes of one call of `compute`, and the scratch that they need.
template <std::size_t Count>
struct Schedule {
    Pass passes[Count + 1] = {};
    int count = 0;
    int first_floats = 0, second_floats = 0;  ///< The sizes of the two scratch buffers.
    bool keeps_input = true;                  ///< No pass writes to the input's buffer.

    constexpr int scratch_floats() const { return first_floats + second_floats; }
};

/// Groups the primitives from `begin` up to `end` into passes, and assigns their buffers. Unless
/// `must_keep_input`, the input is reused as scratch once it has been read.
template <std::size_t Count>
constexpr Schedule<Count> schedule_of(const PrimitiveInfos<Count>& primitives,
                                      const TileLayouts<Count>& layouts, int begin, int end,
                                      bool must_keep_input) {
    Schedule<Count> schedule;
    const auto is_pointwise = [&](int n) { return n < end && primitives[n].kind == Kind::pointwise; };
    const auto can_work_in_place = [&](const Pass& pass) {
        return is_pointwise(pass.begin) && layouts[pass.begin].channels == layouts[pass.end].channels;
    };
    // The last pass that cannot work in place writes to the output, and all later ones stay there.
    int last_out_of_place = 0;
    for (int first = begin; schedule.count == 0 || first < end;) {
        int last = std::min(first + 1, end);
        while (is_pointwise(first) && is_pointwise(last)) ++last;
        schedule.passes[schedule.count] = {
            first, last, first < end ? primitives[first].kind : Kind::pointwise, {}, {}};
        if (!can_work_in_place(schedule.passes[schedule.count])) last_out_of_place = schedule.count;
        ++schedule.count;
        first = last;
    }
    Buffer current = Buffer::input;
    for (int n = 0; n < schedule.count; ++n) {
        Pass& pass = schedule.passes[n];
        const int floats = layouts[pass.end].floats();
        pass.from = current;
        if (n >= last_out_of_place) {
            current = Buffer::output;
        } else if (!can_work_in_place(pass) || (n == 0 && must_keep_input)) {
            current = current != Buffer::input && !must_keep_input && floats <= layouts[begin].floats()
                          ? Buffer::input
                      : current != Buffer::first_scratch ? Buffer::first_scratch
                                                         : Buffer::second_scratch;
        }
        pass.to = current;
        if (current == Buffer::input) schedule.keeps_input = false;
        if (current == Buffer::first_scratch) schedule.first_floats = std::max(schedule.first_floats, floats);
        if (current == Buffer::second_scratch)
            schedule.second_floats = std::max(schedule.second_floats, floats);
    }
    return schedule;
}

/// Whether every wrapped border comes before all other borders and all moves. Only then does it find the
/// cells that ingest filled in beyond the image.
template <std::size_t Count>
constexpr bool wraps_come_first(const PrimitiveInfos<Count>& primitives) {
    bool as_read = true;
    for (const PrimitiveInfo& info : primitives) {
        if (info.wraps && !as_read) return false;
        as_read &= info.kind == Kind::pointwise || info.wraps;
    }
    return true;
}

}  // namespace pixweld::kernels::detail
