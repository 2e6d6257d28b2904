// Tests that the sliding-window engine writes the same bytes for any tiles, bands and number of threads.
#include "cpu/stencil/sliding_window.hpp"

#include "cpu/trial.hpp"

namespace {

using namespace pixweld;
using namespace support;

/// A pipeline of random filters with random borders, so that each kind of border precedes and follows every
/// other.
std::string random_filter_pipeline(int steps, int largest, Random& random) {
    std::vector<std::string> all(steps);
    for (std::string& step : all) {
        const auto side = [&] { return 2 * from_one_to(largest / 2 + 1, random) - 1; };
        const std::array choices = {fmt::format("box([{}, {}]", side(), side()),
                                    fmt::format("box([1, {}]", side()), std::string("sharpen(0.1"),
                                    std::string("median(3, cross")};
        step = fmt::format("{}, border={}, fill=0.25)", choices[random() % choices.size()],
                           border_names[random() % border_names.size()]);
    }
    return fmt::format("{}", fmt::join(all, " | "));
}

TEST(CpuSlidingWindow, AnyTilesGiveTheBytesOfTheWholeImage) {
    for (int seed = 0; seed < rounds(100); ++seed) {
        Random random(seed);
        const Format format = seed % 4 == 0 ? Format{SampleType::u8, 2, Alpha::straight} : gray;
        const int width = from_one_to(seed % 2 == 0 ? 150 : 12, random);
        const int height = from_one_to(seed % 2 == 0 ? 6 : 70, random);
        const Trial trial(random_filter_pipeline(from_one_to(4, random), 7, random) + " | sharpen()", format,
                          format, width, height, random);
        const cpu::StencilChain stencils(trial.chain, best_routines());
        ASSERT_TRUE(trial.is_matched_by([&](const Task& task) {
            for (int top = 0, bottom = 0; top < height; top = bottom) {
                bottom = top + from_one_to(height - top, random);
                for (int left = 0, right = 0; left < width; left = right) {
                    right = left + from_one_to(width - left, random);
                    cpu::run_sliding_window(stencils, task, {}, {{left, right}, {top, bottom}});
                }
            }
        })) << seed;
    }
}

TEST(CpuSlidingWindow, AnOutputMayHoldSomeRowsOfTheResult) {
    for (int seed = 0; seed < rounds(30); ++seed) {
        Random random(seed);
        const Trial trial = seed < 2 ? Trial(seed == 0 ? "" : "gamma(2)", gray, gray, 5, 9, random)
                                     : random_trial(random, 6, 30);
        ASSERT_TRUE(trial.is_matched_by([&](const Task& task) {
            for (std::int64_t top = 0, rows = 0; top < task.input.height; top += rows) {
                rows = from_one_to(static_cast<int>(task.input.height - top), random);
                trial.run({task.input, rows_of(task.output, top, rows), top}, 2);
            }
        })) << seed;
    }
}

TEST(CpuSlidingWindow, LongChainsGiveTheSameBytesWholeOrCut) {
    Random random(6);
    const cpu::Routines& routines = best_routines();
    const Trial tall("median(3) | " + random_filter_pipeline(30, 5, random), Format::named("gray16"), gray, 2,
                     200, random);
    ASSERT_GT(cpu::short_chains(tall.chain, routines).size(), 1);
    const cpu::StencilChain uncut(tall.chain, routines);
    EXPECT_TRUE(tall.is_matched_by([&](const Task& task) {
        cpu::run_sliding_window(uncut, task, {}, {{0, 2}, {0, 200}});
    }));
    EXPECT_TRUE(tall.is_matched_by([&](const Task& task) {
        for (int top = 0; top < 200; top += 50) tall.run({task.input, rows_of(task.output, top, 50), top}, 3);
    }));

    std::string wraps = "unsharp(20, 0.5, border=wrap)";
    for (int step = 1; step < 1000; ++step)
        wraps += step % 2 == 0 ? " | box(3, border=wrap)" : " | sharpen(0.1, border=wrap)";
    const Trial small(wraps, gray, gray, 3, 5, random);
    EXPECT_TRUE(small.is_matched_by([&](const Task& task) { small.run(task, 2); }));
    const cpu::StencilChain whole(small.chain, routines);
    EXPECT_TRUE(small.is_matched_by([&](const Task& task) {
        cpu::run_sliding_window(whole, task, {}, {{0, 3}, {0, 5}});
    }));
    small.expect_in_place(2);
}

TEST(CpuSlidingWindow, AChainMayBeSplitAtAnyOperation) {
    Random random(8);
    const Format format{SampleType::f32, 4, Alpha::straight};
    const Trial trial("unsharp(1, border=wrap) | box(3, border=constant, fill=0.5) | median(3)", format,
                      format, 9, 7, random);
    const std::vector<Operation>& all = trial.chain.operations;
    ASSERT_EQ(trial.chain.widening, 1);
    for (auto cut = all.begin() + 1; cut != all.end(); ++cut) {
        const int channels = cut[-1].channels;
        const auto run = [](const OpChain& chain, const ConstView& input, const View& output) {
            cpu::backend().prepare(chain)->run(std::array{checked_task(input, output, size_of(output))}, {});
        };
        EXPECT_TRUE(trial.is_matched_by([&](const Task& task) {
            TestImage between(9, 7, {format.type, channels});
            run(make_chain(format.type, 4, {all.begin(), cut}, format.type), task.input, between.view());
            run(make_chain(format.type, channels, {cut, all.end()}, format.type), between.view(),
                task.output);
        })) << cut - all.begin();
    }
}

TEST(CpuSlidingWindow, ThreadsAndWorkingInPlaceChangeNothing) {
    Random random(7);
    const Format format = Format::named("rgb24");
    for (const std::string_view border : border_names) {
        const Pipeline pipeline(
            fmt::format("median(5) | gaussian(1, border={0}) | dilate(3, border={0})", border));
        TestImage input(300, 101, format, random_buffer_layout(random));
        input.fill_random(random);
        const cpu::StencilChain stencils(PipelineAccess::plan(pipeline, format, format).chain,
                                         best_routines());
        ASSERT_GT(cpu::Tiling(stencils, 300, 101, 7, /*whole_rows=*/true).size(), 3);
        TestImage alone = input;
        pipeline.run(input.view(), alone.view(), {.device = Device::cpu(), .threads = 1});
        for (const int threads : {1, 2, 7}) {
            TestImage apart = input;
            TestImage both = input;
            pipeline.run(std::array<ConstView, 2>{input.view(), both.view()},
                         std::array{apart.view(), both.view()},
                         {.device = Device::cpu(), .threads = 2 * threads - 1});
            EXPECT_TRUE(apart.has_bytes_of(alone)) << border << " " << threads;
            EXPECT_TRUE(both.has_bytes_of(alone)) << border << " " << threads << " in place";
        }
    }
}

TEST(CpuSlidingWindow, MemoryDoesNotGrowWithTheHeight) {
    const Pipeline pipeline("sharpen(border=wrap) | box(3) | laplacian(border=wrap)");
    const auto pages_for = [&](int height) {
        TestImage image(256, height, gray);
        return new_pages_of(
            [&] { pipeline.run(image.view(), image.view(), {.device = Device::cpu(), .threads = 2}); });
    };
    pages_for(100);
    // A copy of the image, or an intermediate image, would take 2,000 pages.
    EXPECT_LT(pages_for(8000), 500);
}

}  // namespace
