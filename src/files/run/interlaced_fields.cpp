#include "files/run/interlaced_fields.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "core/buffer.hpp"
#include "ir/chroma_groups.hpp"
#include "pixweld/error.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"

namespace pixweld {
namespace {

/// How many of the first `rows` rows are even (`parity` 0) or odd (`parity` 1).
std::int64_t field_rows(std::int64_t rows, std::int64_t parity) { return (rows + 1 - parity) / 2; }

/// How an error message names `operation` if it would mix the two fields, or null if it would not.
const char* name_if_mixing_fields(const Operation& operation) {
    switch (operation.access()) {
        case Access::pointwise: return nullptr;
        case Access::stencil:
            // Fixed stencils filter chroma, which is done within each field.
            return std::get<Stencil>(operation.primitive).is_chroma_filter ? nullptr : "an area step";
        case Access::resample: break;
    }
    const Resample::Kind kind = std::get<Resample>(operation.primitive).kind;
    if (kind == Resample::Kind::resize) return "resize";
    return kind == Resample::Kind::transpose ? "a quarter turn" : nullptr;
}

void refuse_mixing_fields(const OpChain& chain) {
    for (const Operation& operation : chain.operations) {
        const char* const step = name_if_mixing_fields(operation);
        if (step == nullptr) continue;
        throw FileError(fmt::format(
            "it is interlaced, and {} would mix its fields: deinterlace it first, or give `--progressive`",
            step));
    }
}

/// A view of the even (`parity` 0) or the odd rows of a frame.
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

/// Whether the frame has no chroma row for the last luma row of this field. That happens to the second field
/// of 4:2:0 frames whose height is even but no multiple of 4, such as NTSC's 486.
bool lacks_chroma_row(const Format& format, std::int64_t height, int parity) {
    return arrangement_of(format).row_multiple() > 1 && height % 4 == 2 && parity == 1;
}

/// Returns `field` with its chroma planes redirected to `storage`, which is sized to hold complete planes.
template <class Data>
BasicView<Data> with_chroma_in(Buffer& storage, BasicView<Data> field) {
    const int planes = plane_count(field.format);
    const std::int64_t pitch = plane_row_size(field.format, 1, field.width);
    const std::int64_t size = pitch * plane_rows(field.format, 1, field.height);
    storage.reserve(static_cast<std::size_t>((planes - 1) * size));
    for (int n = 0; n < planes - 1; ++n) field.planes.at(n) = {storage.data() + n * size, pitch};
    field.memory = Memory::host;
    return field;
}

/// The second field of a frame that lacks a chroma row. Its chroma is copied to `storage`, with the last row
/// repeated.
ConstView completed_field(const ConstView& frame, Buffer& storage) {
    const ConstView field = with_chroma_in(storage, field_of(frame, 1));
    std::byte* next = storage.data();
    for (int n = 1; n < plane_count(frame.format); ++n) {
        const ConstView plane = plane_of(frame, n);
        for (std::int64_t y = 1; y <= plane.height; y += 2) {
            // A frame of two rows has chroma for its first field only, so that is used.
            const std::int64_t source = y < plane.height ? y : std::max<std::int64_t>(y - 2, 0);
            next = std::copy_n(row_of(plane, source), plane.width, next);
        }
    }
    return field;
}

/// Copies the second field's chroma rows into the frame, leaving out the one that the frame has no room for.
void store_chroma(const View& field, const View& frame) {
    for (int n = 1; n < plane_count(frame.format); ++n) {
        const View from = plane_of(field, n);
        const View to = plane_of(frame, n);
        for (std::int64_t y = 1; y < to.height; y += 2)
            std::copy_n(row_of(from, y / 2), to.width, row_of(to, y));
    }
}

}  // namespace

InterlacedFields::InterlacedFields(const Pipeline& pipeline, const Plan& plan, Size size) {
    refuse_mixing_fields(plan.chain);
    const bool shares_rows =
        arrangement_of(plan.input).row_multiple() > 1 || arrangement_of(plan.output).row_multiple() > 1;
    separates_fields_ = shares_rows && !plan.chain.operations.empty();
    const Size input = size;

    // A field gets the same steps as the frame, except that each crop is restated in the rows of that field.
    std::array<std::string, 2> texts;
    for (const Step& step : PipelineAccess::steps(pipeline)) {
        const std::vector<Resample> resamples = resamples_of({&step, 1});
        std::array<std::string, 2> own;
        own.fill(separates_fields_ ? to_string(step) : "");
        for (const Resample& resample : resamples) {
            for (std::size_t field = 0; resample.kind == Resample::Kind::crop && field < 2; ++field) {
                const int parity = (field == 1) != swapped_ ? 1 : 0;
                const std::int64_t first = field_rows(resample.y, parity);
                own.at(field) = fmt::format("crop({}, {}, {}, {})", resample.x, first, resample.width,
                                            field_rows(resample.y + resample.height, parity) - first);
            }
            swapped_ ^= resample.down(size).sources_of({0, 1}).begin % 2 == 1;
            size = resample.size_after(size);
        }
        for (std::size_t field = 0; field < 2; ++field)
            texts.at(field).append(texts.at(field).empty() ? "" : " | ").append(own.at(field));
    }
    if (!separates_fields_) {
        skips_chroma_filters_ = can_skip_chroma_filters(plan, input);
        return;
    }
    for (const int parity : {0, 1}) {
        if (field_rows(size.height, swapped_ ? 1 - parity : parity) == 0) continue;
        const bool has_same_steps = parity == 1 && pipelines_[0] && texts[0] == texts[1];
        const Pipeline& steps =
            pipelines_.at(parity).emplace(has_same_steps ? *pipelines_[0] : Pipeline(texts.at(parity)));
        const Size field{input.width, field_rows(input.height, parity)};
        skips_chroma_filters_ &=
            can_skip_chroma_filters(PipelineAccess::plan(steps, plan.input, plan.output, field), field);
    }
}

void InterlacedFields::update_field_order(StreamTags& tags) const {
    std::string order(tags.find(y4m::interlacing).value_or(""));
    constexpr std::string_view orders = "tbTB";
    const std::size_t first = order.empty() ? std::string_view::npos : orders.find(order[0]);
    if (!swapped_ || first == std::string_view::npos) return;
    // This swaps t with b, and T with B.
    order[0] = orders[first ^ 1];
    tags.set(y4m::interlacing, order);
}

bool InterlacedFields::needs_separate_fields(const StreamTags& frame) const {
    // In a Y4M stream of mixed interlacing, the third letter of a frame's tag is 'p' if its chroma was
    // subsampled progressively.
    return separates_fields_ && !frame.find(y4m::interlacing).value_or("").ends_with('p');
}

void InterlacedFields::run_fields_separately(
    const Task& frame, const std::function<void(const Pipeline&, const Task&)>& run) const {
    for (const int parity : {0, 1}) {
        const std::optional<Pipeline>& steps = pipelines_.at(parity);
        if (!steps) continue;
        const int target = swapped_ ? 1 - parity : parity;
        Task task{field_of(frame.input, parity), field_of(frame.output, target)};
        Buffer input_chroma;
        Buffer output_chroma;
        if (lacks_chroma_row(frame.input.format, frame.input.height, parity))
            task.input = completed_field(frame.input, input_chroma);
        const bool needs_output_copy = lacks_chroma_row(frame.output.format, frame.output.height, target);
        if (needs_output_copy) task.output = with_chroma_in(output_chroma, task.output);
        run(*steps, task);
        if (needs_output_copy) store_chroma(task.output, frame.output);
    }
}

}  // namespace pixweld
