#include "files/policy/frames/frame_settings.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "files/policy/frames/gray_range.hpp"
#include "files/policy/frames/stream_tags.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "ir/chroma_groups.hpp"

namespace pixweld {
namespace {

void check_frames(std::span<const Page> inputs, const std::vector<Page>& outputs) {
    const Page& first = outputs.front();
    for (std::size_t n = 0; n < outputs.size(); ++n) {
        const Page& page = outputs[n];
        check_frame_size(inputs[n]);
        check_frame_size(page);
        if (page.size() == first.size() && page.format == first.format) continue;
        throw FileError(fmt::format(
            "frames must be alike, but page 0 gives {}x{} of {} and page {} gives {}x{} of {}: resize() and "
            "`--raw-out` can make them so",
            first.width, first.height, name_of(first.format), n, page.width, page.height,
            name_of(page.format)));
    }
}

}  // namespace

void plan_frames(FilePlan& file_plan, const PixelTransform& transform, const FileOptions& options) {
    check_frames(file_plan.inputs(), file_plan.outputs);
    const Page& page = file_plan.inputs().front();
    const Plan& plan = *file_plan.plans.front();
    Page& frame = file_plan.outputs.front();
    std::vector<std::string>& notes = file_plan.notes;
    Findings& findings = file_plan.findings;

    if (page.stream && y4m::is_interlaced(*page.stream) && !options.progressive)
        file_plan.fields.emplace(*file_plan.sample_plans.front()->pipeline, plan, page.size());
    const bool skips_chroma_filters = file_plan.fields ? file_plan.fields->skips_chroma_filters()
                                                       : can_skip_chroma_filters(plan, page.size());
    notes = describe_yuv(page, plan.input, plan.output, skips_chroma_filters, options);
    if (is_limited_gray(page, options))
        notes.insert(notes.begin(), "grey input: range limited (from the stream)");

    StreamTags tags = stream_tags_of(page, plan.output, transform, options);
    if (file_plan.fields) file_plan.fields->update_field_order(tags);
    if (file_plan.container == Container::y4m) {
        frame.stream = tags;
        // The header is built here only to report the tags that it will lack, before any frame is read.
        y4m::header_of(frame, findings);
        if (!page.stream)
            notes.push_back(
                fmt::format("Y4M written as {}, at an assumed 25 frames a second", name_of(frame.format)));
        return;
    }
    for (const std::string_view key : {"W", "H", "C", "XYSCSS=", "XCOLORRANGE="}) tags.erase(key);
    const std::string lost = page.stream ? tags.text() : "";
    if (file_plan.container == Container::raw) {
        notes.push_back(fmt::format("raw frames written as {}:{}x{}{}{}", name_of(frame.format), frame.width,
                                    frame.height, lost.empty() ? "" : ", without the tags", lost));
    } else if (!lost.empty()) {
        findings.drop(fmt::format("stream tags ({})", lost.substr(1)), Cause::container);
    }
}

}  // namespace pixweld
