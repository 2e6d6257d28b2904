#include "batch/fields.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "pipeline/lowering.hpp"
#include "pixweld/error.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

/// Those of the first `rows` that have `parity`.
std::int64_t field_rows(std::int64_t rows, std::int64_t parity) { return (rows + 1 - parity) / 2; }

void refuse_mixing(const Kernel& kernel) {
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        const Area* area = kernel.area_at(n);
        const Reshape* reshape = kernel.reshape_at(n);
        const char* const step = area != nullptr && !area->fixed             ? "an area step"
                                 : reshape == nullptr                        ? nullptr
                                 : reshape->kind == Reshape::Kind::resize    ? "resize"
                                 : reshape->kind == Reshape::Kind::transpose ? "a quarter turn"
                                                                             : nullptr;
        if (step == nullptr) continue;
        throw FileError(fmt::format(
            "it is interlaced, and {} would mix its fields: deinterlace it first, or give --progressive",
            step));
    }
}

/// Whether each field has rows, and the rows of chroma that an image of its height needs.
bool splits(const Format& format, std::int64_t height) {
    return height > 1 && (arrangement_of(format).row_multiple() == 1 || height % 4 != 2);
}

template <class Data>
BasicView<Data> field_of(BasicView<Data> view, int parity) {
    view.data = row_of(view, parity);
    view.pitch *= 2;
    view.height = field_rows(view.height, parity);
    for (BasicPlane<Data>& plane : view.planes) {
        if (plane.data != nullptr) plane = {bytes_at(plane.data) + parity * plane.pitch, 2 * plane.pitch};
    }
    return view;
}

}  // namespace

Fields::Fields(const Pipeline& pipeline, const Plan& plan, Size size, Findings& findings) {
    refuse_mixing(plan.kernel);
    const bool shares_rows =
        arrangement_of(plan.input).row_multiple() > 1 || arrangement_of(plan.output).row_multiple() > 1;
    const bool wanted = shares_rows && !plan.kernel.operations.empty();
    apart_ =
        wanted && splits(plan.input, size.height) && splits(plan.output, pipeline.output_size(size).height);
    if (wanted && !apart_)
        findings.warn("its fields share chroma, as 4:2:0 at this height cannot be split between them");

    // A field takes the same steps as the frame, except that a crop counts its rows only.
    std::array<std::string, 2> texts;
    for (const Step& step : PipelineAccess::steps(pipeline)) {
        const std::vector<Reshape> reshapes = reshapes_of({&step, 1});
        std::array<std::string, 2> own;
        own.fill(apart_ ? to_string(step) : "");
        for (const Reshape& reshape : reshapes) {
            for (std::size_t field = 0; reshape.kind == Reshape::Kind::crop && field < 2; ++field) {
                const int parity = (field == 1) != swapped_ ? 1 : 0;
                const std::int64_t first = field_rows(reshape.y, parity);
                own.at(field) = fmt::format("crop({}, {}, {}, {})", reshape.x, first, reshape.width,
                                            field_rows(reshape.y + reshape.height, parity) - first);
            }
            swapped_ ^= reshape.down(size).sources_of({0, 1}).begin % 2 == 1;
            size = reshape.size_after(size);
        }
        for (std::size_t field = 0; field < 2; ++field)
            texts.at(field).append(texts.at(field).empty() ? "" : " | ").append(own.at(field));
    }
    if (!apart_) return;
    const bool alike = texts[0] == texts[1];
    pipelines_[0] = Pipeline(texts[0]);
    pipelines_[1] = alike ? pipelines_[0] : Pipeline(texts[1]);
}

void Fields::follow(StreamTags& tags) const {
    std::string order(tags.find(y4m::interlacing).value_or(""));
    constexpr std::string_view orders = "tbTB";
    const std::size_t first = order.empty() ? std::string_view::npos : orders.find(order[0]);
    if (!swapped_ || first == std::string_view::npos) return;
    order[0] = orders[first ^ 1];
    tags.set(y4m::interlacing, order);
}

bool Fields::go_apart(const StreamTags& frame) const {
    // In a mixed stream, the last of a frame's three letters says how its chroma was sampled.
    return apart_ && !frame.find(y4m::interlacing).value_or("").ends_with('p');
}

Task Fields::task(const Task& frame, int parity) const {
    return {field_of(frame.input, parity), field_of(frame.output, swapped_ ? 1 - parity : parity)};
}

}  // namespace pixweld
