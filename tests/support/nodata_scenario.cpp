// Random scenarios whose formats have nodata.
#include <cmath>

#include "core/formats.hpp"
#include "support/choices.hpp"
#include "support/scenario.hpp"

namespace support {

SizedScenario random_nodata_scenario(Random& random, pixweld::Size largest) {
    SizedScenario scenario;
    const bool resamples = random() % 2 == 0;
    do {
        if (resamples) {
            scenario = random_geometry_scenario(random, largest);
        } else {
            const pixweld::Size size{static_cast<std::int64_t>(1 + random() % largest.width),
                                     static_cast<std::int64_t>(1 + random() % largest.height)};
            scenario = {random() % 4 == 0 ? random_scenario(random) : random_filter_scenario(random), size,
                        size};
        }
    } while (scenario.input.packing != nullptr || scenario.output.packing != nullptr);

    // Kernels recognise these nodata values by themselves.
    for (pixweld::Format* format : {&scenario.input, &scenario.output}) {
        const double nan = std::nan("");
        format->nodata = format->type == pixweld::SampleType::f64 ? nan
                         : is_float(format->type)                 ? one_of(random, {0.0, -1000.0, 0.5, nan})
                                                                  : one_of(random, {0.0, 7.0, 127.0});
    }
    return scenario;
}

}  // namespace support
