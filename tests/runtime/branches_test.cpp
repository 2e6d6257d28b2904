// Several outputs from one input, on the CPU.
#include <algorithm>
#include <deque>

#include "support/errors.hpp"
#include "support/test_image.hpp"

namespace {

using namespace pixweld;
using namespace support;

struct BranchSpec {
    const char* text;
    const char* format;
};

/// Checks that `run_branches` writes the same bytes as a separate call for each branch.
void expect_bytes_of_separate_calls(Size size, const char* format, const std::vector<BranchSpec>& specs,
                                    int threads) {
    Random random(1);
    TestImage input(size.width, size.height, Format::named(format), {1, 3});
    std::ranges::generate(input.bytes, [&] { return static_cast<std::byte>(random() % 61); });
    std::deque<TestImage> outputs;
    std::vector<Branch> branches;
    for (const BranchSpec& spec : specs) {
        const Pipeline pipeline(spec.text);
        const Size result = pipeline.output_size(size);
        branches.push_back(
            {pipeline, outputs.emplace_back(result.width, result.height, Format::named(spec.format)).view()});
    }
    std::deque<TestImage> expected = outputs;
    Timing timing;
    run_branches(input.view(), branches, {.device = Device::cpu(), .threads = threads, .timing = &timing});
    EXPECT_GT(timing.compute, 0);
    for (std::size_t n = 0; n < specs.size(); ++n) {
        branches[n].pipeline.run(input.view(), expected[n].view(), {.device = Device::cpu()});
        EXPECT_TRUE(outputs[n].has_bytes_of(expected[n])) << specs[n].text;
    }
}

TEST(Branches, GiveTheBytesOfSeparateCalls) {
    expect_bytes_of_separate_calls({37, 23}, "yuv420p",
                                   {{"sharpen()", "nv12"}, {"resize(8, 5, area)", "rgbpf32"}}, 2);
}

TEST(Branches, GiveThoseBytesInSharedBandsToo) {
    // The input is large enough for three bands, and is cropped to keep the test quick. The last branch needs
    // all rows of the input at once.
    const std::vector<BranchSpec> specs = {{"crop(0, 0, 33, 1001) | sharpen()", "nv12"},
                                           {"crop(9, 0, 40, 1001) | resize(8, 170, area)", "rgbpf32"},
                                           {"crop(5, 301, 9, 333) | flip(vertical)", "yuv420p"},
                                           {"crop(0, 0, 9, 1001) | rotate(90)", "rgb24"}};
    expect_bytes_of_separate_calls({530, 1001}, "p010", specs, 5);
}

TEST(Branches, AreAllCheckedBeforeAnyIsWritten) {
    TestImage input = TestImage::of(Format::named("gray"), {1, 2, 3, 4}, 2);
    const TestImage blank(2, 2, input.format());
    TestImage first = blank;
    TestImage second = blank;
    const auto with = [&](const char* text, const View& output) {
        return [&, text, output] {
            run_branches(input.view(), {{{Pipeline(), first.view()}, {Pipeline(text), output}}});
        };
    };
    EXPECT_THAT(with("resize(3, 3)", second.view()),
                fails_with<UsageError>("branch 1: the pipeline gives 3x3"));
    EXPECT_THAT(with("channels([2])", second.view()), fails_with<UsageError>("branch 1: "));
    EXPECT_THAT(with("", input.view()), fails_with<UsageError>("branch 1: the output overlaps the input"));
    EXPECT_THAT(with("", first.view()), fails_with<UsageError>("overlaps that of branch 0"));
    EXPECT_TRUE(first.has_bytes_of(blank));

    run_branches(input.view(), {});
    with("invert()", second.view())();
    EXPECT_THAT(first.samples(), testing::ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(second.samples(), testing::ElementsAre(254, 253, 252, 251));
}

}  // namespace
