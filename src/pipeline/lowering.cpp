#include "pipeline/lowering.hpp"

#include <fmt/format.h>

#include "pixweld/error.hpp"

namespace pixweld {

Builder lower(std::span<const Step> steps, const Format& input) {
    Builder image(input);
    for (std::size_t n = 0; n < steps.size(); ++n) {
        const StepDefinition& definition = *steps[n].definition;
        try {
            definition.lower(steps[n], image);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("step {}, {}: {}", n + 1, definition.name, error.what()));
        }
    }
    return image;
}

}  // namespace pixweld
