#include "preview/render/rendering.hpp"

#include "core/numbers.hpp"
#include "files/facade/plain_images.hpp"
#include "preview/limits.hpp"

namespace pixweld::cli {
namespace {

/// The target time and size of a band. An abandoned request ends within about this time, unless such thin
/// bands would mostly compute their halos.
constexpr double band_seconds = 0.02;
constexpr double band_bytes = 16 << 20;
/// After this long, the rate of progress is used to predict whether a view will finish within its limit.
constexpr double prediction_delay_seconds = 2;
constexpr Size histogram_grid = {320, 320};

/// Computes one visible region band by band, and collects its statistics on the way.
class Renderer {
public:
    Renderer(const LazyImage& image, const DisplayMapping& mapping, const VisibleRegion& region, int threads)
        : image_(image),
          mapping_(mapping),
          region_(region),
          threads_(threads),
          display_(mapping.pipeline(region.reduced == image.size() ? std::nullopt
                                                                   : std::optional(region.reduced))),
          whole_band_(band_of(region.rows)) {}

    Estimate estimate() const { return estimate_of(whole_band_.steps, threads_); }

    /// A Rendering with room in `buffers` for the region's pixels, for `fill` to compute.
    Rendering blank(RenderBuffers& buffers) const {
        const Size size{region_.columns.size(), region_.rows.size()};
        const Format& format = mapping_.display_format();
        return {contiguous_view(buffers.pixels.reserve(format.size_in_bytes(size.width, size.height)), size,
                                format),
                GridSampler({whole_band_.display.columns().size(), whole_band_.display.rows().size()},
                            image_.format, histogram_grid)};
    }

    void fill(Rendering& rendering, const RunOptions& device, const RequestScope& scope,
              RenderBuffers& buffers) const {
        const std::int64_t height = band_height(device);
        const std::int64_t top = whole_band_.display.rows().parts()[0].begin;
        std::int64_t first_uncounted_row = top;
        rendering.clipping = {};
        Stopwatch progress_clock;
        for (std::int64_t y = region_.rows.begin; y < region_.rows.end; y += height) {
            scope.check();
            const Interval rows{y, std::min(y + height, region_.rows.end)};
            const Band band = band_of(rows);
            const Stopwatch stopwatch;
            const ConstView result = image_.compute(band.steps, device, buffers.band);
            rendering.step_milliseconds += stopwatch.milliseconds();
            band.display.run(result, rows_of(rendering.pixels, y - region_.rows.begin, rows.size()),
                             {.device = Device::cpu(), .threads = threads_});

            // When the image is reduced, adjacent bands may share an input row, which must be counted once.
            const Interval computed = band.display.rows().parts()[0];
            const ConstView uncounted =
                rows_of(result, first_uncounted_row - computed.begin, computed.end - first_uncounted_row);
            rendering.sampler.add_rows(first_uncounted_row - top, uncounted);
            rendering.clipping += count_clipped(uncounted, threads_);
            first_uncounted_row = computed.end;

            // The first band is not timed, as it may have waited for a kernel to compile. The prediction
            // waits for `prediction_delay_seconds`, so that a few slow bands do not decide it.
            const std::int64_t timed_rows = rows.end - region_.rows.begin - height;
            if (timed_rows <= 0) progress_clock = {};
            if (const double seconds = progress_clock.milliseconds() / 1000;
                seconds > prediction_delay_seconds && timed_rows > 0) {
                limits::check_time(
                    seconds * static_cast<double>(region_.rows.size()) / static_cast<double>(timed_rows),
                    limits::view_seconds, advice());
            }
        }
    }

private:
    /// The two stages of one band: the user's steps, and the conversion of their result for display.
    struct Band {
        RoiPipeline display;
        RoiPipeline steps;
    };

    Band band_of(Interval rows) const {
        const RoiPipeline display(display_, image_.format, mapping_.display_format(),
                                  {image_.size(), region_.columns, rows});
        return {display, image_.roi(display.columns().parts()[0], display.rows().parts()[0])};
    }

    const char* advice() const {
        return region_.reduced == image_.size() ? "choose lighter steps" : "zoom in";
    }

    /// Halves the band until it meets the targets. Throws a UsageError if the band exceeds the preview's
    /// limits.
    std::int64_t band_height(const RunOptions& device) const {
        struct BandCost {
            std::int64_t rows;
            double seconds;
            double bytes;
        };
        const std::int64_t all_rows = region_.rows.size();
        const auto estimate_band = [&](std::int64_t rows) {
            const std::int64_t first = region_.rows.begin + (all_rows - rows) / 2;
            const Band band = rows == all_rows ? whole_band_ : band_of({first, first + rows});
            const double each = seconds_on(device, estimate_of(band.steps, threads_)) +
                                estimate_of(band.display, threads_).cpu_seconds;
            return BandCost{rows, each, band.steps.bytes()};
        };
        const BandCost whole = estimate_band(all_rows);
        BandCost best = whole;
        while (best.rows > 1 && (best.bytes > band_bytes || best.seconds > band_seconds)) {
            const BandCost thinner = estimate_band(divide_up(best.rows, 2));
            const double total_seconds =
                thinner.seconds * static_cast<double>(divide_up(all_rows, thinner.rows));
            // Stop once the halos of thinner bands would add half to the time, unless memory forces it.
            if (total_seconds > 1.5 * whole.seconds && best.bytes <= limits::call_bytes) break;
            best = thinner;
        }
        limits::check_call(best.seconds, best.bytes, advice());
        return best.rows;
    }

    const LazyImage& image_;
    const DisplayMapping& mapping_;
    const VisibleRegion& region_;
    const int threads_;
    const Pipeline display_;
    const Band whole_band_;  ///< The whole region as one band.
};

}  // namespace

Rendering render(const LazyImage& image, const DisplayMapping& mapping, const VisibleRegion& region,
                 DeviceRunner& runner, const RequestScope& scope, RenderBuffers& buffers) {
    const Renderer renderer(image, mapping, region, runner.threads());
    Rendering rendering = renderer.blank(buffers);
    const auto fill = [&](const RunOptions& device) { renderer.fill(rendering, device, scope, buffers); };
    if (image.device.empty()) {
        rendering.device = runner.run(renderer.estimate(), fill);
    } else {
        fill({.device = Device::cpu(), .threads = runner.threads()});
        rendering.device = image.device;
    }
    return rendering;
}

std::vector<std::string> read_pixel(const LazyImage& image, std::int64_t x, std::int64_t y,
                                    DeviceRunner& runner) {
    const RoiPipeline pixel = image.roi({x, x + 1}, {y, y + 1});
    const Estimate estimate = estimate_of(pixel, runner.threads());
    std::vector<std::string> samples;
    runner.run(estimate, [&](const RunOptions& device) {
        limits::check_call(seconds_on(device, estimate), pixel.bytes(), "choose lighter steps");
        std::optional<Image> buffer;
        samples = pixel_as_text(image.compute(pixel, device, buffer));
    });
    return samples;
}

}  // namespace pixweld::cli
