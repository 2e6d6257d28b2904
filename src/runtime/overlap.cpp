#include "runtime/overlap.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <queue>
#include <vector>

#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// The address ranges of a plane's rows, lowest address first.
struct Rows {
    std::intptr_t first;  ///< The address of the lowest row.
    std::ptrdiff_t size;  ///< The bytes in a row.
    std::ptrdiff_t step;  ///< The magnitude of the pitch.
    std::int64_t count;

    static Rows of(const ConstView& view, int plane) {
        const auto [data, pitch] = plane_location(view, plane);
        const std::int64_t count = plane_rows(view.format, plane, view.height);
        return {reinterpret_cast<std::intptr_t>(data) + std::min<std::int64_t>(pitch * (count - 1), 0),
                plane_row_size(view.format, plane, view.width), std::abs(pitch), count};
    }

    std::intptr_t end() const { return first + step * (count - 1) + size; }
};

bool overlap(Rows a, Rows b) {
    if (a.end() <= b.first || b.end() <= a.first) return false;
    // The spans overlap, but the rows may not: two crops of one larger image interleave without touching.
    while (a.count > 0 && b.count > 0) {
        Rows& earlier = a.first < b.first ? a : b;
        if (earlier.first + earlier.size > std::max(a.first, b.first)) return true;
        earlier.first += earlier.step;
        --earlier.count;
    }
    return false;
}

/// One plane of the input or the output of the task with the index `image`.
struct BatchPlane {
    Rows rows;
    std::size_t image;
    bool is_output;
};

/// For a sweep through rising addresses: the end of the rows seen so far, for the two images that reach
/// furthest.
class FurthestEnds {
public:
    std::intptr_t end() const { return furthest_[0].first; }

    /// An image other than `image` that reaches past `address`.
    std::optional<std::size_t> other_past(std::intptr_t address, std::size_t image) const {
        const auto& [end, other] = furthest_[furthest_[0].second == image ? 1 : 0];
        return end > address ? std::optional(other) : std::nullopt;
    }

    void extend(std::intptr_t end, std::size_t image) {
        auto& entry = furthest_[furthest_[0].second == image ? 0 : 1];
        entry = std::max(entry, std::pair(end, image));
        if (furthest_[1].first > furthest_[0].first) std::swap(furthest_[0], furthest_[1]);
    }

private:
    std::array<std::pair<std::intptr_t, std::size_t>, 2> furthest_ = {};
};

}  // namespace

bool planes_overlap(const ConstView& a, const ConstView& b, bool is_same_view) {
    for (int first = 0; first < plane_count(a.format) - (is_same_view ? 1 : 0); ++first) {
        const Rows rows = Rows::of(a, first);
        for (int second = is_same_view ? first + 1 : 0; second < plane_count(b.format); ++second) {
            if (overlap(rows, Rows::of(b, second))) return true;
        }
    }
    return false;
}

bool are_same_pixels(const ConstView& a, const ConstView& b) {
    if (a.data != b.data || size_of(a) != size_of(b) || plane_count(a.format) != plane_count(b.format))
        return false;
    for (int n = 0; n < plane_count(a.format); ++n) {
        const ConstView first = plane_of(a, n);
        const ConstView second = plane_of(b, n);
        if (first.data != second.data || size_of(first) != size_of(second) ||
            (first.height > 1 && first.pitch != second.pitch)) {
            return false;
        }
    }
    return true;
}

std::size_t bytes_spanned(const ConstView& view) {
    const Rows last = Rows::of(view, plane_count(view.format) - 1);
    return static_cast<std::size_t>(last.end() - Rows::of(view, 0).first);
}

void refuse_overlaps(std::span<const Task> tasks) {
    std::vector<BatchPlane> planes;
    const auto add = [&](const ConstView& view, std::size_t image, bool is_output) {
        for (int n = 0; n < plane_count(view.format) && view.width * view.height > 0; ++n)
            planes.push_back({Rows::of(view, n), image, is_output});
    };
    for (std::size_t n = 0; n < tasks.size(); ++n) {
        if (!are_same_pixels(tasks[n].input, tasks[n].output)) add(tasks[n].input, n, /*is_output=*/false);
        add(tasks[n].output, n, /*is_output=*/true);
    }

    // Sweeps over all rows in the order of their addresses, as the images may be interleaved slices of one
    // volume.
    const auto later = [](const BatchPlane& a, const BatchPlane& b) { return a.rows.first > b.rows.first; };
    std::priority_queue queue(later, std::move(planes));
    FurthestEnds read;
    FurthestEnds written;
    while (!queue.empty()) {
        BatchPlane plane = queue.top();
        queue.pop();
        Rows& rows = plane.rows;
        const bool is_alone = read.end() <= rows.first && written.end() <= rows.first &&
                              (queue.empty() || rows.end() <= queue.top().rows.first);
        if (is_alone) continue;
        const auto refuse = [](std::size_t output, std::string_view role, std::size_t image) {
            throw UsageError(fmt::format("output {} of the batch overlaps {} {}", output, role, image));
        };
        if (const auto other = written.other_past(rows.first, plane.image))
            refuse(*other, plane.is_output ? "output" : "input", plane.image);
        if (const auto other = read.other_past(rows.first, plane.image); other && plane.is_output)
            refuse(plane.image, "input", *other);
        (plane.is_output ? written : read).extend(rows.first + rows.size, plane.image);
        rows.first += rows.step;
        if (--rows.count > 0) queue.push(plane);
    }
}

}  // namespace pixweld
