// A rectangle of a result, from no more of the input than it needs.
#include "runtime/pipeline_access.hpp"
#include "support/errors.hpp"
#include "support/regions_of_interest.hpp"

namespace {

using namespace pixweld;
using namespace support;
using testing::ElementsAre;

RoiPlan roi_plan_for(const std::string& text, const Roi& window) {
    return plan_roi(PipelineAccess::plan(Pipeline(text), {}, {}, window.whole).chain, window);
}

TEST(RegionsOfInterest, HaveTheBytesOfTheWhole) {
    for (int seed = 0; seed < rounds(120); ++seed) {
        Random random(seed);
        expect_rois_of_random_pipeline_match_whole(random, {90, 60}, Device::cpu(), 4);
    }
}

TEST(RegionsOfInterest, WrapOnEitherSideOfResamplesAndSumLongTaps) {
    Random random(1);
    for (const char* text :
         {"box(5, border=wrap) | resize(131, 50) | median(3, border=wrap) | rotate(90) | box(3, border=wrap)",
          "box(3, border=wrap) | crop(9, 7, 150, 60) | sobel(border=wrap) | flip(horizontal) | box(5, "
          "border=mirror)",
          "resize(scale=0.5, filter=nearest) | dilate(3, border=wrap) | resize(scale=1.3, filter=area)",
          "resize(200, 33, nearest) | erode(3, border=wrap)", "resize(8, 70)"}) {
        TestImage input(200, 80, {SampleType::f32, 2});
        input.fill_random(random);
        expect_rois_match_whole(random, text, input, input.format(), Device::cpu(), 25);
    }
}

TEST(RegionsOfInterest, FollowAResizeThatIsLoweredToTwo) {
    Random random(2);
    TestImage input(5000, 4, {});
    input.fill_random(random);
    expect_rois_match_whole(random, "resize(5, 4000, linear)", input, {}, Device::cpu(), 4);
}

TEST(RegionsOfInterest, NeedOnlyTheFootprint) {
    const RoiPlan filtered = roi_plan_for("median(3) | box([5, 1])", {{100, 50}, {10, 20}, {0, 5}});
    EXPECT_THAT(filtered.columns.parts(), ElementsAre(Interval{7, 23}));
    EXPECT_THAT(filtered.rows.parts(), ElementsAre(Interval{0, 6}));

    // Halving puts result 10 between sources 20 and 21, and widens Lanczos to 6 sources on either side.
    const RoiPlan halved = roi_plan_for("resize(scale=0.5)", {{100, 50}, {10, 20}, {24, 25}});
    EXPECT_THAT(halved.columns.parts(), ElementsAre(Interval{15, 45}));
    EXPECT_THAT(halved.rows.parts(), ElementsAre(Interval{43, 50}));

    const RoiPlan rotated = roi_plan_for("rotate(90) | box(3, border=wrap)", {{100, 50}, {0, 10}, {30, 40}});
    EXPECT_THAT(rotated.columns.parts(), ElementsAre(Interval{29, 41}));
    EXPECT_THAT(rotated.rows.parts(), ElementsAre(Interval{0, 1}, Interval{39, 50}));
}

TEST(RegionsOfInterest, MustLieInTheResult) {
    EXPECT_THAT(
        [] {
            roi_plan_for("resize(10, 10)", {{100, 50}, {5, 11}, {0, 5}});
        },
        fails_with<UsageError>("must lie within"));
}

}  // namespace
