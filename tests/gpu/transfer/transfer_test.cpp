// Host images in transfer chunks and memory batches. The tuning is scaled down, so that a small image is cut
// as a large one would be.
#include <fmt/format.h>

#include <cstring>
#include <deque>

#include "gpu/fixture.hpp"
#include "gpu/plan/partition.hpp"
#include "gpu/transfer/executable.hpp"
#include "runtime/pipeline_access.hpp"
#include "support/errors.hpp"

namespace {

using namespace pixweld;
using namespace support;

using GpuTransfers = GpuTest;
using GpuEmulatedTransfers = EmulatedGpuTest;

constexpr cuda::TransferTuning small_chunks = {
    .chunk_overhead = 1, .smallest_chunk = 300, .staging_piece = 60, .shortest_direct_row = 8};
constexpr std::array all_memories = {Memory::host, Memory::pinned, Memory::device};

/// A test image's bytes in memory of any kind.
class PlacedImage {
public:
    PlacedImage(TestImage test_image, Memory memory) : test_image_(std::move(test_image)) {
        if (memory == Memory::device) {
            view = device_.emplace(test_image_).view();
            return;
        }
        view = test_image_.view_at(
            host_.emplace(std::ssize(test_image_.bytes), 1, Format{}, memory).view().data, memory);
        std::memcpy(host_->view().data, test_image_.bytes.data(), test_image_.bytes.size());
    }

    TestImage content() const {
        if (device_) return device_->download();
        TestImage result = test_image_;
        std::memcpy(result.bytes.data(), host_->view().data, result.bytes.size());
        return result;
    }

    View view;

private:
    TestImage test_image_;
    std::optional<Image> host_;
    std::optional<DeviceTestImage> device_;
};

struct TransferCase {
    const char* text;
    const char* input;
    const char* output = input;
};

/// A pipeline prepared for the GPU with a given TransferTuning.
struct TunedPipeline {
    TunedPipeline(const TransferCase& example, const cuda::TransferTuning& tuning)
        : pipeline(example.text),
          plan(PipelineAccess::plan(pipeline, Format::named(example.input), Format::named(example.output))),
          executable(cuda::open_gpu(0), plan.chain, partition(plan.chain, cuda::open_gpu(0).limits()),
                     tuning) {}

    TestImage blank_for(const TestImage& input, BufferLayout buffer_layout = {}) const {
        const Size size = pipeline.output_size(input.size());
        return {size.width, size.height, plan.output, buffer_layout};
    }

    /// Runs with both images in `memory`, and returns whether the output has the CPU's bytes.
    testing::AssertionResult matches_cpu(const TestImage& input, Memory memory,
                                         const RunOptions& options = {}) const {
        const TestImage blank = blank_for(input, {0, 3});
        const PlacedImage source(input, memory);
        const PlacedImage target(blank, memory);
        executable.run(std::array{Task{source.view, target.view}}, options);
        return target.content().has_bytes_of(on_cpu(pipeline, input, blank));
    }

