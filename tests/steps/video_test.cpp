// Memory formats and YUV, against values from the standards. Each direction is tested alone, as a round trip
// would hide a mistake that both make.
#include <cstring>

#include "oracle/video.hpp"
#include "support/errors.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using enum YuvMatrix;
using enum YuvRange;
using oracle::Numbers;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

const Format rgb_bytes = Format::named("rgb24");
const Format rgb_floats = {SampleType::f32, 3};

Format video_format(const std::string& name, const Yuv& yuv) {
    Format format = Format::named(name);
    format.yuv = yuv;
    return format;
}

Numbers tiled(const Numbers& pixel, int count) {
    Numbers samples;
    for (; count > 0; --count) samples.insert(samples.end(), pixel.begin(), pixel.end());
    return samples;
}

Numbers channel_of(const Numbers& samples, int channel) {
    Numbers picked;
    for (std::size_t n = channel; n < samples.size(); n += 3) picked.push_back(samples[n]);
    return picked;
}

/// White, yellow, cyan, green, magenta, red, blue and black.
const Numbers bars = {1, 1, 1, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0};
const Numbers bars_601 = {235, 128, 128, 210, 16, 146, 170, 166, 16,  145, 54,  34,
                          106, 202, 222, 81,  90, 240, 41,  240, 110, 16,  128, 128};

TEST(Video, ColourBarsHaveTheirStandardCodeValues) {
    const std::tuple<const char*, Yuv, Numbers> cases[] = {
        {"yuv444p", {bt601}, bars_601},
        {"yuv444p", {bt709}, {235, 128, 128, 219, 16,  138, 188, 154, 16,  173, 42,  26,
                              78,  214, 230, 63,  102, 240, 32,  240, 118, 16,  128, 128}},
        {"yuv444p10", {bt709}, {940, 512, 512, 877, 64,  553, 754, 615, 64,  691, 167, 105,
                                313, 857, 919, 250, 409, 960, 127, 960, 471, 64,  512, 512}},
        {"yuv444p10", {bt2020}, {940, 512, 512, 888, 64,  548, 710, 637, 64,  658, 189, 100,
                                 346, 835, 924, 294, 387, 960, 116, 960, 476, 64,  512, 512}},
    };
    for (const auto& [name, yuv, codes] : cases) {
        const Format format = video_format(name, yuv);
        EXPECT_EQ(run_row("", rgb_floats, bars, format), codes);
        // The code values are rounded, by up to 0.5 in Y and in U or V.
        const double rounding = 1.7 / oracle::FormatLayout(format).white();
        EXPECT_THAT(run_row("", format, codes, rgb_floats), Pointwise(DoubleNear(rounding), bars));
    }
    // Full range, as in JPEG, where 255.5 is clipped to 255.
    EXPECT_THAT(
        run_row("", rgb_bytes, {255, 0, 0, 0, 255, 0, 0, 0, 255}, video_format("yuv444p", {bt601, full})),
        ElementsAre(76, 85, 255, 150, 44, 21, 29, 255, 107));
    EXPECT_THAT(run_row("", rgb_bytes, {255, 0, 0}, Format::named("p216")), ElementsAre(16015, 26198, 61440));
}

TEST(Video, RangesPlaceBlackAndWhiteAtEveryDepth) {
    const Numbers ends = {16, 128, 128, 235, 128, 128};
    EXPECT_THAT(run_row("", Format::named("nv12"), ends, rgb_bytes), ElementsAre(0, 0, 0, 255, 255, 255));
    EXPECT_THAT(run_row("", video_format("nv12", {bt709, full}), ends, rgb_bytes),
                ElementsAre(16, 16, 16, 235, 235, 235));
    const Numbers extremes = {0, 0, 0, 65535, 65535, 65535};
    const std::tuple<const char*, YuvRange, double, double, double> cases[] = {
        {"nv16", limited, 16, 235, 128},       {"nv16", full, 0, 255, 128},
        {"p010", limited, 64, 940, 512},       {"p010", full, 0, 1023, 512},
        {"p216", limited, 4096, 60160, 32768}, {"p216", full, 0, 65535, 32768}};
    for (const auto& [name, range, black, white, neutral] : cases) {
        for (const YuvMatrix matrix : {bt601, bt709, bt2020}) {
            const Format format = video_format(name, {matrix, range});
            const Numbers codes = {black, neutral, neutral, white, neutral, neutral};
            EXPECT_EQ(run_row("", Format::named("rgb48"), extremes, format), codes) << name;
            EXPECT_EQ(run_row("", format, codes, Format::named("rgb48")), extremes) << name;
        }
    }
}

