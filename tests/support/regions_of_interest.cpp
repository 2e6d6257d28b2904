#include "support/regions_of_interest.hpp"

#include <fmt/format.h>

#include <cstring>

#include "runtime/pipeline_access.hpp"

namespace support {
namespace {

/// An image of just these columns and rows of `whole`.
TestImage gathered(const TestImage& whole, const pixweld::IntervalSet& columns,
                   const pixweld::IntervalSet& rows) {
    const pixweld::Format& format = whole.format();
    TestImage part(columns.size(), rows.size(), format);
    for (std::int64_t pixel = 0; pixel < part.pixels(); ++pixel) {
        const std::int64_t source = rows.position_at(pixel / columns.size()) * whole.size().width +
                                    columns.position_at(pixel % columns.size());
        for (int channel = 0; channel < format.channels; ++channel) {
            std::memcpy(&part.bytes[part.offset_of(pixel, channel)],
                        &whole.bytes[whole.offset_of(source, channel)], size_of(format.type));
        }
    }
    return part;
}

/// A random interval of a line. It is often at one end, where borders matter.
pixweld::Interval random_interval(Random& random, std::int64_t size) {
    const auto length = static_cast<std::int64_t>(1 + random() % (random() % 4 == 0 ? size : size / 4 + 1));
    const auto any = static_cast<std::int64_t>(random() % (size - length + 1));
    const std::int64_t begin = random() % 2 == 0 ? any : random() % 2 == 0 ? 0 : size - length;
    return {begin, begin + length};
}

}  // namespace

void expect_rois_match_whole(Random& random, const std::string& text, const TestImage& input,
                             const pixweld::Format& output, pixweld::Device device, int rectangles) {
    using namespace pixweld;
    const Pipeline pipeline(text);
    const TestImage whole = run_on_cpu(text, input, output);
    const OpChain& chain = PipelineAccess::plan(pipeline, input.format(), output, input.size()).chain;
    for (; rectangles > 0; --rectangles) {
        const Interval columns = random_interval(random, whole.size().width);
        const Interval rows = random_interval(random, whole.size().height);
        const RoiPlan roi = plan_roi(chain, {input.size(), columns, rows});
        const Pipeline narrowed = PipelineAccess::for_roi(pipeline, roi);
        const TestImage source = gathered(input, roi.columns, roi.rows);
        const Size size = narrowed.output_size(source.size());
        TestImage result(size.width, size.height, output);
        narrowed.run(source.view(), result.view(), {.device = device});

        const TestImage found = gathered(result, IntervalSet(Interval{roi.x, roi.x + columns.size()}),
                                         IntervalSet(Interval{roi.y, roi.y + rows.size()}));
        ASSERT_TRUE(found.has_bytes_of(gathered(whole, IntervalSet(columns), IntervalSet(rows))))
            << fmt::format("{}, columns {} to {}, rows {} to {}", text, columns.begin, columns.end,
                           rows.begin, rows.end);
    }
}

void expect_rois_of_random_pipeline_match_whole(Random& random, pixweld::Size largest, pixweld::Device device,
                                                int rectangles) {
    SizedScenario scenario;
    do {
        scenario = random() % 4 == 0 ? random_nodata_scenario(random, largest)
                                     : random_geometry_scenario(random, largest);
    } while (scenario.input.packing != nullptr || scenario.output.packing != nullptr);
    SCOPED_TRACE(scenario.describe());
    expect_rois_match_whole(random, oracle::text_of(scenario.steps), scenario.random_input(random),
                            scenario.output, device, rectangles);
}

}  // namespace support
