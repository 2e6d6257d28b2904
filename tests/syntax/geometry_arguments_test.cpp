// The arguments of resize, crop, flip and rotate, and the output sizes that they give.
#include "pixweld/pixweld.hpp"
#include "support/errors.hpp"

namespace {

using namespace pixweld;
using support::fails_with;

TEST(GeometryArguments, SayWhatIsWrong) {
    const std::pair<const char*, const char*> cases[] = {
        {"resize()", "give a width, a height, both, or a scale"},
        {"resize(filter=area)", "give a width, a height, both, or a scale"},
        {"resize(640, scale=0.5)", "a size or a scale, not both"},
        {"resize(0, 10)", "width must be a number that is whole and from 1 to 2147483647, or auto, not 0"},
        {"resize(0.5)", "not 0.5"},
        {"resize(10, -1)", "not -1"},
        {"resize(2147483648, 1)", "not 2147483648"},
        {"resize([640, 480])", "not a list"},
        {"resize(scale=0)", "scale must be a number above 0"},
        {"resize(scale=inf)", "not inf"},
        {"resize(scale=nan)", "not nan"},
        {"resize(4, 4, bicubic)", "filter must be one of lanczos, cubic, linear, area, nearest"},
        {"crop(0, 0, 4)", "height is missing"},
        {"crop(-1, 0, 4, 4)", "from 0 to 2147483647, not -1"},
        {"crop(0, 0.5, 4, 4)", "not 0.5"},
        {"crop(0, 0, 0, 4)", "from 1 to 2147483647, not 0"},
        {"flip()", "direction is missing"},
        {"flip(both)", "one of horizontal, vertical"},
        {"rotate(45)", "90, 180 or 270, not 45"},
        {"rotate(-90)", "not -90"},
        {"to_yuv(240)", "601, 709 or 2020, not 240"},
        {"to_rgb(709, tv)", "one of limited, full"},
    };
    for (const auto& [text, words] : cases)
        EXPECT_THAT([text] { Pipeline{text}; }, fails_with<PipelineError>(words)) << text;
}

TEST(GeometryArguments, ParseBackFromTheirText) {
    for (const char* text :
         {"resize(640, 480, area)", "resize(height=7)", "resize(scale=0.3, filter='cubic')",
          "resize(2147483647, 1)", "crop(1, 2, 3, 4) | flip(vertical) | rotate(270)",
          "to_yuv(2020, full) | to_rgb()"}) {
        const Pipeline pipeline(text);
        const Pipeline again(pipeline.text());
        EXPECT_EQ(again.text(), pipeline.text());
        EXPECT_EQ(again.output_size({30, 20}), pipeline.output_size({30, 20})) << text;
    }
}

TEST(OutputSize, RoundsADerivedSideHalfUp) {
    const std::tuple<const char*, Size, Size> cases[] = {
        {"resize(width=640)", {1920, 1080}, {640, 360}},
        {"resize(height=224)", {1920, 1080}, {398, 224}},
        {"resize(2)", {4, 5}, {2, 3}},
        {"resize(2)", {4, 3}, {2, 2}},
        {"resize(1)", {5, 7}, {1, 1}},
        {"resize(1)", {5, 8}, {1, 2}},
        {"resize(10)", {1000, 1}, {10, 1}},
        {"resize(scale=0.5)", {5, 1}, {3, 1}},
        {"resize(scale=1e-30)", {5, 9}, {1, 1}},
        {"resize(height=2147483646)", {3, 2147483647}, {3, 2147483646}},
        {"rotate(90) | resize(width=50) | crop(0, 10, 50, 90)", {200, 100}, {50, 90}},
        {"flip(vertical) | rotate(270)", {0, 3}, {3, 0}},
    };
    for (const auto& [text, input, output] : cases)
        EXPECT_EQ(Pipeline(text).output_size(input), output) << text;
    EXPECT_EQ((Pipeline("resize(8, 6)") | Pipeline("rotate(90)")).output_size({1, 1}), (Size{6, 8}));
}

TEST(OutputSize, TakesAScaleAsTheDecimalThatWasWritten) {
    for (int percent = 1; percent <= 330; ++percent) {
        const Pipeline pipeline("resize(scale=" + std::to_string(percent) + "e-2)");
        for (int side = 5; side <= 1000; side += 5) {
            ASSERT_EQ(pipeline.output_size({side, 1}).width, std::max((side * percent + 50) / 100, 1))
                << percent << "% of " << side;
        }
    }
}

TEST(OutputSize, RefusesImpossibleSizes) {
    const auto sizing = [](const char* text, Size size) { return [=] { Pipeline(text).output_size(size); }; };
    EXPECT_THAT(sizing("crop(1, 0, 4, 3)", {4, 3}),
                fails_with<UsageError>("4x3 at (1, 0) reaches beyond the image, which is 4x3"));
    EXPECT_THAT(sizing("rotate(90) | crop(0, 0, 4, 3)", {4, 3}), fails_with<UsageError>("which is 3x4"));
    EXPECT_THAT(sizing("crop(0, 2147483647, 1, 2147483647)", {4, 3}),
                fails_with<UsageError>("beyond the image"));
    EXPECT_THAT(sizing("resize(4, 4)", {0, 3}), fails_with<UsageError>("no pixels"));
    EXPECT_THAT(sizing("resize(scale=1e30)", {4, 3}), fails_with<UsageError>("a side is at most"));
    EXPECT_THAT(sizing("resize(2147483647)", {1, 2}), fails_with<UsageError>("a side is at most"));
    EXPECT_THAT(sizing("resize(1e9, 1e9) | resize(1, 1)", {4, 3}),
                fails_with<UsageError>("not a possible size"));
    EXPECT_THAT(sizing("", {-1, 3}), fails_with<UsageError>("not a possible size"));
}

}  // namespace