TEST(Video, KeepsCodesBeyondBlackAndWhite) {
    const Numbers codes = {1, 128, 128, 254, 128, 128, 128, 2, 253};
    EXPECT_EQ(run_row("invert() | invert()", Format::named("yuv444p"), codes), codes);
}

TEST(Video, RedIsRedInEveryFormat) {
    for (const std::string& name : oracle::format_names()) {
        if (name.starts_with("gray")) continue;
        const Format format = video_format(name, {bt601});
        const double white = oracle::FormatLayout(format).white();
        Numbers red = {white, 0, 0, white};
        if (name.starts_with("bgr") || name == "gbrp") red = {0, 0, white, white};
        if (name == "argb" || name == "0rgb") red = {white, white, 0, 0};
        if (name == "0bgr") red = {white, 0, 0, white};
        if (format.is_yuv()) {
            // BT.601's 8-bit code values of red, before rounding.
            red = {81.481, 90.2032, 240};
            for (double& code : red) code = std::round(code * (white + 1) / 256);
        }
        red.resize(format.channels);
        const TestImage pure = TestImage::of(rgb_bytes, tiled({255, 0, 0}, 21), 3);
        const TestImage stored = TestImage::of(format, tiled(red, 21), 3);
        EXPECT_TRUE(run_on_cpu("", pure, format).has_bytes_of(stored)) << name;
        EXPECT_THAT(run_on_cpu("", stored, rgb_bytes).samples(), Pointwise(DoubleNear(1), pure.samples()))
            << name;
    }
}

TEST(Video, UyvpIsThePixelGroupOfRfc4175) {
    // Cb 0110011001, Y 0011111010, Cr 1111000000 and Y 1101101101, with the highest bit first.
    std::vector<std::uint8_t> group = {0b01100110, 0b01001111, 0b10101111, 0b00000011, 0b01101101};
    std::vector<std::uint16_t> planes = {250, 877, 409, 960};
    std::vector<std::uint8_t> written(5);
    std::vector<std::uint16_t> read(4);
    const auto pair = [](auto& data, const char* name) {
        return View{data.data(), 2, 1, Format::named(name)};
    };
    Pipeline().run(pair(planes, "yuv422p10"), pair(written, "uyvp"));
    Pipeline().run(pair(group, "uyvp"), pair(read, "yuv422p10"));
    EXPECT_EQ(written, group);
    EXPECT_EQ(read, planes);
}

TEST(Video, ChromaIsResampledAtItsSiting) {
    using enum ChromaSiting;
    const Numbers shared = {128, 100, 128, 128, 100, 128, 128, 180, 128, 128, 180, 128};
    const Numbers full_size = {128, 40, 128, 128, 80, 128, 128, 160, 128, 128, 240, 128};
    const auto expect_u = [&](ChromaFilter filter, ChromaSiting siting, int height, const Numbers& read,
                              const Numbers& written) {
        const Format format = video_format("yuv420p", {bt709, limited, filter, siting});
        const Format unshared = Format::named("yuv444p");
        EXPECT_EQ(channel_of(run_on_cpu("", TestImage::of(format, shared, height), unshared).samples(), 1),
                  read);
        EXPECT_EQ(channel_of(run_on_cpu("", TestImage::of(unshared, full_size, height), format).samples(), 1),
                  written);
    };
    for (const int height : {1, 4}) {
        for (const ChromaSiting siting : {left, center, top_left}) {
            SCOPED_TRACE(to_string(siting) + (height == 1 ? ", across" : ", down"));
            expect_u(ChromaFilter::nearest, siting, height, {100, 100, 180, 180}, {60, 60, 200, 200});
            if (siting == top_left || (siting == left && height == 1)) {
                expect_u(ChromaFilter::linear, siting, height, {100, 140, 180, 180}, {50, 50, 160, 160});
            } else {
                expect_u(ChromaFilter::linear, siting, height, {100, 120, 160, 180}, {70, 70, 190, 190});
            }
        }
    }
}

