// A fixture that compares the CPU backend's output, byte for byte, with the reference in cpu/literal.hpp.
#pragma once

#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <functional>

#include "cpu/backend.hpp"
#include "cpu/literal.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"
#include "support/scenario.hpp"

namespace support {

inline const pixweld::Format gray = pixweld::Format::named("grayf32");

inline const pixweld::cpu::Routines& best_routines() { return *pixweld::cpu::available_routines().front(); }

/// One test case: a pipeline, a random input, and the output that the reference computes from them. With
/// `random_bits`, the input has any bit patterns, including NaNs and infinities.
struct Trial {
    Trial(const std::string& text, const pixweld::Format& from, const pixweld::Format& to, std::int64_t width,
          std::int64_t height, Random& random, bool random_bits = false)
        : name(fmt::format("{:.400} on {}x{} of {}", text, width, height, to_string(from))),
          pipeline(text),
          chain(pixweld::PipelineAccess::plan(pipeline, from, to).chain),
          input(width, height, from, random_buffer_layout(random)),
          blank(pipeline.output_size(input.size()).width, pipeline.output_size(input.size()).height, to,
                random_buffer_layout(random)),
          expected(blank) {
        random_bits ? input.fill_random_bits(random) : input.fill_random(random);
        run_literally(chain, input, expected);
    }

    /// Sets sample n of the input, in the order of `TestImage::samples`, to `sample(n)`, and recomputes the
    /// expected output.
    void refill(const std::function<double(std::size_t)>& sample) {
        std::vector<double> samples = input.samples();
        for (std::size_t n = 0; n < samples.size(); ++n) samples[n] = sample(n);
        input.set_samples(samples);
        run_literally(chain, input, expected);
    }

    /// Whether `fill`, given a task with a blank output, writes the expected bytes.
    testing::AssertionResult is_matched_by(const std::function<void(const pixweld::Task&)>& fill) const {
        TestImage actual = blank;
        fill(checked_task(input.view(), actual.view(), actual.size()));
        return actual.has_bytes_of(expected) << ": " << name;
    }

    void run(const pixweld::Task& task, int threads,
             const pixweld::cpu::Routines& routines = best_routines()) const {
        pixweld::cpu::CpuBackend(routines).prepare(chain)->run({&task, 1}, {.threads = threads});
    }

    void expect_from_every_instruction_set() const {
        for (const pixweld::cpu::Routines* routines : pixweld::cpu::available_routines()) {
            EXPECT_TRUE(is_matched_by([&](const pixweld::Task& task) { run(task, 1, *routines); }))
                << routines->instruction_set;
        }
    }

    void expect_in_place(int threads) const {
        TestImage both = input;
        run(checked_task(both.view(), both.view(), both.size()), threads);
        EXPECT_TRUE(both.has_bytes_of(expected)) << name << ", in place on " << threads << " threads";
    }

    std::string name;
    pixweld::Pipeline pipeline;
    const pixweld::OpChain& chain;
    TestImage input;
    TestImage blank;  ///< An output that nothing has written to.
    TestImage expected;
};

inline int from_one_to(int most, Random& random) { return static_cast<int>(1 + random() % most); }

/// A trial of random filters. `widest` limits a row's samples, but two pixels are always allowed.
inline Trial random_trial(Random& random, int widest, int highest) {
    const Scenario scenario = random_filter_scenario(random);
    const int width = from_one_to(std::max(widest / scenario.input.channels, 2), random);
    const int height = from_one_to(highest, random);
    return {oracle::text_of(scenario.steps),
            scenario.input,
            scenario.output,
            width,
            height,
            random,
            random() % 4 == 0};
}

/// The number of memory pages that the process faults in during `work`.
inline long new_pages_of(const std::function<void()>& work) {
    const auto faults = [] {
        rusage usage{};
        getrusage(RUSAGE_SELF, &usage);
        return usage.ru_minflt;
    };
    malloc_trim(0);  // Otherwise memory that was freed earlier could be reused without a fault.
    const long before = faults();
    work();
    return faults() - before;
}

}  // namespace support
