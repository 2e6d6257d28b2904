#include "preview/render/source_page.hpp"

#include "core/spelling.hpp"
#include "files/facade/plain_images.hpp"
#include "preview/limits.hpp"

namespace pixweld::cli {
namespace {

std::shared_ptr<const ResidentImage> plain_resident(const Image& image, int threads) {
    const Format& format = image.view().format;
    return std::make_shared<ResidentImage>(
        plain_format(format) == format ? image : plain_copy(image.view(), threads));
}

}  // namespace

SourcePage::SourcePage(PageReader& reader, int threads)
    : info_(reader.info()),
      stored_(reader.read_all(tags_)),
      plain_(plain_resident(stored_, threads)),
      sampler_(info_.size(), plain_->on_host().format, {192, 192}) {
    sampler_.add_rows(0, plain_->on_host());
}

LazyImage SourcePage::before(const Pipeline& pipeline) const {
    const PipelineVariant geometry{
        .orientation = info_.orientation(), .only_geometry = true, .even_sides = info_.has_even_sides()};
    return {plain_, PipelineAccess::variant(pipeline, geometry), plain_->on_host().format};
}

std::shared_ptr<const ResidentImage> SourcePage::input_for(const PagePlan& plan) const {
    if (!plain_->on_host().format.cmyk || plan.takes_cmyk()) return plain_;
    const std::lock_guard lock(rgb_mutex_);
    if (!rgb_) rgb_ = std::make_shared<ResidentImage>(info_.cmyk_to_rgb(plain_->on_host()));
    return rgb_;
}

LazyImage SourcePage::after(const Pipeline& pipeline, DeviceRunner& runner) const {
    const PagePlan plan(info_, pipeline);
    LazyImage image = plan.is_whole_frame()
                          ? whole_frame(plan, runner)
                          : LazyImage{input_for(plan), plan.pipeline(), plan.output_format()};
    for (const std::string& message : plan.messages())
        image.messages.push_back(spelled(message, spell_as_flag));
    return image;
}

LazyImage SourcePage::whole_frame(const PagePlan& plan, DeviceRunner& runner) const {
    const std::string text = plan.pipeline().text();
    const std::lock_guard lock(frame_mutex_);
    if (last_frame_ && last_frame_->first == text) return last_frame_->second;

    const Format& format = plan.output_format();
    const Size input = info_.size();
    const Size output = plan.output_size();
    const Estimate estimate =
        estimate_times(plan.plan(), area_of(input), runner.threads(), /*pinned=*/false, input);
    LazyImage image{.format = plain_format(format)};
    image.device = runner.run(estimate, [&](const RunOptions& options) {
        limits::check_call(seconds_on(options, estimate),
                           static_cast<double>(format.size_in_bytes(output.width, output.height)),
                           "a frame of video is computed whole");
        const Image frame(output.width, output.height, format);
        plan.run_frame(info_.has_frames() ? stored_.view() : input_for(plan)->on_host(), tags_, frame.view(),
                       options);
        image.input = plain_resident(frame, runner.threads());
    });
    return last_frame_.emplace(text, std::move(image)).second;
}

}  // namespace pixweld::cli
