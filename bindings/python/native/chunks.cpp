// What the plan says of an array that comes in chunks. Pairs are in an array's order: rows, then columns.
#include <fmt/format.h>

#include "module.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"

namespace pixweld::python {
namespace {

using Span = std::pair<std::int64_t, std::int64_t>;

std::vector<Span> spans_of(const IntervalSet& stack) {
    std::vector<Span> spans;
    spans.reserve(stack.parts().size());
    for (const Interval part : stack.parts()) spans.emplace_back(part.begin, part.end);
    return spans;
}

struct Chunking {
    Chunking(const Pipeline& steps, const Keywords& keywords, const Dimensions& shape,
             const std::string& type)
        : pipeline(steps),
          input(frames_of(shape, parse_sample_type(type), keywords)),
          result(result_of(pipeline, input, keywords)),
          plan(&PipelineAccess::plan(pipeline, input.format, result.format, input.size)) {
        for (const Packing* packing : {input.format.packing, result.format.packing}) {
            if (packing != nullptr)
                throw UsageError(fmt::format("a frame of {} cannot be cut into chunks", packing->name));
        }
    }

    RoiPlan roi(Span rows, Span columns) const {
        return plan_roi(plan->chain,
                        {input.size, {columns.first, columns.second}, {rows.first, rows.second}});
    }

    Pipeline pipeline;
    Frames input;
    Frames result;
    const Plan* plan;
};

}  // namespace

void bind_chunks(nb::module_& module) {
    nb::class_<Frames>(module, "Frames")
        .def_ro("shape", &Frames::shape)
        .def_ro("row_axis", &Frames::row_axis)
        .def_ro("channel_axis", &Frames::channel_axis)
        .def_ro("batched", &Frames::batched)
        .def_prop_ro("dtype", [](const Frames& self) { return dtype_name(self.element); });

    nb::class_<Chunking>(module, "Chunking")
        .def(nb::init<const Pipeline&, const Keywords&, const Dimensions&, const std::string&>())
        .def_ro("input", &Chunking::input)
        .def_ro("result", &Chunking::result)
        .def_prop_ro("warnings",
                     [](const Chunking& self) { return messages_of(self.plan->effects.warnings); })
        .def("cuts_after",
             [](const Chunking& self, const Dimensions& rows, const Dimensions& columns) {
                 const Cuts cuts =
                     cuts_after(resamples_of(PipelineAccess::steps(self.pipeline)), {columns, rows});
                 return std::pair(cuts[1], cuts[0]);
             })
        .def("sources_of",
             [](const Chunking& self, Span rows, Span columns) {
                 const RoiPlan roi = self.roi(rows, columns);
                 return std::pair(spans_of(roi.rows), spans_of(roi.columns));
             })
        .def("pipeline_for", [](const Chunking& self, Span rows, Span columns) {
            const RoiPlan roi = self.roi(rows, columns);
            return std::tuple(PipelineAccess::for_roi(self.pipeline, roi), roi.y, roi.x);
        });
}

}  // namespace pixweld::python
