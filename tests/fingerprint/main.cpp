// Prints a hash of the output of each of 1,000 seeded pipelines, for scripts/fingerprint. A change that must
// alter no output byte is checked by comparing this program's output before and after it.
#include <fmt/format.h>

#include <functional>
#include <string_view>

#include "support/scenario.hpp"

namespace {

using namespace support;

constexpr int pipelines_per_kind = 200;

/// Large enough for several tiles, strips and bands.
constexpr pixweld::Size largest_image = {700, 300};

SizedScenario with_random_size(Random& random, const Scenario& scenario) {
    const pixweld::Size size = {static_cast<std::int64_t>(1 + random() % largest_image.width),
                                static_cast<std::int64_t>(1 + random() % 100)};
    return {scenario, size, size};
}

void print_hashes(std::string_view kind, const std::function<SizedScenario(Random&)>& make_scenario) {
    for (int seed = 0; seed < pipelines_per_kind; ++seed) {
        Random random(seed);
        const SizedScenario scenario = make_scenario(random);
        // No random bits, as those include NaNs, whose payloads pixweld does not promise to keep.
        const TestImage input = scenario.random_input(random, false);
        TestImage output = scenario.blank_output(random);
        pixweld::Pipeline(oracle::text_of(scenario.steps))
            .run(input.view(), output.view(), {.device = pixweld::Device::cpu(), .threads = 1 + seed % 4});
        const std::string_view bytes(reinterpret_cast<const char*>(output.bytes.data()), output.bytes.size());
        fmt::print("{} {} {:016x} {:.200}\n", kind, seed, std::hash<std::string_view>{}(bytes),
                   scenario.describe());
    }
}

}  // namespace

int main() {
    print_hashes("pointwise",
                 [](Random& random) { return with_random_size(random, random_scenario(random)); });
    print_hashes("filter",
                 [](Random& random) { return with_random_size(random, random_filter_scenario(random)); });
    print_hashes("format", [](Random& random) { return random_format_scenario(random, largest_image); });
    print_hashes("geometry", [](Random& random) { return random_geometry_scenario(random, largest_image); });
    print_hashes("nodata", [](Random& random) { return random_nodata_scenario(random, largest_image); });
}
