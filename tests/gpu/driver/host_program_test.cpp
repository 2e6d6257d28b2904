// pixweld inside a program that captures CUDA graphs, resets the GPU or wants its memory back.
#include "gpu/driver/host_program.hpp"

#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <thread>

#include "gpu/partitioned_pipeline.hpp"
#include "support/errors.hpp"

namespace {

using namespace pixweld;
using namespace support;

using GpuGraphs = GpuTest;
using GpuRelease = GpuTest;
using GpuReset = GpuTest;
using GpuEmulatedHost = EmulatedGpuTest;

/// A plain launch, and launches that need tables of taps, a buffer between two kernels, and weights in device
/// memory.
std::deque<DeviceCall> calls_of_every_kind() {
    std::deque<DeviceCall> device_calls;
    device_calls.emplace_back("exposure(1.5)");
    device_calls.emplace_back("rotate(90)");
    device_calls.emplace_back("erode(3) | erode(3, border=wrap)", Format::named("gray16"));
    device_calls.emplace_back(oracle::linear(oracle::Numbers(20, 0.5), {0}).text,
                              Format{SampleType::u16, 20});
    if (is_thorough()) {
        device_calls.emplace_back("median(3) | resize(224, 224) | gaussian(3)", rgb, Size{1279, 719});
        device_calls.emplace_back("resize(32, 32, area) | rotate(90)", rgb, Size{1920, 1080});
        device_calls.emplace_back("bilateral(2, 2, 0.1) | gaussian(12, border=wrap)", rgb, Size{640, 480});
    }
    return device_calls;
}

void expect_every_kind_runs() {
    CUstream stream = new_stream();
    for (const DeviceCall& device_call : calls_of_every_kind()) {
        for (int round = 0; round < 3; ++round) device_call.run(stream);
        EXPECT_TRUE(device_call.matches_cpu(stream)) << device_call.pipeline.text();
    }
}

void expect_graphs_keep_their_memory() {
    CUstream stream = new_stream();
    std::deque<DeviceCall> device_calls = calls_of_every_kind();
    const CapturedGraph graph(stream, [&] {
        for (const DeviceCall& device_call : device_calls) device_call.run(stream);
    });
    for (DeviceCall& device_call : device_calls) {
        EXPECT_TRUE(device_call.target.download(stream).has_bytes_of(device_call.blank))
            << "a capture must run nothing";
    }
    for (int replay = 1; replay <= 2; ++replay) {
        // Whatever the graph does not own is freed, and then likely to be overwritten.
        release_gpu_memory();
        const DeviceCall other("rotate(90)", rgb, {11 + replay, 7});
        other.run(stream);
        for (DeviceCall& device_call : device_calls) device_call.refill(replay, stream);
        graph.launch(stream);
        for (const DeviceCall& device_call : device_calls)
            EXPECT_TRUE(device_call.matches_cpu(stream)) << device_call.pipeline.text();
    }
}

TEST_F(GpuGraphs, ReplayCallsOfEveryKind) { expect_graphs_keep_their_memory(); }

TEST_F(GpuGraphs, ReplayAResampleInPlace) {
    CUstream stream = new_stream();
    const DeviceCall device_call("flip(vertical)");
    const CapturedGraph graph(stream, [&] {
        device_call.pipeline.run(device_call.source.view(), device_call.source.view(), {.stream = stream});
    });
    graph.launch(stream);
    EXPECT_TRUE(device_call.source.download(stream).has_bytes_of(
        on_cpu(device_call.pipeline, device_call.input, device_call.blank)));
    graph.launch(stream);
    EXPECT_TRUE(device_call.source.download(stream).has_bytes_of(device_call.input));
}

TEST_F(GpuGraphs, RefuseCallsThatWaitAndStayValid) {
    CUstream stream = new_stream();
    const DeviceCall device_call("exposure(1.5)");
    TestImage host = device_call.blank;
    Timing timing;
    const CapturedGraph graph(stream, [&] {
        const auto refused = fails_with<UsageError>("cannot be captured in a CUDA graph");
        const Pipeline& pipeline = device_call.pipeline;
        const std::array branches = {Branch{pipeline, host.view()}};
        EXPECT_THAT([&] { pipeline.run(device_call.source.view(), host.view(), {.stream = stream}); },
                    refused);
        EXPECT_THAT([&] { pipeline.run(device_call.input.view(), host.view(), {.stream = stream}); },
                    refused);
        EXPECT_THAT([&] { run_branches(device_call.source.view(), branches, {.stream = stream}); }, refused);
        EXPECT_THAT(([&] {
                        pipeline.run(device_call.source.view(), device_call.target.view(),
                                     {.stream = stream, .timing = &timing});
                    }),
                    refused);
        device_call.run(stream);
    });
    graph.launch(stream);
    EXPECT_TRUE(device_call.matches_cpu(stream));
    EXPECT_EQ(host.bytes, device_call.blank.bytes);
}

TEST_F(GpuGraphs, AreNotDisturbedByCallsOfOtherThreads) {
    CUstream captured = new_stream();
    CUstream plain = new_stream();
    const DeviceCall device_call("exposure(1.5)");
    const std::deque<DeviceCall> others = calls_of_every_kind();
    TestImage host = device_call.blank;
    release_gpu_memory();
    const CapturedGraph graph(captured, [&] {
        device_call.run(captured);
        std::jthread([&] {
            for (const DeviceCall& other : others) EXPECT_NO_THROW(other.run(plain));
            EXPECT_NO_THROW(
                device_call.pipeline.run(device_call.input.view(), host.view(), {.device = Device::gpu()}));
        });
    });
    graph.launch(captured);
    EXPECT_TRUE(device_call.matches_cpu(captured));
    EXPECT_TRUE(host.has_bytes_of(on_cpu(device_call.pipeline, device_call.input, device_call.blank)));
    for (const DeviceCall& other : others) EXPECT_TRUE(other.matches_cpu(plain));
}

TEST_F(GpuRelease, IsSafeBesideRunningCalls) {
    std::deque<DeviceCall> device_calls = calls_of_every_kind();
    std::atomic<bool> is_done = false;
    std::jthread caller([&] {
        const cuda::ContextScope scope(gpu_context());
        CUstream stream = new_stream();
        for (int round = 0; round < rounds(8); ++round) {
            for (DeviceCall& device_call : device_calls) {
                device_call.refill(round, stream);
                device_call.run(stream);
                EXPECT_TRUE(device_call.matches_cpu(stream));
            }
        }
        is_done = true;
    });
    while (!is_done) {
        release_gpu_memory();
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
}

TEST_F(GpuReset, LeavesPipelinesWorkingAndOldImagesHarmless) {
    const Pipeline pipeline("rotate(90)");
    const TestImage input = seeded_test_image({11, 7});
    const TestImage blank(7, 11, rgb);
    for (int life = 0; life < 3; ++life) {
        TestImage output = blank;
        pipeline.run(input.view(), output.view(), {.device = Device::gpu()});
        EXPECT_TRUE(output.has_bytes_of(on_cpu(pipeline, input, blank)));
        expect_every_kind_runs();

        // The larger image exceeds what the pool keeps, so dropping it would make the pool free it.
        const std::int64_t rows = is_thorough() ? 20'000 : 1;
        std::optional<Image> old(std::in_place, 10'000, rows, rgb, Memory::device);
        reset_gpu();
        if (life == 0) continue;
        if (life == 1) release_gpu_memory();
        gpu_context();
        const DeviceTestImage hosts_own(input);
        old.reset();
        release_gpu_memory();
        EXPECT_TRUE(hosts_own.download().has_bytes_of(input));
    }
}

TEST_F(GpuReset, LetsTheFirstCallBeCaptured) {
    reset_gpu();
    gpu_context();
    expect_graphs_keep_their_memory();
}

TEST_F(GpuEmulatedHost, ReleaseFreesAllButWhatImagesAndGraphsHold) {
    const auto held = [] { return std::pair(calls("device bytes"), calls("pinned bytes")); };
    release_gpu_memory();
    const auto before = held();
    {
        CUstream stream = new_stream();
        const DeviceCall device_call("rotate(90)");
        const Image image(5, 5, rgb, Memory::pinned);
        const CapturedGraph graph(stream, [&] { device_call.run(stream); });
        const auto with_graph = held();
        expect_every_kind_runs();
        TestImage pixels = seeded_test_image({9, 9});
        device_call.pipeline.run(pixels.view(), pixels.view(), {.device = Device::gpu()});
        EXPECT_GT(held(), with_graph);
        release_gpu_memory();
        EXPECT_EQ(held(), with_graph);
    }
    release_gpu_memory();
    EXPECT_EQ(held(), before);
}

TEST_F(GpuEmulatedHost, ADriverWithoutMemoryPoolsRunsChainsWithBuffers) {
    const auto reopen = [] {
        reset_gpu();
        gpu_context();
    };
    setenv("PIXWELD_EMULATOR_POOLS", "0", 1);
    reopen();
    const long from_pools = calls("cuMemAllocFromPoolAsync");
    {
        // Neither stream's work runs before it is waited for, so the two must not share a buffer.
        const std::array streams = {new_stream(), new_stream()};
        std::deque<DeviceCall> device_calls;
        for (int n = 0; n < 6; ++n)
            device_calls.emplace_back("erode(3) | erode(3, border=wrap)", Format::named("gray16"),
                                      Size{11, 7 + n});
        const long allocations = calls("cuMemAlloc_v2");
        for (std::size_t n = 0; n < device_calls.size(); ++n) device_calls[n].run(streams[n % 2]);
        EXPECT_EQ(calls("cuMemAlloc_v2") - allocations, 2);
        for (std::size_t n = 0; n < device_calls.size(); ++n)
            EXPECT_TRUE(device_calls[n].matches_cpu(streams[n % 2]));
    }
    expect_graphs_keep_their_memory();
    EXPECT_EQ(calls("cuMemAllocFromPoolAsync"), from_pools);
    unsetenv("PIXWELD_EMULATOR_POOLS");
    reopen();
}

}  // namespace
