#include "runtime/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/formats.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

template <class Data>
BasicView<Data> checked(BasicView<Data> view, std::string_view role) {
    validate(view.width, view.height, view.format);
    if (view.data == nullptr && view.width * view.height > 0) {
        throw UsageError(fmt::format("the {} has no data", role));
    }
    if (view.pitch == 0 || view.height <= 1) view.pitch = row_size(view);
    const std::ptrdiff_t largest = (std::ptrdiff_t{1} << 60) / std::max<std::int64_t>(view.height, 1);
    if (view.pitch > largest || view.pitch < -largest || std::abs(view.pitch) < row_size(view)) {
        throw UsageError(fmt::format("the {} cannot have a pitch of {}: a row takes {} bytes", role,
                                     view.pitch, row_size(view)));
    }
    return view;
}

/// A view's rows as numbers, lowest address first.
struct Rows {
    std::intptr_t first;
    std::ptrdiff_t size;
    std::ptrdiff_t step;
    std::int64_t count;

    explicit Rows(const ConstView& view)
        : first(reinterpret_cast<std::intptr_t>(view.data) +
                std::min<std::int64_t>(view.pitch * (view.height - 1), 0)),
          size(row_size(view)),
          step(std::abs(view.pitch)),
          count(view.height) {}

    std::intptr_t end() const { return first + step * (count - 1) + size; }
};

bool overlap(Rows a, Rows b) {
    if (a.end() <= b.first || b.end() <= a.first) return false;
    // Two windows of one larger image interleave without touching.
    while (a.count > 0 && b.count > 0) {
        Rows& earlier = a.first < b.first ? a : b;
        if (earlier.first + earlier.size > std::max(a.first, b.first)) return true;
        earlier.first += earlier.step;
        --earlier.count;
    }
    return false;
}

}  // namespace

Task checked_task(const ConstView& input, const View& output) {
    const Task task{checked(input, "input"), checked(output, "output")};
    if (input.width != output.width || input.height != output.height) {
        throw UsageError(fmt::format("the pipeline gives {}x{} pixels, but the output has {}x{}", input.width,
                                     input.height, output.width, output.height));
    }
    const bool in_place = input.data == output.data && task.input.pitch == task.output.pitch &&
                          input.format.pixel_size() == output.format.pixel_size();
    if (!in_place && input.width * input.height > 0 && overlap(Rows(task.input), Rows(task.output))) {
        throw UsageError("the output overlaps the input: it must lie apart, or on the very same pixels");
    }
    return task;
}

}  // namespace pixweld
