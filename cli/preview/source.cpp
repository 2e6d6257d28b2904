#include "preview/source.hpp"

#include "codecs/photo/tags.hpp"
#include "core/spelling.hpp"
#include "display/samples.hpp"
#include "files/policy/loss_policy.hpp"
#include "files/policy/samples/inks.hpp"
#include "files/policy/samples/masks.hpp"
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
    const PipelineVariant geometry{.orientation = facts_.page().orientation,
                                   .only_geometry = true,
                                   .even_sides = facts_.has_even_sides()};
    return {plain_, PipelineAccess::variant(pipeline, geometry), plain_->on_host().format};
}

std::shared_ptr<const Resident> Source::rows_for(const SampleRoute& route) const {
    const ConstView inks = plain_->on_host();
    if (!inks.format.cmyk || route.source.cmyk) return plain_;
    const std::lock_guard lock(converting_);
    if (rgb_) return rgb_;
    // The page is held after the stages that every route has, so a mask is nodata already.
    const Tag* const profile = photo::find_tag(facts_.page(), Tag::icc_profile);
    PixelStages stages;
    if (inks.format.nodata)
        stages.push_back(
            mask_matching_stage(inks.format, std::vector(inks.format.channels, *inks.format.nodata)));
    stages.push_back(InkModel(profile != nullptr ? profile->string() : "").to_rgb(inks.format));
    if (inks.format.nodata) stages.push_back(mask_widening_stage(stages.back().to));
    const Image rgb(inks.width, inks.height, stages.back().to);
    for (std::int64_t y = 0; y < inks.height; ++y)
        convert_pixels(
            stages, {row_of(inks, y), row_of(rgb.view(), y), nullptr, static_cast<std::size_t>(inks.width)});
    return rgb_ = std::make_shared<Resident>(rgb);
}

Layer Source::after(const Pipeline& pipeline, Engine& engine) const {
    const FilePlan conversion = facts_.convert(pipeline);
    Layer layer = conversion.is_framed()
                      ? whole_frame(conversion, engine)
                      : Layer{rows_for(*conversion.routes.front()), *conversion.routes.front()->pipeline,
                              conversion.plans.front()->output};
    layer.remarks = warnings_of(conversion.findings, conversion.container);
    layer.remarks.insert(layer.remarks.end(), conversion.notes.begin(), conversion.notes.end());
    for (std::string& remark : layer.remarks) remark = spelled(remark, spell_as_flag);
    return layer;
}

Layer Source::whole_frame(const FilePlan& conversion, Engine& engine) const {
    const std::string text = conversion.routes.front()->pipeline->text();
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
        conversion.run_frame(
            0, tags_,
            {facts_.has_frames() ? stored_.view() : rows_for(*conversion.routes.front())->on_host(),
             frame.view()},
            [&](const Pipeline& pipeline, const Task& task) {
                PipelineAccess::run(pipeline, task, options);
            });
        layer.input = plain_resident(frame, engine.threads());
    });
    return last_frame_.emplace(text, std::move(layer)).second;
}

}  // namespace pixweld::cli
