#include "files/policy/array_axes.hpp"

#include "codecs/npy/npy.hpp"
#include "core/axes.hpp"

namespace pixweld {

void choose_array_axes(FilePlan& conversion, const FileOptions& options) {
    const bool follows_input = conversion.input.contents().container == Container::npy;
    for (Page& output : conversion.outputs) {
        ArrayAxes& axes = output.storage.axes;
        if (options.axes && !follows_input) {
            axes = {.has_pages = options.axes == Axes::pages,
                    .has_channels = options.axes != Axes::pages,
                    .channels_first = options.axes == Axes::chw};
        }
        if (conversion.only_page) axes.has_pages = false;
    }
    if (!options.axes && has_ambiguous_axes(npy::shape_for(conversion.outputs))) {
        conversion.notes.emplace_back(
            "an array has more channels than rows, so pixweld will read it only with `--axes hwc`");
    }
}

}  // namespace pixweld
