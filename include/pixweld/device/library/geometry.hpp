// The sizes of a chain's tiles, and where each lies in shared memory. All of it runs in the compiler.
//
// Level n is the image before primitive n, and the last level is the result.
#pragma once

#include <algorithm>
#include <array>

#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::kernels::detail {

enum class Kind { point, area, resample, shift };

/// A thread filters this many rows at once, unless the filter is a weighted sum.
inline constexpr int stacked_rows = 2;

/// What a primitive needs: for n results on an axis, n * shrink + 2 * halo sources.
struct Reach {
    Kind kind;
    int channels;  ///< Of its result.
    int constants;
    bool custom = false;  ///< The user's code, which is shown no cell without a meaning.
    int halo_x = 0, halo_y = 0;
    int shrink_x = 1, shrink_y = 1;
    bool transposes = false;
    int row_multiple = 1;  ///< It makes rows in groups of this many, needed or not.
    bool wraps = false;
};

template <std::size_t Count>
using Reaches = std::array<Reach, Count>;

/// Where the constants of primitive `n` start, or where all end.
template <std::size_t Count>
constexpr int constants_before(const Reaches<Count>& reaches, int n) {
    int offset = 0;
    for (int index = 0; index < int(Count); ++index) {
        if (reaches[index].kind != Kind::point) offset = device::padded(offset);
        if (index == n) break;
        offset += reaches[index].constants;
    }
    return offset;
}

struct Level {
    int channels;
    int columns, rows;  ///< The most that later primitives need.
    int halo_x, halo_y;
    int moves = 0;       ///< The later primitives that move pixels.
    bool wraps = false;  ///< A later one has a wrapped border, so cells beyond the image have a meaning.
    int stored_rows = 0;

    constexpr int floats() const { return device::tile_floats(channels, columns, stored_rows); }

    /// The level before a primitive, apart from its channels.
    constexpr Level before(const Reach& reach) const {
        Level level = *this;
        if (reach.transposes) {
            std::swap(level.columns, level.rows);
            std::swap(level.halo_x, level.halo_y);
        }
        // The limit keeps a hopeless chain from overflowing before it is refused.
        const auto grown = [](int count, int shrink, int more) {
            return std::min(count * shrink + more, 2048);
        };
        level.columns = grown(level.columns, reach.shrink_x, 2 * reach.halo_x);
        level.rows = grown(level.rows, reach.shrink_y, 2 * reach.halo_y);
        level.halo_x = grown(level.halo_x, reach.shrink_x, reach.halo_x);
        level.halo_y = grown(level.halo_y, reach.shrink_y, reach.halo_y);
        level.moves += reach.kind == Kind::resample || reach.kind == Kind::shift;
        level.wraps |= reach.wraps;
        return level;
    }
};

template <std::size_t Count>
using Levels = std::array<Level, Count + 1>;

template <std::size_t Count>
constexpr Levels<Count> levels_of(const Reaches<Count>& reaches, int channels, Level result) {
    Levels<Count> levels = {};
    levels[Count] = result;
    for (int n = int(Count) - 1; n >= 0; --n) levels[n] = levels[n + 1].before(reaches[n]);
    // Levels with only pointwise work between them may share their memory, so they have the same rows.
    for (int first = 0, last = 0; first <= int(Count); first = ++last) {
        while (last < int(Count) && reaches[last].kind == Kind::point) ++last;
        int rows = device::next_multiple(levels[first].rows, first > 0 ? reaches[first - 1].row_multiple : 1);
        if (last < int(Count) && reaches[last].kind == Kind::area) {
            rows = std::max(rows, device::next_multiple(levels[last + 1].rows, reaches[last].row_multiple) +
                                      2 * reaches[last].halo_y);
        }
        for (int n = first; n <= last; ++n) {
            levels[n].stored_rows = rows;
            levels[n].channels = n > 0 ? reaches[n - 1].channels : channels;
        }
    }
    return levels;
}

enum class Buffer { input, output, first_scratch, second_scratch };

/// One primitive that is not pointwise, or any number that are, from one buffer to another or in place.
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

/// From level `begin` to level `end`. Unless `keep`, the input is scratch once it has been read.
template <std::size_t Count>
constexpr Schedule<Count> schedule_of(const Reaches<Count>& reaches, const Levels<Count>& levels, int begin,
                                      int end, bool keep) {
    Schedule<Count> schedule;
    const auto is_point = [&](int n) { return n < end && reaches[n].kind == Kind::point; };
    const auto could_stay = [&](const Pass& pass) {
        return is_point(pass.begin) && levels[pass.begin].channels == levels[pass.end].channels;
    };
    int last_mover = 0;
    for (int first = begin; schedule.count == 0 || first < end;) {
        int last = std::min(first + 1, end);
        while (is_point(first) && is_point(last)) ++last;
        schedule.passes[schedule.count] = {
            first, last, first < end ? reaches[first].kind : Kind::point, {}, {}};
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

/// Whether each wrapped border finds the cells that ingest put beyond the image.
template <std::size_t Count>
constexpr bool wraps_come_first(const Reaches<Count>& reaches) {
    bool as_read = true;
    for (const Reach& reach : reaches) {
        if (reach.wraps && !as_read) return false;
        as_read &= reach.kind == Kind::point || reach.wraps;
    }
    return true;
}

}  // namespace pixweld::kernels::detail
