#include "runtime/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "pixweld/error.hpp"
#include "runtime/overlap.hpp"

namespace pixweld {
namespace {

/// Validates the `pitch` of a plane that has `rows` rows of `size` bytes, and returns the pitch to use.
std::ptrdiff_t checked_pitch(std::ptrdiff_t pitch, std::ptrdiff_t size, std::int64_t rows,
                             std::string_view role) {
    // The limit keeps the offsets of rows far from overflowing.
    const std::ptrdiff_t largest = (std::ptrdiff_t{1} << 58) / std::max<std::int64_t>(rows, 1);
    if (pitch <= largest && pitch >= -largest && std::abs(pitch) >= size) return pitch;
    if (rows <= 1) return size;
    throw UsageError(
        fmt::format("the {} cannot have a pitch of {}: a row takes {} bytes", role, pitch, size));
}

/// The default pitch of a later plane whose rows take `size` bytes, if the first plane is padded to `pitch`.
/// The pitches are in the same proportion as the planes' rows.
std::ptrdiff_t following_pitch(std::ptrdiff_t pitch, const Packing* packing, int plane, std::ptrdiff_t size) {
    const int share = packing == nullptr ? 1 : packing->group_size(0) / packing->group_size(plane);
    return (pitch < 0 ? -1 : 1) * std::max(divide_up(std::abs(pitch), share), size);
}

/// Validates `view`, and fills in the pitches and planes that it leaves out. Messages call it by its `role`.
template <class Data>
BasicView<Data> checked_view(BasicView<Data> view, std::string_view role) {
    validate(view.width, view.height, view.format);
    if (view.width * view.height == 0) return view;
    if (view.data == nullptr) throw UsageError(fmt::format("the {} has no data", role));
    const std::ptrdiff_t first_size = row_size(view);
    view.pitch = checked_pitch(view.pitch == 0 ? first_size : view.pitch, first_size, view.height, role);
    std::int64_t rows = view.height;
    for (int n = 1; n < std::min(plane_count(view.format), 3); ++n) {
        BasicPlane<Data>& plane = view.planes[n - 1];
        const BasicPlane<Data> before = plane_location(view, n - 1);
        if (plane.data == nullptr && before.pitch < 0)
            throw UsageError(fmt::format("the {} is bottom-up, so it must say where its planes are", role));
        if (plane.data == nullptr) plane.data = bytes_at(before.data) + rows * before.pitch;
        rows = plane_rows(view.format, n, view.height);
        const std::ptrdiff_t size = plane_row_size(view.format, n, view.width);
        if (plane.pitch == 0)
            plane.pitch =
                view.pitch == first_size ? size : following_pitch(view.pitch, view.format.packing, n, size);
        plane.pitch = checked_pitch(plane.pitch, size, rows, role);
    }
    return view;
}

}  // namespace

Task checked_task(const ConstView& input, const View& output, Size result) {
    const Task task{checked_view(input, "input"), checked_view(output, "output")};
    if (size_of(output) != result) {
        throw UsageError(fmt::format("the pipeline gives {}x{} pixels, but the output has {}x{}",
                                     result.width, result.height, output.width, output.height));
    }
    if (input.width * input.height == 0) return task;
    if (!are_same_pixels(task.input, task.output) &&
        planes_overlap(task.input, task.output, /*is_same_view=*/false)) {
        throw UsageError("the output overlaps the input: it must lie apart, or on the very same pixels");
    }
    if (planes_overlap(task.output, task.output, /*is_same_view=*/true))
        throw UsageError("the output's planes overlap each other");
    return task;
}

bool views_overlap(const ConstView& a, const ConstView& b) {
    return planes_overlap(a, b, /*is_same_view=*/false);
}

std::size_t checked_byte_span(ConstView view) {
    view.data = &view;  // Only distances matter, so any address that is not null will do.
    for (auto& plane : view.planes) plane.data = nullptr;
    view = checked_view(view, "view");
    if (view.width * view.height == 0) return 0;
    const int last = plane_count(view.format) - 1;
    if (last > 0 && plane_of(view, last).pitch < 0)
        throw UsageError("the view is bottom-up, so it must say where its planes are");
    if (last > 2 && std::abs(view.planes[0].pitch) * view.height > (std::int64_t{1} << 62) / last)
        throw UsageError(fmt::format("the view's planes cannot have a pitch of {}", view.planes[0].pitch));
    return bytes_spanned(view);
}

void check_batch_overlaps(std::span<const ConstView> inputs, std::span<const View> outputs) {
    if (inputs.size() < 2) return;
    std::vector<Task> tasks;
    tasks.reserve(inputs.size());
    for (std::size_t n = 0; n < inputs.size(); ++n)
        tasks.push_back({checked_view(inputs[n], "input"), checked_view(outputs[n], "output")});
    refuse_overlaps(tasks);
}

}  // namespace pixweld
