#include "preview/source.hpp"

#include "batch/loss_policy.hpp"
#include "display/samples.hpp"
#include "preview/limits.hpp"

namespace pixweld::cli {
namespace {

std::shared_ptr<const Resident> plain_resident(const Image& image, int threads) {
    const Format& format = image.view().format;
    return std::make_shared<Resident>(plain_format(format) == format ? image
                                                                     : plain_copy(image.view(), threads));
}

}  // namespace

Source::Source(PageReader& reader, int threads)
    : facts_(reader.facts()),
      stored_(reader.read_all(tags_)),
      plain_(plain_resident(stored_, threads)),
      sampler_(facts_.page().size(), plain_->on_host().format, {192, 192}) {
    sampler_.take(0, plain_->on_host());
}

Layer Source::before(const Pipeline& pipeline) const {
    std::vector<Step> moving;
    std::ranges::copy_if(PipelineAccess::steps(pipeline), std::back_inserter(moving),
                         [](const Step& step) { return step.definition->reshapes != nullptr; });
    const Pipeline geometry = PipelineAccess::of(std::move(moving));
    return {plain_, PipelineAccess::upright(geometry, facts_.page().orientation), plain_->on_host().format};
}

Layer Source::after(const Pipeline& pipeline, Engine& engine) const {
    const Conversion conversion = facts_.convert(pipeline);
    Layer layer = conversion.is_framed()
                      ? whole_frame(conversion, engine)
                      : Layer{plain_, *conversion.pipelines.front(), conversion.plans.front()->output};
    layer.remarks = warnings_of(conversion.findings, conversion.container);
    layer.remarks.insert(layer.remarks.end(), conversion.notes.begin(), conversion.notes.end());
    return layer;
}

Layer Source::whole_frame(const Conversion& conversion, Engine& engine) const {
    const std::string text = conversion.pipelines.front()->text();
    const std::lock_guard lock(framing_);
    if (last_frame_ && last_frame_->first == text) return last_frame_->second;

    const Plan& plan = *conversion.plans.front();
    const Size input = facts_.page().size();
    const Size output = conversion.outputs.front().size();
    const Estimate estimate = estimate_times(plan, area_of(input), engine.threads(), false, input);
    Layer layer{.format = plain_format(plan.output)};
    layer.device = engine.run(estimate, [&](const RunOptions& options) {
        limits::check_part(seconds_on(options, estimate),
                           static_cast<double>(plan.output.size_in_bytes(output.width, output.height)),
                           "a frame of video is computed whole");
        const Image frame(output.width, output.height, plan.output);
        conversion.run_frame(0, tags_, {stored_.view(), frame.view()},
                             [&](const Pipeline& pipeline, const Task& task) {
                                 PipelineAccess::run(pipeline, task, options);
                             });
        layer.input = plain_resident(frame, engine.threads());
    });
    return last_frame_.emplace(text, std::move(layer)).second;
}

}  // namespace pixweld::cli
