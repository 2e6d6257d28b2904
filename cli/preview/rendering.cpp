#include "preview/rendering.hpp"

#include "core/numbers.hpp"
#include "display/samples.hpp"
#include "preview/limits.hpp"

namespace pixweld::cli {
namespace {

/// The target time and size of a band. An abandoned request ends within about this time, unless such thin
/// bands would mostly compute their halos.
constexpr double band_seconds = 0.02;
constexpr double band_bytes = 16 << 20;
/// After this long, the rate of progress is used to predict whether a view will finish within its limit.
constexpr double pacing_seconds = 2;
constexpr Size histogram_grid = {320, 320};

class Renderer {
public:
    Renderer(const Layer& layer, const Look& look, const Framing& framing, int threads)
        : layer_(layer),
          look_(look),
          framing_(framing),
          threads_(threads),
          showing_(
              look.pipeline(framing.shown == layer.size() ? std::nullopt : std::optional(framing.shown))),
          all_(band_of(framing.rows)) {}

    Estimate estimate() const { return all_.steps.estimate(threads_); }

    Rendering blank(Canvas& canvas) const {
        const Size size{framing_.columns.size(), framing_.rows.size()};
        const Format& format = look_.shown_format();
        return {
            packed_view(canvas.shown.reserve(format.size_in_bytes(size.width, size.height)), size, format),
            Sampler({all_.showing.columns().size(), all_.showing.rows().size()}, layer_.format,
                    histogram_grid)};
    }

    void fill(Rendering& rendering, const RunOptions& device, const RequestScope& errand,
              Canvas& canvas) const {
        const std::int64_t height = band_height(device);
        const std::int64_t top = all_.showing.rows().parts()[0].begin;
        std::int64_t counted = top;
        rendering.clipping = {};
        Stopwatch pace;
        for (std::int64_t y = framing_.rows.begin; y < framing_.rows.end; y += height) {
            errand.check();
            const Interval rows{y, std::min(y + height, framing_.rows.end)};
            const Band band = band_of(rows);
            const Stopwatch stopwatch;
            const ConstView result = band.steps.run(*layer_.input, device, canvas.band);
            rendering.engine_milliseconds += stopwatch.milliseconds();
            band.showing.run(result, rows_of(rendering.shown, y - framing_.rows.begin, rows.size()),
                             {.device = Device::cpu(), .threads = threads_});

            // When the image is reduced, adjacent bands may share an input row, which must be counted once.
            const Interval made = band.showing.rows().parts()[0];
            const ConstView fresh = rows_of(result, counted - made.begin, made.end - counted);
            rendering.sampler.take(counted - top, fresh);
            rendering.clipping += count_clipped(fresh, threads_);
            counted = made.end;

            // The first band is not timed, as it may have waited for a kernel to compile. A prediction is
            // made only after `pacing_seconds`, as the next few may be slow too.
            const std::int64_t paced = rows.end - framing_.rows.begin - height;
            if (paced <= 0) pace = {};
            if (const double seconds = pace.milliseconds() / 1000; seconds > pacing_seconds && paced > 0) {
                limits::check_time(
                    seconds * static_cast<double>(framing_.rows.size()) / static_cast<double>(paced),
                    limits::view_seconds, advice());
            }
        }
    }

private:
    /// The two stages of one band: the user's steps, and the conversion of their result for display.
    struct Band {
        Part showing;
        Part steps;
    };

    Band band_of(Interval rows) const {
        const Part showing(showing_, layer_.format, look_.shown_format(),
                           {layer_.size(), framing_.columns, rows});
        return {showing, layer_.part(showing.columns().parts()[0], showing.rows().parts()[0])};
    }

    const char* advice() const {
        return framing_.shown == layer_.size() ? "choose lighter steps" : "zoom in";
    }

    /// Halves the band until it meets the targets. Throws a UsageError if the band exceeds the preview's
    /// limits.
    std::int64_t band_height(const RunOptions& device) const {
        struct Trial {
            std::int64_t rows;
            double seconds;
            double bytes;
        };
        const std::int64_t all_rows = framing_.rows.size();
        const auto try_out = [&](std::int64_t rows) {
            const std::int64_t first = framing_.rows.begin + (all_rows - rows) / 2;
            const Band band = rows == all_rows ? all_ : band_of({first, first + rows});
            const double each = seconds_on(device, band.steps.estimate(threads_)) +
                                band.showing.estimate(threads_).cpu_seconds;
            return Trial{rows, each, band.steps.bytes()};
        };
        const Trial whole = try_out(all_rows);
        Trial best = whole;
        while (best.rows > 1 && (best.bytes > band_bytes || best.seconds > band_seconds)) {
            const Trial thinner = try_out(divide_up(best.rows, 2));
            const double in_all = thinner.seconds * static_cast<double>(divide_up(all_rows, thinner.rows));
            if (in_all > 1.5 * whole.seconds && best.bytes <= limits::part_bytes) break;
            best = thinner;
        }
        limits::check_part(best.seconds, best.bytes, advice());
        return best.rows;
    }

    const Layer& layer_;
    const Look& look_;
    const Framing& framing_;
    const int threads_;
    const Pipeline showing_;
    const Band all_;
};

}  // namespace

Rendering render(const Layer& layer, const Look& look, const Framing& framing, Engine& engine,
                 const RequestScope& errand, Canvas& canvas) {
    const Renderer renderer(layer, look, framing, engine.threads());
    Rendering rendering = renderer.blank(canvas);
    const auto fill = [&](const RunOptions& device) { renderer.fill(rendering, device, errand, canvas); };
    if (layer.device.empty()) {
        rendering.device = engine.run(renderer.estimate(), fill);
    } else {
        fill({.device = Device::cpu(), .threads = engine.threads()});
        rendering.device = layer.device;
    }
    return rendering;
}

std::vector<std::string> read_pixel(const Layer& layer, std::int64_t x, std::int64_t y, Engine& engine) {
    const Part part = layer.part({x, x + 1}, {y, y + 1});
    const Estimate estimate = part.estimate(engine.threads());
    std::vector<std::string> samples;
    engine.run(estimate, [&](const RunOptions& device) {
        limits::check_part(seconds_on(device, estimate), part.bytes(), "choose lighter steps");
        std::optional<Image> buffer;
        samples = spell_pixel(part.run(*layer.input, device, buffer));
    });
    return samples;
}

}  // namespace pixweld::cli
