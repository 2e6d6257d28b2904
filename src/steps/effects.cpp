#include "steps/effects.hpp"

#include <algorithm>

#include "lower/builder.hpp"
#include "pixweld/error.hpp"
#include "steps/levels.hpp"

namespace pixweld {
namespace {

/// Tracks the changes of encoding, such as sRGB to linear, that no later step has undone.
class EncodingChanges {
public:
    void add(const std::string& from, const std::string& to) {
        if (outstanding_.empty() || outstanding_.back().second != from) {
            outstanding_.emplace_back(from, to);
        } else if (outstanding_.back().first == to) {
            outstanding_.pop_back();
        } else {
            outstanding_.back().second = to;
        }
    }

    bool empty() const { return outstanding_.empty(); }

private:
    std::vector<std::pair<std::string, std::string>> outstanding_;
};

}  // namespace

PipelineEffect effect_of(std::span<const Step> steps, const Format& input, Size size) {
    PipelineEffect total;
    EncodingChanges encodings;
    Builder image(input, {});
    try {
        for (const Step& written : steps) {
            std::optional<Step> converted;
            const Step& step = units_of(written) == Units::stored
                                   ? converted.emplace(with_levels_as_fractions(written, image.white()))
                                   : written;
            const StepDefinition& definition = *step.definition;
            const StepInput before{size.width, size.height, image.natural_format().channels,
                                   image.color_channels()};
            const StepEffect effect = definition.effect != nullptr ? definition.effect(step, before)
                                                                   : StepEffect::tone(ValueEffect::remaps);
            total.values = std::max(total.values, effect.values);
            total.has_tones |= effect.is_tone && !total.picks_channels;
            total.picks_channels |= effect.picks_channels;
            if (!effect.from_encoding.empty()) encodings.add(effect.from_encoding, effect.to_encoding);

            // Only these steps can change the number of channels, which later steps' effects depend on.
            if (effect.is_tone || effect.picks_channels) definition.lower(step, image);
            if (definition.resamples == nullptr) continue;
            for (const Resample& resample : definition.resamples(step)) size = resample.size_after(size);
        }
    } catch (const UsageError&) {
        total.values = ValueEffect::remaps;
    }
    total.keeps_encoding = encodings.empty();
    return total;
}

}  // namespace pixweld
