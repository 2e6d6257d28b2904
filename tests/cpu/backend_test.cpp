// Tests the CPU backend's pointwise engine, its instruction sets and the thread pool.
#include "cpu/backend.hpp"

#include <cfenv>
#include <cstring>
#include <thread>

#include "cpu/trial.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"
#include "support/errors.hpp"
#include "support/scenario.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace {

using namespace pixweld;
using namespace support;

void run_with(const cpu::Routines& routines, const Pipeline& pipeline, const TestImage& input,
              TestImage& output) {
    const Task task = checked_task(input.view(), output.view(), output.size());
    const Plan& plan = PipelineAccess::plan(pipeline, input.format(), output.format());
    cpu::CpuBackend(routines).prepare(plan.chain)->run({&task, 1}, {});
}

class InstructionSet : public testing::TestWithParam<std::string> {};

TEST_P(InstructionSet, WritesTheBaselinesBytes) {
    const std::vector<const cpu::Routines*> all = cpu::available_routines();
    const auto found = std::ranges::find(all, GetParam(), &cpu::Routines::instruction_set);
    if (found == all.end()) GTEST_SKIP() << "this CPU has no " << GetParam();

    for (int seed = 0; seed < rounds(300); ++seed) {
        Random random(seed);
        const Scenario scenario = random_scenario(random);
        const auto width = static_cast<std::int64_t>(1 + random() % 200);
        TestImage input(width, 2, scenario.input, random_buffer_layout(random));
        seed % 2 == 0 ? input.fill_random(random) : input.fill_random_bits(random);
        TestImage expected(width, 2, scenario.output, random_buffer_layout(random));
        TestImage actual = expected;
        const Pipeline pipeline(oracle::text_of(scenario.steps));
        run_with(*all.back(), pipeline, input, expected);
        run_with(**found, pipeline, input, actual);
        ASSERT_TRUE(actual.has_bytes_of(expected)) << "seed " << seed << ": " << scenario.describe();
    }
}

INSTANTIATE_TEST_SUITE_P(Cpu, InstructionSet, testing::Values("sse4", "avx2", "avx512"),
                         [](const auto& named) { return named.param; });

TEST(Cpu, IsRightOnBothSidesOfEveryChunkSize) {
    Random random(1);
    const std::vector steps = {oracle::linear({1.5}, {-0.1})};
    const Pipeline pipeline(oracle::text_of(steps));
    for (const char* name : {"gray", "rgba64"}) {
        for (const std::int64_t size : {2, 64, 128, 256, 512, 1024, 2048}) {
            for (std::int64_t width = size - 1; width <= size + 1; ++width) {
                TestImage input(width, 1, Format::named(name));
                TestImage output = input;
                input.fill_random(random);
                pipeline.run(input.view(), output.view());
                EXPECT_TRUE(matches_oracle(steps, input, output)) << name << " " << width;
            }
        }
    }
}

TEST(Cpu, ConvertsIntegersInOnePassToTheDefinedBytes) {
    Random random(3);
    using enum SampleType;
    for (const SampleType from : {u8, u16}) {
        for (const SampleType to : {u8, u16, f32}) {
            for (const char* text : {"", "exposure(1.5)", "exposure(1e30)"}) {
                const Trial trial(text, {from, 1}, {to, 1}, 133, 2, random, /*random_bits=*/true);
                trial.expect_from_every_instruction_set();
                if (from == to) trial.expect_in_place(1);
            }
        }
    }
}

TEST(Cpu, TranslatesEveryByteThroughItsChannelsTable) {
    Random random(4);
    for (const auto& [text, name] :
         {std::pair{"gamma(2.2)", "gray"}, {"gamma(0.5) | linear([1, -1, 2], [0, 1, 0])", "bgra"}}) {
        const Format format = Format::named(name);
        Trial trial(text, format, format, 257, 1, random);
        ASSERT_TRUE(trial.chain.has_table());
        trial.refill([&](std::size_t n) {
            return static_cast<double>((n / format.channels + n % format.channels) % 256);
        });
        trial.expect_from_every_instruction_set();
    }
}

TEST(Cpu, WritesTheSameBytesWithAnyNumberOfThreads) {
    Random random(2);
    TestImage input(331, 100, Format::named("rgb48"), {2, 6});
    input.fill_random_bits(random);
    const Pipeline pipeline("transfer(pq, srgb) | gray()");
    TestImage alone(331, 100, Format::named("gray16"), {0, 2});
    TestImage shared = alone;
    pipeline.run(input.view(), alone.view(), {.threads = 1});
    pipeline.run(input.view(), shared.view(), {.threads = 7});
    EXPECT_TRUE(shared.has_bytes_of(alone));
}

TEST(Cpu, IgnoresTheCallersFloatingPointModes) {
    const TestImage input = TestImage::of({SampleType::f32, 2}, {0x1p-130, 1 + 0x1p-23});
    TestImage output = input;
    const Pipeline pipeline("exposure(0.75)");
    std::fenv_t saved{};
    std::fegetenv(&saved);
    std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);  // Flush subnormals to zero.
#endif
    pipeline.run(input.view(), output.view());
    const int rounding = std::fegetround();
    std::fesetenv(&saved);
    EXPECT_EQ(rounding, FE_UPWARD);
    EXPECT_THAT(output.samples(), testing::ElementsAre(0x3p-132, 0.75 + 0x1p-23));
}

TEST(ThreadPool, WorkersJoinInWhetherTheyAreAwakeOrAsleep) {
    for (const int pause : {0, 0, 5, 0, 5}) {
        std::this_thread::sleep_for(std::chrono::milliseconds(pause));
        // No call returns before all three have begun, so each needs a thread of its own.
        std::atomic<int> begun = 0;
        std::atomic<int> ended = 0;
        platform::parallel_for(3, 3, [&](std::size_t index) {
            for (++begun; begun < 3;) std::this_thread::yield();
            std::this_thread::sleep_for(std::chrono::milliseconds(pause * index));
            ++ended;
        });
        EXPECT_EQ(ended, 3);
    }
}

TEST(ThreadPool, RunsEachIndexOnceAndPropagatesAnException) {
    std::vector<std::atomic<int>> visits(1000);
    platform::parallel_for(10, 4, [&](std::size_t outer) {
        platform::parallel_for(100, 3, [&](std::size_t inner) { ++visits[outer * 100 + inner]; });
    });
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), 1000);
    const auto failing = [](std::size_t index) {
        if (index == 50) throw Error("fifty");
    };
    EXPECT_THAT([&] { platform::parallel_for(100, 4, failing); }, fails_with<Error>("fifty"));
}

}  // namespace
