// A 4K image in host memory, on the CPU.
#include "pixweld/pixweld.hpp"
#include "rows.hpp"

namespace bench {
namespace {

using namespace pixweld;

Result exposure(int threads) {
    const Format rgb = Format::named("rgb24");
    const std::vector<std::uint8_t> input = random_bytes(std::size_t{3840} * 2160 * 3);
    std::vector<std::uint8_t> output(input.size());
    const auto time = [&](const Pipeline& pipeline) {
        return microseconds_of([&] {
            pipeline.run(ConstView{input.data(), 3840, 2160, rgb}, View{output.data(), 3840, 2160, rgb},
                         {.device = Device::cpu(), .threads = threads});
        });
    };
    const Pipeline pipeline("exposure(1.5)");
    const Pipeline copy;  // It comes down to memmove, on the same threads.
    time(pipeline);
    check_exposure(input, output);
    return {median_of(15, [&] { return time(pipeline); }), median_of(15, [&] { return time(copy); })};
}

}  // namespace

std::vector<Row> cpu_rows() {
    return {{"cpu/exposure", false, [] { return exposure(1); }},
            {"cpu/exposure-all-threads", false, [] { return exposure(0); }}};
}

}  // namespace bench
