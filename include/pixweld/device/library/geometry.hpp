// Computes, at compile time, the size of a tile at each point of a chain and the buffer of shared memory that
// holds it.
//
// A "level" is the image between two primitives: level n is the input of primitive n, and the last level is
// the result.
#pragma once

#include <algorithm>
#include <array>

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::kernels::detail {

enum class Kind { pointwise, stencil, resample, shift };

/// A thread filters this many vertically adjacent results at once, unless the filter is a weighted sum.
inline constexpr int stacked_rows = 2;

/// What planning needs to know about a primitive. For n results along an axis, it reads n * shrink + 2 * halo
/// inputs.
struct PrimitiveInfo {
    Kind kind;
    int channels;  ///< The channels of its result.
    int constants;
    bool custom = false;  ///< It calls the user's code, which must never see a cell whose value is undefined.
    int halo_x = 0, halo_y = 0;
    int shrink_x = 1, shrink_y = 1;
    bool transposes = false;
    int row_multiple = 1;  ///< It computes rows in groups of this many, even if fewer are needed.
    bool wraps = false;
};

template <std::size_t Count>
using PrimitiveInfos = std::array<PrimitiveInfo, Count>;

/// The offset of the constants of primitive `n`. For n = Count it is the total size.
template <std::size_t Count>
constexpr int constants_before(const PrimitiveInfos<Count>& infos, int n) {
    int offset = 0;
    for (int index = 0; index < int(Count); ++index) {
        if (infos[index].kind != Kind::pointwise) offset = device::padded(offset);
        if (index == n) break;
        offset += infos[index].constants;
    }
    return offset;
}

struct Level {
    int channels;
    int columns, rows;  ///< The largest size that later primitives need.
    int halo_x, halo_y;
    int moves = 0;  ///< The number of later primitives that move pixels.
    /// A later primitive has a wrapped border, so cells beyond the image hold real values.
    bool wraps = false;
    int stored_rows = 0;

    constexpr int floats() const { return device::tile_floats(channels, columns, stored_rows); }

    /// The level before a primitive, given this level after it. `channels` is not updated.
    constexpr Level before(const PrimitiveInfo& info) const {
        Level level = *this;
        if (info.transposes) {
            std::swap(level.columns, level.rows);
            std::swap(level.halo_x, level.halo_y);
        }
        // The limit keeps an impossibly large chain from overflowing before it is refused.
        const auto grown = [](int count, int shrink, int more) {
            return std::min(count * shrink + more, 2048);
        };
        level.columns = grown(level.columns, info.shrink_x, 2 * info.halo_x);
        level.rows = grown(level.rows, info.shrink_y, 2 * info.halo_y);
        level.halo_x = grown(level.halo_x, info.shrink_x, info.halo_x);
        level.halo_y = grown(level.halo_y, info.shrink_y, info.halo_y);
        level.moves += info.kind == Kind::resample || info.kind == Kind::shift;
        level.wraps |= info.wraps;
        return level;
    }
};

template <std::size_t Count>
using Levels = std::array<Level, Count + 1>;

template <std::size_t Count>
constexpr Levels<Count> levels_of(const PrimitiveInfos<Count>& infos, int channels, Level result) {
    Levels<Count> levels = {};
    levels[Count] = result;
    for (int n = int(Count) - 1; n >= 0; --n) levels[n] = levels[n + 1].before(infos[n]);
    // Levels with only pointwise work between them may share a buffer, so they get the same number of rows.
    for (int first = 0, last = 0; first <= int(Count); first = ++last) {
        while (last < int(Count) && infos[last].kind == Kind::pointwise) ++last;
        int rows = device::next_multiple(levels[first].rows, first > 0 ? infos[first - 1].row_multiple : 1);
        if (last < int(Count) && infos[last].kind == Kind::stencil) {
            rows = std::max(rows, device::next_multiple(levels[last + 1].rows, infos[last].row_multiple) +
                                      2 * infos[last].halo_y);
        }
        for (int n = first; n <= last; ++n) {
            levels[n].stored_rows = rows;
            levels[n].channels = n > 0 ? infos[n - 1].channels : channels;
        }
    }
    return levels;
}

enum class Buffer { input, output, first_scratch, second_scratch };

/// One primitive that is not pointwise, or any number of pointwise ones. It goes from one buffer to another,
/// or works in place.
struct Pass {
    int begin, end;
    Kind kind;
    Buffer from, to;
};

template <std::size_t Count>
struct Schedule {
    Pass passes[Count + 1] = {};
    int count = 0;
    int first_floats = 0, second_floats = 0;
    bool keeps_input = true;

    constexpr int scratch_floats() const { return first_floats + second_floats; }
};

/// Assigns buffers to the passes from level `begin` to level `end`. Unless `keep`, the input is reused as
/// scratch once it has been read.
template <std::size_t Count>
constexpr Schedule<Count> schedule_of(const PrimitiveInfos<Count>& infos, const Levels<Count>& levels,
                                      int begin, int end, bool keep) {
    Schedule<Count> schedule;
    const auto is_pointwise = [&](int n) { return n < end && infos[n].kind == Kind::pointwise; };
    const auto could_stay = [&](const Pass& pass) {
        return is_pointwise(pass.begin) && levels[pass.begin].channels == levels[pass.end].channels;
    };
    int last_mover = 0;
    for (int first = begin; schedule.count == 0 || first < end;) {
        int last = std::min(first + 1, end);
        while (is_pointwise(first) && is_pointwise(last)) ++last;
        schedule.passes[schedule.count] = {
            first, last, first < end ? infos[first].kind : Kind::pointwise, {}, {}};
        if (!could_stay(schedule.passes[schedule.count])) last_mover = schedule.count;
        ++schedule.count;
        first = last;
    }
    Buffer now = Buffer::input;
    for (int n = 0; n < schedule.count; ++n) {
        Pass& pass = schedule.passes[n];
        const int floats = levels[pass.end].floats();
        pass.from = now;
        if (n >= last_mover) {
            now = Buffer::output;
        } else if (!could_stay(pass) || (n == 0 && keep)) {
            now = now != Buffer::input && !keep && floats <= levels[begin].floats() ? Buffer::input
                  : now != Buffer::first_scratch                                    ? Buffer::first_scratch
                                                                                    : Buffer::second_scratch;
        }
        pass.to = now;
        if (now == Buffer::input) schedule.keeps_input = false;
        if (now == Buffer::first_scratch) schedule.first_floats = std::max(schedule.first_floats, floats);
        if (now == Buffer::second_scratch) schedule.second_floats = std::max(schedule.second_floats, floats);
    }
    return schedule;
}

/// Whether every wrapped border comes before all other borders and all moves. Only then does it find the
/// cells that ingest filled in beyond the image.
template <std::size_t Count>
constexpr bool wraps_come_first(const PrimitiveInfos<Count>& infos) {
    bool as_read = true;
    for (const PrimitiveInfo& info : infos) {
        if (info.wraps && !as_read) return false;
        as_read &= info.kind == Kind::pointwise || info.wraps;
    }
    return true;
}

}  // namespace pixweld::kernels::detail
