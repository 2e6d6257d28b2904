// The C functions that create pipelines and run them on pixels in memory.
#include <fmt/format.h>

#include <utility>
#include <vector>

#include "capi/boundary.hpp"
#include "capi/views.hpp"
#include "runtime/tasks.hpp"

namespace pixweld::capi {
namespace {

/// Converts an array of views. Its stride is the `struct_size` of the first, as the caller may have been
/// compiled with another version of the struct.
template <class Data>
std::vector<BasicView<Data>> views_from(const pixweld_view* first, std::size_t count, const char* name) {
    std::vector<BasicView<Data>> views;
    for (const pixweld_view* next = first; views.size() < count;) {
        views.push_back(view_from(next, name));
        if (next->struct_size != first->struct_size)
            throw UsageError(fmt::format("the views of '{}' differ in their struct_size", name));
        next = reinterpret_cast<const pixweld_view*>(bytes_at(static_cast<const void*>(next)) +
                                                     next->struct_size);
    }
    return views;
}

void run_views(const Pipeline& pipeline, std::span<const ConstView> inputs, std::span<const View> outputs,
               const pixweld_run_options& given) {
    // Zeroing the timing first also checks its struct_size before any work is done.
    if (given.timing != nullptr) write_struct(given.timing, {}, "timing");
    if (!std::in_range<int>(given.threads))
        throw UsageError(fmt::format("there cannot be {} threads", given.threads));
    Timing timing;
    check_batch_overlaps(inputs, outputs);
    pipeline.run(inputs, outputs,
                 {.device = given.device != nullptr ? Device::parse(given.device) : Device(),
                  .threads = static_cast<int>(given.threads),
                  .stream = given.stream,
                  .timing = given.timing != nullptr ? &timing : nullptr});
    if (given.timing != nullptr)
        write_struct(given.timing, {/*struct_size=*/0, timing.upload, timing.compute, timing.download},
                     "timing");
}

}  // namespace

HandleTable<pixweld_pipeline, const PipelineObject>& pipelines() {
    // The table is never destroyed, because a garbage collector may destroy handles while the process exits.
    return fork_safe_static([] { return HandleTable<pixweld_pipeline, const PipelineObject>("pipeline"); });
}

}  // namespace pixweld::capi

pixweld_status pixweld_pipeline_create(const char* text, pixweld_pipeline** pipeline) {
    using namespace pixweld::capi;
    return guarded([&] {
        *required(pipeline, "pipeline") = nullptr;
        const pixweld::Pipeline parsed(required(text, "text"));
        *pipeline = pipelines().add(std::make_shared<PipelineObject>(PipelineObject{parsed, parsed.text()}));
    });
}

pixweld_status pixweld_pipeline_destroy(pixweld_pipeline* pipeline) {
    using namespace pixweld::capi;
    return guarded([&] { pipelines().remove(pipeline); });
}

pixweld_status pixweld_pipeline_text(const pixweld_pipeline* pipeline, const char** text) {
    using namespace pixweld::capi;
    return guarded([&] { *required(text, "text") = pipelines().get(pipeline)->text.c_str(); });
}

pixweld_status pixweld_pipeline_output(const pixweld_pipeline* pipeline, const pixweld_view* input,
                                       pixweld_view* output) {
    using namespace pixweld::capi;
    return guarded([&] {
        const pixweld::Pipeline steps = pipelines().get(pipeline)->pipeline;
        const pixweld::View view = view_from(input, "input");
        const pixweld::Format format = steps.output_format(view.format);
        const pixweld::Size size = steps.output_size(size_of(view), view.format, format);
        write_struct(output, describe_view(size, format, view.memory), "output");
    });
}

pixweld_status pixweld_pipeline_output_size(const pixweld_pipeline* pipeline, const pixweld_view* input,
                                            const char* format, int64_t* width, int64_t* height) {
    using namespace pixweld::capi;
    return guarded([&] {
        const pixweld::Pipeline steps = pipelines().get(pipeline)->pipeline;
        const pixweld::View view = view_from(input, "input");
        const pixweld::Size size =
            steps.output_size(size_of(view), view.format, pixweld::Format::named(required(format, "format")));
        *required(width, "width") = size.width;
        *required(height, "height") = size.height;
    });
}

pixweld_status pixweld_pipeline_run(const pixweld_pipeline* pipeline, const pixweld_view* inputs,
                                    const pixweld_view* outputs, size_t count,
                                    const pixweld_run_options* options) {
    using namespace pixweld::capi;
    return guarded([&] {
        const pixweld::Pipeline steps = pipelines().get(pipeline)->pipeline;
        const auto sources = views_from<const void>(inputs, count, "inputs");
        const auto targets = views_from<void>(outputs, count, "outputs");
        run_views(steps, sources, targets,
                  options != nullptr ? read_struct(options, "options") : pixweld_run_options{});
    });
}

pixweld_status pixweld_release_gpu_memory() {
    return pixweld::capi::guarded([] { pixweld::release_gpu_memory(); });
}
