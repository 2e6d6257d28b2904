// `_native.Chunking` tells _chunks.py how to compute a Dask array's result chunk by chunk. Pairs are in an
// array's order: rows, then columns.
#include "module.hpp"
#include "runtime/facade/chunk_plan.hpp"

namespace pixweld::python {
namespace {

/// An Interval as Python sees it: begin and end.
using Span = std::pair<std::int64_t, std::int64_t>;

Interval interval_from(Span span) { return {span.first, span.second}; }

std::vector<Span> spans_from(const std::vector<Interval>& intervals) {
    std::vector<Span> spans;
    spans.reserve(intervals.size());
    for (const Interval interval : intervals) spans.emplace_back(interval.begin, interval.end);
    return spans;
}

/// The layouts of a whole input array and of its result, with the plan for the result's chunks.
struct Chunking {
    Chunking(const Pipeline& pipeline, const Keywords& keywords, const Dimensions& shape,
             const std::string& type)
        : input(input_layout(shape, parse_sample_type(type), keywords)),
          result(result_layout(pipeline, input, keywords)),
          plan(pipeline, input.size, input.format, result.format) {}

    ArrayLayout input;
    ArrayLayout result;
    ChunkPlan plan;
};

}  // namespace

void bind_chunks(nb::module_& module) {
    nb::class_<ArrayLayout>(module, "ArrayLayout")
        .def_ro("shape", &ArrayLayout::shape)
        .def_ro("row_axis", &ArrayLayout::row_axis)
        .def_ro("channel_axis", &ArrayLayout::channel_axis)
        .def_ro("batched", &ArrayLayout::batched)
        .def_prop_ro("dtype", [](const ArrayLayout& self) { return dtype_name(self.element); });

    nb::class_<Chunking>(module, "Chunking")
        .def(nb::init<const Pipeline&, const Keywords&, const Dimensions&, const std::string&>())
        .def_ro("input", &Chunking::input)
        .def_ro("result", &Chunking::result)
        .def_prop_ro("warnings", [](const Chunking& self) { return python_messages(self.plan.warnings()); })
        .def("result_grid",
             [](const Chunking& self, const Dimensions& rows, const Dimensions& columns) {
                 const ChunkGrid grid = self.plan.result_grid({rows, columns});
                 return std::pair(grid.rows, grid.columns);
             })
        .def("input_ranges",
             [](const Chunking& self, Span rows, Span columns) {
                 const ChunkInput input = self.plan.input_ranges(interval_from(rows), interval_from(columns));
                 return std::pair(spans_from(input.rows), spans_from(input.columns));
             })
        .def("chunk_pipeline", [](const Chunking& self, Span rows, Span columns) {
            const ChunkPipeline chunk = self.plan.chunk_pipeline(interval_from(rows), interval_from(columns));
            return std::tuple(chunk.pipeline, chunk.top, chunk.left);
        });
}

}  // namespace pixweld::python
