#include "steps/lowering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/nodata.hpp"
#include "steps/levels.hpp"

namespace pixweld {
namespace {

Builder with_steps(Builder image, std::span<const Step> steps) {
    for (std::size_t n = 0; n < steps.size(); ++n) {
        try {
            lower(steps[n], image);
        } catch (const UsageError& error) {
            throw step_error(steps, n, error.what());
        }
    }
    return image;
}

}  // namespace

Builder lower(std::span<const Step> steps, const Format& input, const TwoPassResizes& two_pass_resizes,
              bool for_yuv) {
    Builder image = with_steps({input, two_pass_resizes}, steps);
    check_levels(steps, input);
    if (const auto colors = image.colors_to_join(for_yuv))
        return with_steps({input, two_pass_resizes, colors}, steps);
    return image;
}

UsageError step_error(std::span<const Step> steps, std::size_t index, std::string_view message) {
    const auto number = 1 + std::ranges::count(steps.first(index), false, &Step::is_added);
    return UsageError(fmt::format("step {}, {}: {}", number, steps[index].definition->name, message));
}

void lower(const Step& step, Builder& image) {
    // Only stored units need a converted copy of the step. Others avoid it, as a step may hold a large
    // kernel.
    if (units_of(step) == Units::stored) return lower(with_levels_as_fractions(step, image.white()), image);
    step.definition->lower(step, image);
}

std::optional<SampleType> result_type_of(std::span<const Step> steps) {
    std::optional<SampleType> type;
    for (const Step& step : steps) {
        if (step.definition->result_type) type = step.definition->result_type;
    }
    return type;
}

Format result_format_of(std::span<const Step> steps, const Builder& image) {
    const Format natural = image.natural_format();
    const std::optional<SampleType> type = result_type_of(steps);
    if (!type) return natural;
    Format format{.type = *type,
                  .channels = image.color_channels() + (natural.alpha == Alpha::none ? 0 : 1),
                  .alpha = natural.alpha,
                  .alpha_channel = natural.alpha_channel,
                  .order = natural.order,
                  .planar = natural.planar,
                  .nodata = natural.nodata,
                  .cmyk = natural.cmyk};
    if (stored_nodata(natural) && !stored_nodata(format))
        format.nodata = std::numeric_limits<double>::quiet_NaN();
    return format;
}

std::vector<Resample> resamples_of(std::span<const Step> steps) {
    std::vector<Resample> all;
    for (const Step& step : steps) {
        if (step.definition->resamples == nullptr) continue;
        const std::vector<Resample> own = step.definition->resamples(step);
        all.insert(all.end(), own.begin(), own.end());
    }
    return all;
}

}  // namespace pixweld
