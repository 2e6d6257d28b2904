// Bounds inference, against regions worked by hand and against the pixels that really affect a result.
#include "ir/regions/required_region.hpp"

#include <gmock/gmock.h>

#include "runtime/pipeline_access.hpp"

namespace {

using namespace pixweld;
using testing::ElementsAre;

constexpr Format gray_floats{SampleType::f32, 1};

OpChain chain_for(const std::string& text, Size size) {
    return PipelineAccess::plan(Pipeline(text), gray_floats, gray_floats, size).chain;
}

Region region_for(const std::string& text, Size size, Interval columns, Interval rows) {
    return required_region(chain_for(text, size), size, {columns, rows});
}

TEST(RequiredRegion, AddsTheRadiiOfStencilsAndStopsAtTheEdge) {
    const Region region = region_for("box([5, 3]) | gamma(2) | median(3)", {100, 50}, {10, 20}, {1, 4});
    EXPECT_THAT(region.columns.parts(), ElementsAre(Interval{7, 23}));
    EXPECT_THAT(region.rows.parts(), ElementsAre(Interval{0, 6}));
}

TEST(RequiredRegion, HasTwoIntervalsWhereABorderWraps) {
    const Region region = region_for("box(5, border=wrap)", {100, 50}, {99, 100}, {20, 21});
    EXPECT_THAT(region.columns.parts(), ElementsAre(Interval{0, 2}, Interval{97, 100}));
    EXPECT_THAT(region.rows.parts(), ElementsAre(Interval{18, 23}));
}

TEST(RequiredRegion, FollowsCropsAndRotations) {
    const Region region = region_for("crop(10, 20, 30, 25) | rotate(90)", {100, 50}, {0, 5}, {2, 3});
    EXPECT_THAT(region.columns.parts(), ElementsAre(Interval{12, 13}));
    EXPECT_THAT(region.rows.parts(), ElementsAre(Interval{40, 45}));
}

TEST(RequiredRows, AreAllRowsAfterATranspositionEvenIfACropFollows) {
    constexpr Size size{100, 50};
    EXPECT_EQ(required_rows(chain_for("rotate(90) | crop(0, 0, 5, 5)", size), {0, 1}, size),
              (Interval{0, 50}));
    EXPECT_EQ(required_rows(chain_for("box(3) | crop(0, 10, 5, 5)", size), {1, 2}, size), (Interval{10, 13}));
}

TEST(RequiredRegion, ContainsEveryPixelThatAffectsTheResult) {
    constexpr Size size{13, 11};
    const auto contains = [](const IntervalSet& set, std::int64_t position) {
        return set.count_before(position + 1) > set.count_before(position);
    };
    for (const char* text :
         {"box(3, border=wrap) | box(3, border=mirror)", "resize(5, 20) | box(3, border=wrap)",
          "flip(vertical) | box([1, 5]) | rotate(270) | crop(1, 2, 7, 6)",
          "box(5, border=reflect) | resize(9, 4, area)"}) {
        const Pipeline pipeline(text);
        const OpChain chain = chain_for(text, size);
        const Size result = pipeline.output_size(size);
        // A single dot in a black image shows which results read its pixel.
        for (std::int64_t dot = 0; dot < size.width * size.height; ++dot) {
            std::vector<float> input(size.width * size.height);
            std::vector<float> output(result.width * result.height);
            input[dot] = 1;
            pipeline.run({input.data(), size.width, size.height, gray_floats},
                         {output.data(), result.width, result.height, gray_floats},
                         {.device = Device::cpu()});
            for (std::int64_t n = 0; n < std::ssize(output); ++n) {
                if (output[n] == 0) continue;
                const std::int64_t x = n % result.width;
                const std::int64_t y = n / result.width;
                const Region region = required_region(chain, size, {Interval{x, x + 1}, Interval{y, y + 1}});
                ASSERT_TRUE(contains(region.columns, dot % size.width) &&
                            contains(region.rows, dot / size.width))
                    << text << ": pixel " << dot << " affects result " << n;
            }
        }
    }
}

}  // namespace
