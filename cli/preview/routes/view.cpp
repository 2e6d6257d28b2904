#include "preview/routes/view.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"
#include "core/spelling.hpp"
#include "files/facade/plain_images.hpp"
#include "preview/routes/response_body.hpp"
#include "runtime/facade/step_editing.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

Json describe_clipping(const ClippingCounts& clipping, const Format& format) {
    if (is_float(format.type)) return nullptr;
    return {{"low", clipping.fraction(clipping.low)},
            {"high", clipping.fraction(clipping.high)},
            {"either", clipping.fraction(clipping.either)}};
}

/// Builds the response to one ViewRequest.
class ViewMaker {
public:
    ViewMaker(const SourcePage& source, const ViewRequest& request, DeviceRunner& runner, RequestScope& scope,
              RenderBuffers& buffers)
        : source_(source),
          request_(request),
          runner_(runner),
          scope_(scope),
          buffers_(buffers),
          source_mapping_(source.grid().format, request.channels),
          source_stretch_(stretch_of_source(source_mapping_, source.grid(), request.rule)) {}

    std::string make() && {
        const PageInfo& info = source_.info();
        answer_ = {{"image",
                    {{"size", describe_size(source_.before(Pipeline()).size())},
                     {"samples", describe_samples(info.format())},
                     {"white", white_of(info.format())},
                     {"even", info.has_even_sides()},
                     {"pages", info.pages()},
                     {"frames", info.has_frames()}}},
                   {"bands", selectable_channels(source_mapping_)}};
        if (!attempt([this] { add_after(); })) answer_["after"] = nullptr;
        // If the steps failed, their geometry may be the cause and there is no result to line up with, so the
        // source is shown as it is.
        if (!attempt([this] { add_before(answer_["after"].is_null() ? Pipeline() : request_.pipeline); }))
            answer_["before"] = nullptr;
        return std::move(body_).close(answer_);
    }

private:
    /// The number of channels that the user can choose from, or 0 if there is no choice.
    static int selectable_channels(const DisplayMapping& mapping) {
        return mapping.picks_channels() ? color_channels(mapping.stored_format()) : 0;
    }

    /// Runs `action` with a fresh time limit. Returns false if it fails, and records the first such error.
    bool attempt(const std::function<void()>& action) {
        try {
            scope_.restart_clock();
            action();
            return true;
        } catch (const Abandoned&) {
            throw;
        } catch (const Error& error) {
            if (!answer_.contains("error"))
                answer_["error"] = printable(spelled(error.what(), spell_as_flag));
            return false;
        }
    }

    Json add_picture(const LazyImage& image, const DisplayMapping& mapping, const VisibleRegion& region,
                     const Rendering& rendering, const Stretch& stretch) {
        Json entry = {{"image", describe_size(image.size())},
                      {"samples", describe_samples(image.format)},
                      {"shown", describe_size(region.reduced)},
                      {"corner", {region.columns.begin, region.rows.begin}},
                      {"fit", region.fit},
                      {"label", stretch_label(mapping, stretch)},
                      {"clipped", describe_clipping(rendering.clipping, image.format)}};
        const ConstView pixels = rendering.pixels;
        mapping.paint(pixels, stretch.range, body_.add_picture(size_of(pixels), entry), runner_.threads());
        return entry;
    }

    void add_after() {
        const Stopwatch stopwatch;
        const LazyImage image = source_.after(request_.pipeline, runner_);
        const double preparation = stopwatch.milliseconds();
        const DisplayMapping mapping(image.format, request_.channels);
        const VisibleRegion region(image.size(), request_.viewport);
        const Rendering rendering = render(image, mapping, region, runner_, scope_, buffers_);
        const ConstView grid = rendering.sampler.view();
        const Stretch stretch = stretch_of_result(mapping, grid, request_.rule, source_stretch_);
        const Histogram histogram = histogram_of(mapping, grid, stretch);

        Json& after = answer_["after"] = add_picture(image, mapping, region, rendering, stretch);
        after["histogram"] = {{"low", histogram.low}, {"high", histogram.high}, {"colors", histogram.colors}};
        after["device"] = rendering.device;
        after["milliseconds"] = preparation + rendering.step_milliseconds;
        after["pixels"] = describe_size(rendering.sampler.whole());
        after["remarks"] = Json::array();
        for (const std::string& message : image.messages) after["remarks"].push_back(printable(message));
        if (const std::string note = runner_.note(); !note.empty())
            after["remarks"].push_back(printable(note));
        answer_["bands"] = std::max(selectable_channels(mapping), selectable_channels(source_mapping_));
    }

    /// Adds the source's picture in the geometry of `pipeline`, unless the page already has that picture.
    void add_before(const Pipeline& pipeline) {
        const LazyImage image = source_.before(pipeline);
        const VisibleRegion region(image.size(), request_.viewport);
        const std::string key =
            fmt::format("{} {} {}x{} {}-{} {}-{} {} {} {}", request_.source_key, image.pipeline.text(),
                        region.reduced.width, region.reduced.height, region.columns.begin, region.columns.end,
                        region.rows.begin, region.rows.end, region.fit, static_cast<int>(request_.rule),
                        fmt::join(request_.channels, ","));
        if (key == request_.known_before_key) return;
        const Rendering rendering = render(image, source_mapping_, region, runner_, scope_, buffers_);
        Json& before = answer_["before"] =
            add_picture(image, source_mapping_, region, rendering, source_stretch_);
        before["key"] = key;
        before["moved"] = changes_geometry(pipeline);
    }

    const SourcePage& source_;
    const ViewRequest& request_;
    DeviceRunner& runner_;
    RequestScope& scope_;
    RenderBuffers& buffers_;
    const DisplayMapping source_mapping_;
    const Stretch source_stretch_;
    ResponseBody body_;
    Json answer_;
};

}  // namespace

std::string make_view(const SourcePage& source, const ViewRequest& request, DeviceRunner& runner,
                      RequestScope& scope, RenderBuffers& buffers) {
    return ViewMaker(source, request, runner, scope, buffers).make();
}

}  // namespace pixweld::cli