TEST(Video, AnOddFrameIsRedToItsLastRowAndColumn) {
    const Format nv12 = video_format("nv12", {bt601});
    std::vector<std::uint8_t> frame(321 * 241, 81);
    while (frame.size() < 116323) frame.insert(frame.end(), {90, 240});
    std::vector<std::uint8_t> pixels;
    while (pixels.size() < 321 * 241 * 3) pixels.insert(pixels.end(), {254, 0, 0});
    std::vector<std::uint8_t> read(pixels.size());
    std::vector<std::uint8_t> written(116323);
    Pipeline().run(View{frame.data(), 321, 241, nv12}, View{read.data(), 321, 241, rgb_bytes});
    Pipeline().run(View{pixels.data(), 321, 241, rgb_bytes}, View{written.data(), 321, 241, nv12});
    EXPECT_TRUE(read == pixels);
    EXPECT_TRUE(written == frame);
}

TEST(Video, PaddingDoesNotReachThePicture) {
    Random random(1);
    TestImage tight(1366, 768, Format::named("nv12"));
    tight.fill_random_bits(random);
    std::vector<std::byte> padded(1408 * 1152, std::byte{0xff});
    for (std::size_t row = 0; row < 1152; ++row)
        std::memcpy(&padded[row * 1408], &tight.bytes[row * 1366], 1366);
    TestImage output(1366, 768, tight.format());
    Pipeline("box(5)").run(View{padded.data(), 1366, 768, tight.format(), 1408}, output.view());
    EXPECT_TRUE(output.has_bytes_of(run_on_cpu("box(5)", tight)));
}

TEST(Video, RepacksExactlyAndClearsSpareBits) {
    Random random(2);
    int repacks = 0;
    for (const std::string& from : oracle::packed_format_names()) {
        for (const std::string& to : oracle::packed_format_names()) {
            const Format source = random_named_format(random, from);
            const Format target = video_format(to, source.yuv);
            if (from != to && !oracle::is_repack(source, target)) continue;
            TestImage input(1 + repacks * 7 % 53, 1 + repacks % 4, source, random_buffer_layout(random));
            input.fill_random_bits(random);
            const TestImage expected = TestImage::of(target, input.samples(), 1 + repacks % 4);
            EXPECT_TRUE(run_on_cpu("", input, target).has_bytes_of(expected)) << from << " to " << to;
            ++repacks;
        }
    }
    EXPECT_EQ(repacks, 63);
}

TEST(Video, EveryYuvSettingMatchesTheOracleInBothDirections) {
    Random random(3);
    TestImage picture(7, 5, rgb_floats);
    picture.fill_random(random);
    for (const char* name : {"nv12", "yuv420p10", "p216"}) {
        for (int n = 0; n < 36; ++n) {
            const Format format =
                video_format(name, {static_cast<YuvMatrix>(n % 3), static_cast<YuvRange>(n / 3 % 2),
                                    static_cast<ChromaFilter>(n / 6 % 2), static_cast<ChromaSiting>(n / 12)});
            TestImage frame(5 + n % 2, 3 + n / 2 % 2, format);
            frame.fill_random(random);
            EXPECT_TRUE(matches_oracle({}, frame, run_on_cpu("", frame, rgb_floats))) << name << " " << n;
            EXPECT_TRUE(matches_oracle({}, picture, run_on_cpu("", picture, format))) << name << " " << n;
        }
    }
}

TEST(Video, NearestChromaLetsGeometryKeepTheCodes) {
    Random random(4);
    for (const char* name : {"nv12", "p010", "p216"}) {
        TestImage frame(8, 6, video_format(name, {.chroma = ChromaFilter::nearest}));
        frame.fill_random(random);
        const TestImage rotated = run_on_cpu("rotate(180)", frame);
        for (int channel = 0; channel < 3; ++channel) {
            Numbers expected = channel_of(frame.samples(), channel);
            std::ranges::reverse(expected);
            EXPECT_EQ(channel_of(rotated.samples(), channel), expected) << name;
        }
    }
}

TEST(Video, ChromaIsFilteredOnlyWhereItsGroupsAreBroken) {
    using enum ChromaFilter;
    const std::tuple<const char*, const char*, Size, ChromaFilter> cases[] = {
        {"gamma(2) | gray()", "nv12", {7, 5}, nearest},
        {"flip(horizontal)", "nv12", {8, 5}, nearest},
        {"flip(horizontal)", "nv12", {7, 6}, linear},
        {"flip(horizontal) | crop(1, 2, 5, 3)", "p010", {7, 6}, nearest},
        {"crop(0, 1, 4, 4)", "nv12", {8, 6}, linear},
        {"crop(0, 1, 4, 4)", "v210", {8, 6}, nearest},
        {"rotate(270)", "yuv420p16", {8, 6}, nearest},
        {"rotate(270)", "yuyv422", {8, 6}, linear},
        {"resize(16, 18, nearest)", "nv12", {8, 6}, nearest},
        {"resize(4, 6, nearest)", "nv12", {8, 6}, linear},
        {"resize(16, 12)", "nv12", {8, 6}, linear},
        {"median(3)", "nv12", {8, 6}, linear},
    };
    Random random(5);
    for (const auto& [text, name, size, filter] : cases) {
        TestImage frame(size.width, size.height, Format::named(name));
        frame.fill_random(random);
        const TestImage stated = TestImage::of(video_format(name, {.chroma = filter}), frame.samples(),
                                               static_cast<int>(size.height));
        EXPECT_TRUE(run_on_cpu(text, frame).has_bytes_of(run_on_cpu(text, stated))) << text << " on " << name;
    }
}

