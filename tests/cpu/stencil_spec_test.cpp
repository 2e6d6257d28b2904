// Tests when a stage joins two lines or sums in integers, and that neither changes the result.
#include "cpu/stencil/stencil_spec.hpp"

#include "cpu/trial.hpp"

namespace {

using namespace pixweld;
using namespace support;

cpu::StencilSpec first_spec(const OpChain& chain) {
    std::size_t index = 0;
    while (chain.stencil_at(index) == nullptr) ++index;
    return cpu::stencil_spec_at(chain, index);
}

cpu::StencilSpec first_spec(const std::string& text, const Format& format) {
    return first_spec(PipelineAccess::plan(Pipeline(text), format, format).chain);
}

TEST(CpuStencilSpec, SumsIntegersInTheNarrowestTypeThatIsExact) {
    using enum SampleType;
    struct Case {
        SampleType type;
        int width;
        int height;
        SampleType input;
        SampleType working;
    };
    Random random(1);
    for (const Case& box :
         {Case{u8, 15, 17, u8, u16}, Case{u8, 7, 37, u8, f32}, Case{u8, 255, 255, u8, f32},
          Case{u16, 17, 15, u16, f32}, Case{u16, 37, 7, f32, f32}, Case{i8, 3, 3, f32, f32}}) {
        Trial trial(fmt::format("box([{}, {}])", box.width, box.height), {box.type, 1}, {box.type, 1}, 3, 2,
                    random);
        const cpu::StencilSpec spec = first_spec(trial.chain);
        EXPECT_EQ(spec.input, box.input) << trial.name;
        EXPECT_EQ(spec.working, box.working) << trial.name;
        const double highest = box.type == u16 ? 65535 : box.type == u8 ? 255 : 127;
        trial.refill([&](std::size_t n) { return highest - static_cast<double>(n % 2); });
        trial.expect_from_every_instruction_set();
    }
}

TEST(CpuStencilSpec, DividesEverySumOfBytesAsFloatsDo) {
    Random random(2);
    const Format format = Format::named("gray");
    for (const int size : {3, 9}) {
        // Along this ramp, each window's sum is one more than the last.
        Trial trial(fmt::format("box([{}, 1])", size), format, format, std::int64_t{256} * size, 1, random);
        trial.refill([&](std::size_t x) { return std::floor(static_cast<double>(x) / size); });
        ASSERT_TRUE(first_spec(trial.chain).divisor);
        trial.expect_from_every_instruction_set();
    }
    for (int size = 3; size <= 255; size += 2) {
        const std::optional<cpu::Divisor> divisor =
            first_spec(fmt::format("box([1, {}])", size), format).divisor;
        const auto cells = static_cast<unsigned>(size);
        for (unsigned sum = 0; divisor && sum <= 255 * cells; ++sum) {
            if (divisor->divide(sum) != (2 * sum + cells) / (2 * cells)) FAIL() << sum << " of " << size;
        }
    }
}

TEST(CpuStencilSpec, SumsGiveTheDefinedBytesWhateverSurroundsThem) {
    const std::array formats = {Format::named("gray"), Format::named("rgb24"), Format::named("rgbp"),
                                Format::named("gray16"), Format{SampleType::u8, 5}};
    const std::array before = {"", "", "median(3) | ", "invert() | "};
    const std::array after = {"", "", " | exposure(1.5)", " | sharpen()", " | erode(3)"};
    const std::array sides = {1, 3, 5, 9, 11, 13, 19};
    const auto pick = [](const auto& choices, Random& random) { return choices[random() % choices.size()]; };
    for (int seed = 0; seed < rounds(60) && !HasFailure(); ++seed) {
        Random random(seed);
        const Format from = pick(formats, random);
        Format to = from;
        if (!from.planar && random() % 3 == 0)
            to.type = pick(std::array{SampleType::u16, SampleType::f32}, random);
        const int across = pick(sides, random);
        const int down = pick(sides, random);
        const char* first = pick(before, random);
        const std::string_view border = pick(border_names, random);
        const double fill = pick(std::array{0.0, 1.0, 0.25}, random);
        const std::string text = fmt::format("{}box([{}, {}], border={}, fill={}){}", first, across, down,
                                             border, fill, pick(after, random));
        const int width = from_one_to(160 / from.channels, random);
        Trial(text, from, to, width, from_one_to(6, random), random).expect_from_every_instruction_set();
    }
}

TEST(CpuStencilSpec, JoinsLinesOnlyWhereTheFirstMakesTheFillOfTheSecond) {
    Random random(3);
    std::array<int, 3> counts{};
    for (int sixteenths = 0; sixteenths < 16; ++sixteenths) {
        const Trial trial(fmt::format("gaussian(1.3, border=constant, fill={})", sixteenths / 16.1), gray,
                          gray, 5, 2, random);
        ++counts.at(first_spec(trial.chain).operations);
        trial.expect_from_every_instruction_set();
    }
    EXPECT_GT(counts[1], 0);
    EXPECT_GT(counts[2], 0);
}

TEST(CpuStencilSpec, LinesAcrossTakeAnyStepOnBothSidesOfTheWidestMargin) {
    Random random(4);
    for (const auto& [channels, radius] :
         {std::pair{2, 9}, {3, 6}, {5, 4}, {15, 2}, {16, 8}, {17, 2}, {43, 3}}) {
        const Format format{SampleType::f32, channels};
        const Trial trial(fmt::format("gaussian(3, {}, border=wrap)", radius), format, format,
                          2 + 64 / channels, 3, random, /*random_bits=*/channels == 5);
        EXPECT_EQ(first_spec(trial.chain).operations, channels == 43 ? 1 : 2);
        trial.expect_from_every_instruction_set();
    }
    const Format many{SampleType::u8, 205};
    const Trial trial("box([11, 3], border=mirror)", many, many, 3, 2, random);
    EXPECT_EQ(first_spec(trial.chain).operations, 1);
    trial.expect_from_every_instruction_set();
}

}  // namespace