    Pipeline pipeline;
    const Plan& plan;
    cuda::GpuExecutable executable;
};

TestImage random_test_image(Random& random, Size size, const Format& format,
                            BufferLayout buffer_layout = {}) {
    TestImage test_image(size.width, size.height, format, buffer_layout);
    test_image.fill_random(random);
    return test_image;
}

cuda::TransferTuning random_tuning(Random& random) {
    cuda::TransferTuning tuning = small_chunks;
    if (random() % 2 == 0) tuning.host_copy_limit = 1500;
    if (random() % 2 == 0) tuning.buffer_limit = 3000;
    if (random() % 2 == 0) tuning.staging_limit = 900;
    return tuning;
}

/// Runs a batch with a random mixture of kinds of memory, some of it in place.
void expect_batch_matches_cpu(const TransferCase& example, Random& random) {
    const TunedPipeline tuned(example, random_tuning(random));
    std::deque<PlacedImage> images;
    std::vector<Task> tasks;
    std::vector<std::pair<const PlacedImage*, TestImage>> expected;
    for (std::size_t count = random() % 3 == 0 ? 3 : 1; tasks.size() < count;) {
        const Size size{static_cast<std::int64_t>(9 + random() % 6),
                        static_cast<std::int64_t>(40 + random() % 60)};
        const TestImage input =
            random_test_image(random, size, tuned.plan.input, random_buffer_layout(random));
        const PlacedImage& source = images.emplace_back(input, all_memories[random() % 3]);
        const bool in_place = tuned.plan.input == tuned.plan.output &&
                              tuned.pipeline.output_size(size) == size && random() % 2 == 0;
        const TestImage blank = in_place ? input : tuned.blank_for(input, random_buffer_layout(random));
        const PlacedImage& target =
            in_place ? source : images.emplace_back(blank, all_memories[random() % 3]);
        tasks.push_back({source.view, target.view});
        expected.emplace_back(&target, on_cpu(tuned.pipeline, input, blank));
    }
    Timing timing;
    tuned.executable.run(tasks, {.threads = static_cast<int>(1 + random() % 4),
                                 .timing = random() % 5 == 0 ? &timing : nullptr});
    for (const auto& [target, bytes] : expected) EXPECT_TRUE(target->content().has_bytes_of(bytes));
}

void expect_cases_match_cpu(const std::vector<TransferCase>& cases) {
    for_each_seed(cases.size(), [&](std::size_t n, Random& random) {
        for (int round = 0; round < rounds(12); ++round) {
            SCOPED_TRACE(fmt::format("{} on {}, round {}", cases[n].text, cases[n].input, round));
            expect_batch_matches_cpu(cases[n], random);
        }
    });
}

TEST_F(GpuTransfers, FiltersGiveTheCpusBytesHoweverTheyAreCut) {
    expect_cases_match_cpu(
        {{"exposure(1.5)", "rgb24"}, {"erode(3)", "gray16"}, {"erode(3) | erode(3, border=wrap)", "gray16"}});
}

TEST_F(GpuTransfers, PlanesAndResamplesGiveTheCpusBytesHoweverTheyAreCut) {
    expect_cases_match_cpu({{"invert()", "nv12"},
                            {"flip(vertical)", "rgb24"},
                            {"rotate(90)", "rgb24"},
                            {"crop(1, 7, 8, 31) | resize(5, 77, linear)", "rgbp", "yuv420p"}});
}

TEST_F(GpuTransfers, BranchesGiveTheCpusBytesHoweverTheyAreCut) {
    const std::array<TransferCase, 3> cases = {
        {{"exposure(1.5)", "rgb24"}, {"flip(vertical)", "rgb24"}, {"crop(2, 21, 5, 17)", "rgb24"}}};
    for_each_seed(rounds(12), [&](std::size_t /*seed*/, Random& random) {
        const cuda::TransferTuning tuning = random_tuning(random);
        const TestImage input =
            random_test_image(random, {11, 67}, Format::named("rgb24"), random_buffer_layout(random));
        const PlacedImage source(input, all_memories[random() % 3]);
        std::deque<TunedPipeline> branches;
        std::deque<PlacedImage> targets;
        std::vector<const cuda::GpuExecutable*> executables;
        std::vector<Task> tasks;
        for (const TransferCase& example : cases) {
            const TunedPipeline& branch = branches.emplace_back(example, tuning);
            executables.push_back(&branch.executable);
            tasks.push_back({source.view,
                             targets.emplace_back(branch.blank_for(input), all_memories[random() % 3]).view});
        }
        cuda::GpuExecutable::run_branches(executables, tasks, {});
        for (std::size_t n = 0; n < cases.size(); ++n) {
            const TestImage expected = on_cpu(branches[n].pipeline, input, branches[n].blank_for(input));
            EXPECT_TRUE(targets[n].content().has_bytes_of(expected)) << cases[n].text;
        }
    });
}

TEST_F(GpuTransfers, ChunksFollowWhatTheCallerHasQueued) {
    Random random(1);
    const TunedPipeline tuned({"exposure(1.5)", "rgb24"}, small_chunks);
    const TestImage input = random_test_image(random, {12, 60}, tuned.plan.input);
    const TestImage blank = tuned.blank_for(input);
    const PlacedImage original(input, Memory::device);
    const std::array<std::pair<Memory, CUstream>, 3> arrivals = {
        {{Memory::device, nullptr}, {Memory::device, new_stream()}, {Memory::pinned, new_stream()}}};
    for (const auto& [memory, stream] : arrivals) {
        const PlacedImage source(blank, memory);
        const PlacedImage target(blank, Memory::host);
        if (memory == Memory::device) {
            Pipeline().run(original.view, source.view, {.stream = stream});
        } else {
            cuda::driver().download(source.view.data, cuda::device_pointer(original.view.data),
                                    input.bytes.size(), stream);
        }
        tuned.executable.run(std::array{Task{source.view, target.view}}, {.stream = stream});
        EXPECT_TRUE(target.content().has_bytes_of(on_cpu(tuned.pipeline, input, blank)));
    }
}

TEST_F(GpuEmulatedTransfers, EachRowIsCopiedOnceAndPinnedRowsAreNotStaged) {
    Random random(2);
    const TestImage input = random_test_image(random, {12, 90}, Format::named("gray16"), {0, 5});
    constexpr long bytes = 12L * 90 * 2;
    for (const Memory memory : {Memory::host, Memory::pinned}) {
        for (const bool wraps : {false, true}) {
            const TunedPipeline tuned({wraps ? "erode(3, border=wrap)" : "erode(3)", "gray16"}, small_chunks);
            const long uploaded = calls("bytes uploaded");
            const long downloaded = calls("bytes downloaded");
            const long launches = calls("cuLaunchKernelEx");
            const long pitched = calls("cuMemcpy2DAsync_v2");
            EXPECT_TRUE(tuned.matches_cpu(input, memory));
            EXPECT_EQ(calls("bytes uploaded") - uploaded, bytes);
            EXPECT_EQ(calls("bytes downloaded") - downloaded, bytes);
            EXPECT_EQ(calls("cuLaunchKernelEx") - launches > 1, !wraps);
            EXPECT_EQ(calls("cuMemcpy2DAsync_v2") > pitched, memory == Memory::pinned);
        }
    }
}

TEST_F(GpuEmulatedTransfers, BranchesShareOneUpload) {
    Random random(3);
    const TestImage input = random_test_image(random, {12, 9}, Format::named("rgb24"));
    const std::array pipelines = {Pipeline("exposure(1.5)"), Pipeline("exposure(0.5)")};
    std::array outputs = {input, input};
    const long uploaded = calls("bytes uploaded");
    run_branches(input.view(), {{{pipelines[0], outputs[0].view()}, {pipelines[1], outputs[1].view()}}},
                 {.device = Device::gpu()});
    EXPECT_EQ(calls("bytes uploaded") - uploaded, std::ssize(input.bytes));
    for (std::size_t n = 0; n < 2; ++n)
        EXPECT_TRUE(outputs[n].has_bytes_of(on_cpu(pipelines[n], input, input)));
}

TEST_F(GpuEmulatedTransfers, APitchTooLargeForACopyIsPacked) {
    Random random(4);
    const TunedPipeline tuned({"exposure(1.5)", "rgb24"}, small_chunks);
    const auto padding = static_cast<int>(cuda::open_gpu(0).max_pitch());
    EXPECT_TRUE(tuned.matches_cpu(random_test_image(random, {12, 2}, tuned.plan.input, {0, padding}),
                                  Memory::pinned));
}

TEST_F(GpuEmulatedTransfers, AFailureMidwayIsReportedAndSurvived) {
    Random random(5);
    const TunedPipeline tuned({"exposure(1.5)", "rgb24"}, small_chunks);
    const TestImage input = random_test_image(random, {12, 60}, tuned.plan.input, {0, 5});
    const std::vector<std::pair<const char*, Memory>> failures = {
        {"cuMemcpyHtoDAsync_v2", Memory::host}, {"cuMemcpyDtoHAsync_v2", Memory::host},
        {"cuEventSynchronize", Memory::host},   {"cuEventRecord", Memory::host},
        {"cuLaunchKernelEx", Memory::host},     {"cuLaunchKernelEx", Memory::pinned},
        {"cuStreamWaitEvent", Memory::pinned},  {"cuMemcpy2DAsync_v2", Memory::pinned}};
    for (const auto& failure : failures) {
        for (const int threads : {1, 4}) {
            const auto run = [&] { return tuned.matches_cpu(input, failure.second, {.threads = threads}); };
            make_fail(failure.first, 4);
            EXPECT_THAT(run, fails_with<DeviceError>(std::string(failure.first) + " failed"));
            recover();
            EXPECT_TRUE(run()) << failure.first;
        }
    }
}

}  // namespace
