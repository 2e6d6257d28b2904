#include "batch/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "batch/format_choice.hpp"
#include "batch/metadata.hpp"
#include "batch/nodata_choice.hpp"
#include "batch/stream_tags.hpp"
#include "batch/tags/descriptions.hpp"
#include "batch/tags/map_tags.hpp"
#include "codecs/frames/y4m.hpp"
#include "core/formats.hpp"
#include "pipeline/lowering.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

Page output_page(const Page& input, const Plan& plan, const Placement& placement,
                 const FileOptions& options) {
    Page output = input;
    output.width = placement.output.width;
    output.height = placement.output.height;
    output.format = plan.output;
    validate(output.width, output.height, output.format);
    if (output.row_size() > max_extent) throw FileError("the result is past the limit of 2 GiB a row");
    output.rgb = plan.effects.rgb.value_or(input.rgb);
    output.storage.compression = options.compression;
    if (options.quality) output.storage.quality = *options.quality;
    output.storage.progressive = options.progressive;
    output.orientation = 1;
    // Filtered samples vary smoothly, whatever the input's did.
    output.storage.predicted |=
        plan.effects.changes_values && !plan.kernel.is_pointwise() && !is_float(output.format.type);
    return output;
}

void check_pages(std::size_t pages, std::optional<std::size_t> wanted, Container container) {
    if (wanted >= pages) {
        throw FileError(fmt::format("there is no page {}: it has {}, numbered from 0", *wanted, pages));
    }
    if (pages > 1 && !wanted && !holds_pages(container)) {
        throw FileError(
            fmt::format("the output holds one page, not {}: choose one with --page, or write a TIFF", pages));
    }
}

void check_frames(std::span<const Page> inputs, const std::vector<Page>& outputs) {
    const Page& first = outputs.front();
    for (std::size_t n = 0; n < outputs.size(); ++n) {
        const Page& page = outputs[n];
        check_frame_size(inputs[n]);
        check_frame_size(page);
        if (page.size() == first.size() && page.format == first.format) continue;
        throw FileError(fmt::format(
            "frames must be alike, but page 0 gives {}x{} of {} and page {} gives {}x{} of {}: resize() and "
            "--raw-out can make them so",
            first.width, first.height, name_of(first.format), n, page.width, page.height,
            name_of(page.format)));
    }
}

/// Settles the header of the frames, and says what a stream loses or gains on its way.
void describe_frames(Conversion& conversion, const Pipeline& pipeline, const Placement& placement,
                     const FileOptions& options) {
    const Page& page = conversion.inputs().front();
    const Plan& plan = *conversion.plans.front();
    Page& frame = conversion.outputs.front();
    std::vector<std::string>& notes = conversion.notes;
    Findings& findings = conversion.findings;

    notes = describe_yuv(page, plan.input, plan.output, options);
    if (page.stream && y4m::is_interlaced(*page.stream) && !options.progressive)
        conversion.fields.emplace(pipeline, plan, page.size(), findings);
    if (page.stream && !page.format.is_yuv() && y4m::range_of(*page.stream) == YuvRange::limited)
        findings.warn("its grey is tagged as of limited range, but is taken as it is, with black at 0");

    StreamTags tags = stream_tags_of(page, plan.output, placement, options);
    if (conversion.fields) conversion.fields->follow(tags);
    if (conversion.container == Container::y4m) {
        frame.stream = tags;
        if (!page.stream)
            notes.push_back(
                fmt::format("Y4M written as {}, at an assumed 25 frames a second", name_of(frame.format)));
        return;
    }
    for (const std::string_view key : {"W", "H", "C", "XYSCSS=", "XCOLORRANGE="}) tags.erase(key);
    const std::string lost = page.stream ? tags.text() : "";
    if (conversion.container == Container::raw) {
        notes.push_back(fmt::format("raw frames written as {}:{}x{}{}{}", name_of(frame.format), frame.width,
                                    frame.height, lost.empty() ? "" : ", without the tags", lost));
    } else if (!lost.empty()) {
        findings.warn("not kept, as only Y4M can hold them:" + lost);
    }
}

}  // namespace

void check_sizes(Size size, std::span<const Reshape> reshapes, const FileOptions& options) {
    const auto check = [&](std::string_view subject) {
        if (size.width * size.height <= options.max_pixels) return;
        throw FileError(fmt::format("{}{}x{} is more than {} pixels; --max-pixels raises the limit", subject,
                                    size.width, size.height, options.max_pixels));
    };
    check("");
    for (const Reshape& reshape : reshapes) {
        size = reshape.size_after(size);
        check("resized to ");
    }
}

