// Views with several planes: where the planes are by default, and which arrangements are refused.
#include "support/errors.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;
using testing::ElementsAre;

/// Returns the offsets that a view reads. Each byte of its memory holds its own offset, so a contiguous copy
/// shows them.
std::vector<int> offsets_read(const char* name, Size size, std::ptrdiff_t pitch, int second = 0,
                              std::ptrdiff_t second_pitch = 0) {
    std::vector<std::uint8_t> memory(256);
    for (std::size_t n = 0; n < memory.size(); ++n) memory[n] = static_cast<std::uint8_t>(n);
    View input{memory.data(), size.width, size.height, Format::named(name), pitch};
    input.planes[0] = {second == 0 ? nullptr : &memory[second], second_pitch};
    std::vector<std::uint8_t> packed(input.format.size_in_bytes(size.width, size.height));
    Pipeline().run(input, View{packed.data(), size.width, size.height, input.format});
    return {packed.begin(), packed.end()};
}

TEST(Planes, FollowEachOtherWithPitchesInProportion) {
    EXPECT_THAT(offsets_read("nv12", {1, 3}, 0), ElementsAre(0, 1, 2, 3, 4, 5, 6));
    EXPECT_THAT(offsets_read("nv12", {1, 3}, 10), ElementsAre(0, 10, 20, 30, 31, 40, 41));
    EXPECT_THAT(offsets_read("yuv420p", {1, 3}, 10), ElementsAre(0, 10, 20, 30, 35, 40, 45));
    EXPECT_THAT(offsets_read("yuv422p", {1, 2}, 5), ElementsAre(0, 5, 10, 13, 16, 19));
    EXPECT_THAT(offsets_read("yuv444p", {1, 2}, 10), ElementsAre(0, 10, 20, 30, 40, 50));
    EXPECT_THAT(offsets_read("gbrp", {2, 1}, 10), ElementsAre(0, 1, 10, 11, 20, 21));
    EXPECT_THAT(offsets_read("nv12", {1, 3}, 10, 100), ElementsAre(0, 10, 20, 100, 101, 110, 111));
    EXPECT_THAT(offsets_read("nv12", {1, 3}, 10, 100, -4), ElementsAre(0, 10, 20, 100, 101, 96, 97));
}

TEST(Planes, OfAnInputMayBeTheSameMemory) {
    std::vector<std::uint8_t> plane = {1, 2};
    std::vector<std::uint8_t> pixels(6);
    const View input{
        plane.data(), 2, 1, Format::named("rgbp"), 0, Memory::host, {{{plane.data()}, {plane.data()}}}};
    Pipeline().run(input, View{pixels.data(), 2, 1, Format::named("rgb24")});
    EXPECT_THAT(pixels, ElementsAre(1, 1, 1, 2, 2, 2));
}

TEST(Planes, AreRefusedBeforeWritingIfImpossible) {
    std::vector<std::uint8_t> memory(1000, 1);
    const auto frame = [&](const char* name, int first, std::ptrdiff_t pitch = 0, int second = 0,
                           std::ptrdiff_t second_pitch = 0) {
        View view{&memory[first], 5, 4, Format::named(name), pitch};
        view.planes[0] = {second == 0 ? nullptr : &memory[second], second_pitch};
        return view;
    };
    const auto running = [](const ConstView& input, const View& output, const char* text = "invert()") {
        return [=] { Pipeline(text).run(input, output); };
    };
    const View input = frame("nv12", 0);
    const View output = frame("nv12", 500);
    EXPECT_THAT(running(frame("nv12", 0, 0, 100, 5), output),
                fails_with<UsageError>("the input cannot have a pitch of 5: a row takes 6 bytes"));
    EXPECT_THAT(running(input, frame("nv12", 500, 0, 600, PTRDIFF_MIN)),
                fails_with<UsageError>("cannot have a pitch"));
    EXPECT_THAT(running(input, frame("v210", 400, 16)), fails_with<UsageError>("a row takes 128 bytes"));
    EXPECT_THAT(running(input, frame("yuyv422", 500, 10)), fails_with<UsageError>("a row takes 12 bytes"));
    EXPECT_THAT(running(frame("nv12", 100, -5), output),
                fails_with<UsageError>("must say where its planes are"));
    EXPECT_THAT(running(input, frame("nv12", 500, 0, 519)),
                fails_with<UsageError>("planes overlap each other"));

    const auto overlaps = fails_with<UsageError>("overlaps the input");
    EXPECT_THAT(running(input, frame("nv12", 31)), overlaps);
    EXPECT_THAT(running(input, frame("nv12", 500, 0, 20)), overlaps);
    EXPECT_THAT(running(input, frame("nv12", 0, 0, 500)), overlaps);
    EXPECT_THAT(running(input, frame("yuv420p", 0)), overlaps);
    EXPECT_THAT(running(frame("rgb24", 0), frame("rgbp", 0)), overlaps);
    EXPECT_THAT(running(input, View{input.data, 4, 5, input.format}, "rotate(90)"), overlaps);
    const Format five_planes = {.channels = 5, .planar = true};
    EXPECT_THAT(running(View{&memory[99], 5, 4, {SampleType::u8, 5}}, View{memory.data(), 5, 4, five_planes}),
                overlaps);

    EXPECT_THAT(running(input, output, "rotate(90)"),
                fails_with<UsageError>("gives 4x5 pixels, but the output has 5x4"));
    EXPECT_THAT(memory, testing::Each(1));
}

TEST(Planes, OfAnEmptyImageNeedNoMemory) {
    for (const char* name : {"nv12", "yuv420p10", "v210", "rgbp"}) {
        const View narrow{nullptr, 0, 3, Format::named(name)};
        const View flat{nullptr, 3, 0, narrow.format};
        EXPECT_NO_THROW(Pipeline("box(3) | flip(vertical)").run(narrow, narrow)) << name;
        EXPECT_NO_THROW(Pipeline("rotate(90)").run(narrow, flat)) << name;
        EXPECT_NO_THROW(Pipeline("rotate(270)").run(flat, narrow)) << name;
    }
}

TEST(Planes, AreChangedInPlaceAsIntoAnotherImage) {
    Random random(1);
    for (const char* text :
         {"", "invert()", "box(3)", "flip(vertical)", "rotate(90)", "resize(9, 30) | resize(21, 21)"}) {
        for (const auto& [from, to] : {std::pair{"nv12", "nv21"},
                                       {"yuv420p10", "yuv420p10"},
                                       {"v210", "v210"},
                                       {"gbrp", "yuv444p"},
                                       {"rgba", "x2rgb10"},
                                       {"bgr24", "rgb24"}}) {
            const BufferLayout buffer_layout = random_buffer_layout(random);
            TestImage input(21, 21, Format::named(from), buffer_layout);
            input.fill_random(random);
            TestImage both(21, 21, Format::named(to), buffer_layout);
            both.bytes = input.bytes;
            Pipeline(text).run(input.view_at(both.bytes.data(), Memory::host), both.view());
            EXPECT_TRUE(both.has_bytes_of(run_on_cpu(text, input, both.format()))) << text << " on " << from;
        }
    }
}

}  // namespace
