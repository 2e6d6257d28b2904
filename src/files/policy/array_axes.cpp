#include "files/policy/array_axes.hpp"

#include "codecs/npy/npy.hpp"
#include "core/axes.hpp"

namespace pixweld {

void choose_array_axes(FilePlan& file_plan, const FileOptions& options) {
    const bool keeps_input_axes = file_plan.input.contents().container == Container::npy;
    for (Page& output : file_plan.outputs) {
        ArrayAxes& axes = output.storage.axes;
        if (options.axes && !keeps_input_axes) {
            axes = {.has_pages = options.axes == Axes::pages,
                    .has_channels = options.axes != Axes::pages,
                    .channels_first = options.axes == Axes::chw};
        }
        if (file_plan.only_page) axes.has_pages = false;
    }
    if (!options.axes && has_ambiguous_axes(npy::shape_for(file_plan.outputs))) {
        file_plan.notes.emplace_back(
            "an array has more channels than rows, so pixweld will read it only with `--axes hwc`");
    }
}

}  // namespace pixweld