Conversion::Conversion(const Pipeline& pipeline, Input opened, std::optional<Container> chosen,
                       const FileOptions& options, FileContext file_context)
    : input(std::move(opened)),
      container(chosen.value_or(input.contents().container)),
      only_page(options.page),
      context(std::move(file_context)),
      findings(input.contents().findings) {
    const Contents& contents = input.contents();
    if (!contents.info.unsupported.empty()) throw FileError(contents.info.unsupported);

    if (!input.frames) check_pages(contents.pages.size(), only_page, container);

    std::vector<PageChange> changes;
    outputs.reserve(inputs().size());
    std::optional<Format> last_source;
    Format last_target;
    for (const Page& page : inputs()) {
        pipelines.push_back(&PipelineAccess::upright(pipeline, page.orientation));
        const std::vector<Reshape> reshapes = reshapes_of(PipelineAccess::steps(*pipelines.back()));
        check_sizes(page.size(), reshapes, options);
        Format source = source_format(page, options);
        if (std::exchange(last_source, source) != source)
            last_target = target_format(pipeline, source, contents.container, container, options, findings);
        Format target = last_target;
        const std::optional<std::string> nodata = choose_nodata(page, source, target, options, findings);
        const Plan& plan = PipelineAccess::plan(*pipelines.back(), source, target, page.size());
        if (plans.empty() || plans.back() != &plan)
            for (const std::string& warning : plan.effects.warnings) findings.warn(warning);
        plans.push_back(&plan);
        const Placement placement(reshapes, page.size());
        outputs.push_back(output_page(page, plan, placement, options));
        outputs.back().nodata = nodata;
        const std::span steps = PipelineAccess::steps(pipeline);
        const auto has = [&](std::initializer_list<std::string_view> names) {
            return std::ranges::any_of(steps, [&](const Step& step) {
                return std::ranges::count(names, step.definition->name) > 0;
            });
        };
        const ValueEffect values =
            !plan.effects.changes_values || steps.empty() ? ValueEffect::copies
            : has({"exposure", "linear", "normalize", "gamma", "invert", "abs", "threshold", "transfer",
                   "color_matrix", "laplacian", "sobel", "convolve"})
                ? ValueEffect::remaps
            : has({"clamp"}) ? ValueEffect::shifts
                             : ValueEffect::keeps;
        changes.push_back({page, outputs.back(), placement, plan.channel_sources(), plan.keeps_channels(),
                           values, !has({"transfer"}), white_of(plan.output) / white_of(plan.input),
                           inputs().size() < contents.pages.size(), findings});
        follow_tags(outputs.back(), changes.back());
        follow_map_tags(outputs.back(), changes.back());
        pixels += page.width * page.height;
        output_pixels += outputs.back().width * outputs.back().height;
    }
    follow_descriptions(contents.pages, changes, outputs,
                        {reshapes_of(PipelineAccess::steps(pipeline)), container, context, sidecars});
    plan_sidecars(input, outputs.front(), container, changes.front(), context, sidecars);
    if (input.frames && !only_page) {
        pixels *= contents.frames.value_or(0);
        outputs.front().count = contents.frames.value_or(std::numeric_limits<std::int64_t>::max());
    }
    if (is_framed()) {
        check_frames(inputs(), outputs);
        const Placement placement(reshapes_of(PipelineAccess::steps(*pipelines.front())),
                                  inputs().front().size());
        describe_frames(*this, pipeline, placement, options);
    }

    const Format& from = plans.front()->input;
    const Format& to = plans.front()->output;
    if (white_of(from) != white_of(to) && !from.is_yuv() && !to.is_yuv()) {
        notes.push_back(
            fmt::format("{} samples were rescaled to {}: {} became {} (--keep-values keeps the numbers)",
                        type_name(from), type_name(to), white_of(from), white_of(to)));
    }
}

void Conversion::run_frame(std::size_t page, const StreamTags& tags, const Task& frame,
                           const std::function<void(const Pipeline&, const Task&)>& run) const {
    if (!fields || !fields->go_apart(tags)) return run(*pipelines[page], frame);
    for (const int parity : {0, 1}) run(fields->pipeline(parity), fields->task(frame, parity));
}

}  // namespace pixweld
