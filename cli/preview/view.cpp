#include "preview/view.hpp"

#include <fmt/format.h>

#include "core/formats.hpp"
#include "core/spelling.hpp"
#include "display/samples.hpp"
#include "preview/response_body.hpp"
#include "steps/lowering.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

Json describe_clipping(const Clipping& clipping, const Format& format) {
    if (is_float(format.type)) return nullptr;
    return {{"low", clipping.share(clipping.low)},
            {"high", clipping.share(clipping.high)},
            {"either", clipping.share(clipping.either)}};
}

/// Builds the response to one ViewRequest.
class ViewMaker {
public:
    ViewMaker(const Source& source, const ViewRequest& request, Engine& engine, RequestScope& errand,
              Canvas& canvas)
        : source_(source),
          request_(request),
          engine_(engine),
          errand_(errand),
          canvas_(canvas),
          source_look_(source.sample().format, request.bands),
          source_stretch_(stretch_of_source(source_look_, source.sample(), request.rule)) {}

    std::string make() && {
        const PageFacts& facts = source_.facts();
        answer_ = {{"image",
                    {{"size", describe_size(source_.before(Pipeline()).size())},
                     {"samples", describe_samples(facts.format())},
                     {"white", white_of(facts.format())},
                     {"even", facts.has_even_sides()},
                     {"pages", facts.pages()},
                     {"frames", facts.has_frames()}}},
                   {"bands", bands_of(source_look_)}};
        if (!attempt([this] { add_after(); })) answer_["after"] = nullptr;
        // If the steps failed, their geometry may be the cause and there is no result to line up with, so the
        // source is shown as it is.
        if (!attempt([this] { add_before(answer_["after"].is_null() ? Pipeline() : request_.pipeline); }))
            answer_["before"] = nullptr;
        return std::move(parcel_).close(answer_);
    }

private:
    /// The number of channels that the user can choose from, or 0 if there is no choice.
    static int bands_of(const Look& look) {
        return look.picks_bands() ? color_channels(look.stored_format()) : 0;
    }

    bool attempt(const std::function<void()>& action) {
        try {
            errand_.restart_clock();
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

    Json add_picture(const Layer& layer, const Look& look, const Framing& framing, const Rendering& rendering,
                     const Stretch& stretch) {
        Json entry = {{"image", describe_size(layer.size())},
                      {"samples", describe_samples(layer.format)},
                      {"shown", describe_size(framing.shown)},
                      {"corner", {framing.columns.begin, framing.rows.begin}},
                      {"fit", framing.fit},
                      {"label", label_of(look, stretch)},
                      {"clipped", describe_clipping(rendering.clipping, layer.format)}};
        const ConstView shown = rendering.shown;
        look.paint(shown, stretch.levels, parcel_.add_picture(size_of(shown), entry), engine_.threads());
        return entry;
    }

    void add_after() {
        const Stopwatch stopwatch;
        const Layer layer = source_.after(request_.pipeline, engine_);
        const double preparation = stopwatch.milliseconds();
        const Look look(layer.format, request_.bands);
        const Framing framing(layer.size(), request_.viewport);
        const Rendering rendering = render(layer, look, framing, engine_, errand_, canvas_);
        const ConstView sample = rendering.sampler.view();
        const Stretch stretch = stretch_of_result(look, sample, request_.rule, source_stretch_);
        const Histogram histogram = histogram_of(look, sample, stretch);

        Json& after = answer_["after"] = add_picture(layer, look, framing, rendering, stretch);
        after["histogram"] = {{"low", histogram.low}, {"high", histogram.high}, {"colors", histogram.colors}};
        after["device"] = rendering.device;
        after["milliseconds"] = preparation + rendering.engine_milliseconds;
        after["pixels"] = describe_size(rendering.sampler.whole());
        after["remarks"] = Json::array();
        for (const std::string& remark : layer.remarks) after["remarks"].push_back(printable(remark));
        if (const std::string note = engine_.note(); !note.empty())
            after["remarks"].push_back(printable(note));
        answer_["bands"] = std::max(bands_of(look), bands_of(source_look_));
    }

    void add_before(const Pipeline& pipeline) {
        const Layer layer = source_.before(pipeline);
        const Framing framing(layer.size(), request_.viewport);
        const std::string key =
            fmt::format("{} {} {}x{} {}-{} {}-{} {} {} {}", request_.source_key, layer.pipeline.text(),
                        framing.shown.width, framing.shown.height, framing.columns.begin, framing.columns.end,
                        framing.rows.begin, framing.rows.end, framing.fit, static_cast<int>(request_.rule),
                        fmt::join(request_.bands, ","));
        if (key == request_.known) return;
        const Rendering rendering = render(layer, source_look_, framing, engine_, errand_, canvas_);
        Json& before = answer_["before"] =
            add_picture(layer, source_look_, framing, rendering, source_stretch_);
        before["key"] = key;
        before["moved"] = !resamples_of(PipelineAccess::steps(pipeline)).empty();
    }

    const Source& source_;
    const ViewRequest& request_;
    Engine& engine_;
    RequestScope& errand_;
    Canvas& canvas_;
    const Look source_look_;
    const Stretch source_stretch_;
    ResponseBody parcel_;
    Json answer_;
};

}  // namespace

std::string make_view(const Source& source, const ViewRequest& request, Engine& engine, RequestScope& errand,
                      Canvas& canvas) {
    return ViewMaker(source, request, engine, errand, canvas).make();
}

}  // namespace pixweld::cli