TEST(Video, ChromaIsMovedBetweenSitingsThatDiffer) {
    const TestImage frame =
        TestImage::of(Format::named("yuv422p"), {128, 100, 128, 128, 100, 128, 128, 180, 128, 128, 180, 128});
    const Format centred = video_format("yuv422p", {.siting = ChromaSiting::center});
    EXPECT_THAT(channel_of(run_on_cpu("", frame, centred).samples(), 1), ElementsAre(125, 125, 175, 175));
}

TEST(Video, ADerivedSideIsEvenUnlessTheOutputIsSizedWithoutTheFormats) {
    const Format nv12 = Format::named("nv12");
    const Pipeline pipeline("resize(height=6)");
    EXPECT_EQ(pipeline.output_size({22, 18}), (Size{7, 6}));
    EXPECT_EQ(pipeline.output_size({22, 18}, nv12, rgb_bytes), (Size{8, 6}));
    EXPECT_EQ(pipeline.output_size({22, 18}, rgb_bytes, nv12), (Size{8, 6}));
    EXPECT_EQ(pipeline.output_size({20, 18}, nv12, nv12), (Size{6, 6}));
    EXPECT_EQ(Pipeline("resize(scale=0.01)").output_size({22, 18}, nv12, nv12), (Size{2, 2}));

    Random random(6);
    TestImage frame(22, 18, nv12);
    frame.fill_random(random);
    for (const int width : {7, 8}) {
        const TestImage expected = run_on_cpu("resize(" + std::to_string(width) + ", 6)", frame);
        TestImage alone(width, 6, nv12);
        TestImage branch = alone;
        pipeline.run(frame.view(), alone.view());
        run_branches(frame.view(), std::array{Branch{pipeline, branch.view()}});
        EXPECT_TRUE(alone.has_bytes_of(expected));
        EXPECT_TRUE(branch.has_bytes_of(expected));
    }
    TestImage wrong(9, 6, nv12);
    EXPECT_THAT([&] { pipeline.run(frame.view(), wrong.view()); }, fails_with<UsageError>("gives 8x6"));
}

TEST(Video, TheStepsGiveTheSameCodesAsTheFormats) {
    EXPECT_EQ(run_row("to_yuv(601)", rgb_floats, bars, rgb_bytes), bars_601);
    EXPECT_THAT(run_row("to_rgb(601)", rgb_bytes, bars_601, rgb_floats),
                Pointwise(DoubleNear(1.7 / 255), bars));
    EXPECT_THAT(run_row("to_yuv()", Format::named("rgba"), {255, 0, 0, 9}), ElementsAre(63, 102, 240, 9));
    EXPECT_THAT(run_row("to_yuv(range=full)", Format::named("rgb48"), {0, 0, 0}),
                ElementsAre(0, 32896, 32896));
    for (const char* text : {"to_yuv()", "to_rgb()"}) {
        EXPECT_THAT(
            [=] {
                run_row(text, {SampleType::u8, 3, Alpha::straight}, {1, 2, 3});
            },
            fails_with<UsageError>("needs three colour channels"));
    }
}

TEST(Video, TakesGreyAndDropsAlpha) {
    const Format nv12 = Format::named("nv12");
    EXPECT_THAT(run_row("", {SampleType::u8}, {255}, nv12), ElementsAre(235, 128, 128));
    EXPECT_THAT(run_row("gray(bt709)", nv12, {100, 90, 200}), ElementsAre(100, 128, 128));
    EXPECT_THAT(Pipeline().warnings(Format::named("bgra"), nv12),
                ElementsAre(testing::HasSubstr("alpha is dropped")));
    EXPECT_THAT(
        [&] {
            run_row("", nv12, {16, 128, 128}, Format::named("gray"));
        },
        fails_with<UsageError>("gray()"));
}

}  // namespace
