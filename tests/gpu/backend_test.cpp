// The GPU backend's handling of memory, streams, caches and failures.
#include <cstring>
#include <thread>

#include "gpu/driver/memory_pool.hpp"
#include "gpu/fixture.hpp"
#include "support/errors.hpp"

namespace {

using namespace pixweld;
using namespace support;
using cuda::driver;

using GpuBackend = GpuTest;
using GpuEmulated = EmulatedGpuTest;

TestImage noise(std::int64_t width, std::int64_t height, const Format& format = rgb,
                BufferLayout buffer_layout = {}) {
    Random random(width);
    TestImage test_image(width, height, format, buffer_layout);
    test_image.fill_random_bits(random);
    return test_image;
}

TEST_F(GpuBackend, UploadsAndDownloadsHostImages) {
    const Pipeline pipeline("exposure(1.5)");
    const TestImage input = noise(37, 5, rgb, {1, 3, /*bottom_up=*/true});
    const TestImage blank(37, 5, rgb, {2, 7});
    const TestImage expected = on_cpu(pipeline, input, blank);

    TestImage output = blank;
    Timing timing;
    pipeline.run(input.view(), output.view(), {.device = Device::gpu(), .timing = &timing});
    EXPECT_TRUE(output.has_bytes_of(expected));
    EXPECT_GT(timing.upload, 0);
    EXPECT_GT(timing.compute, 0);
    EXPECT_GT(timing.download, 0);

    const Image pinned(37, 5, rgb, Memory::pinned);
    const Image device(37, 5, rgb, Memory::device);
    output = blank;
    Pipeline().run(input.view(), pinned.view());
    pipeline.run(pinned.view(), device.view());
    Pipeline().run(device.view(), pinned.view());
    Pipeline().run(pinned.view(), output.view());
    EXPECT_TRUE(output.has_bytes_of(expected));
}

TEST_F(GpuBackend, OrdersItsWorkOnTheCallersStream) {
    const TestImage input = noise(rounds(300), 20);
    const DeviceTestImage first(input);
    const DeviceTestImage second(input);
    CUstream stream = new_stream();
    // Each launch reads what the one before wrote, and overwrites what that one read.
    // The offset is -1/255, so each of the ten launches subtracts one code value.
    const Pipeline darker("linear(1, -0.00392156862745098)");
    for (int round = 0; round < 5; ++round) {
        darker.run(first.view(), second.view(), {.stream = stream});
        darker.run(second.view(), first.view(), {.stream = stream});
    }
    TestImage expected = input;
    for (std::byte& sample : expected.bytes)
        sample = std::byte(std::max(std::to_integer<int>(sample) - 10, 0));
    EXPECT_TRUE(first.download(stream).has_bytes_of(expected));
}

TEST_F(GpuBackend, SharesNoStateBetweenThreadsAndStreams) {
    // The second format is interpreted, so its weights travel in a buffer and not in the parameters.
    for (const Format& format : {rgb, Format{SampleType::u16, 20}}) {
        const TestImage input = noise(9, 1, format);
        std::vector<std::jthread> threads;
        for (const double gain : {0.3, 1.7}) {
            threads.emplace_back([&, gain] {
                const cuda::ContextScope scope(gpu_context());
                oracle::Numbers gains(format.channels, gain);
                const Pipeline pipeline(oracle::linear(gains, {0}).text);
                const TestImage expected = on_cpu(pipeline, input, input);
                const DeviceTestImage source(input);
                const DeviceTestImage target(input);
                CUstream stream = new_stream();
                for (int round = 0; round < rounds(40); ++round) {
                    pipeline.run(source.view(), target.view(), {.stream = stream});
                    if (round % 4 != 3) continue;
                    EXPECT_TRUE(target.download(stream).has_bytes_of(expected));
                }
            });
        }
    }
}

TEST_F(GpuBackend, LeavesTheThreadsContextAsItWas) {
    std::jthread([] {
        TestImage pixels = noise(8, 1);
        Pipeline("exposure(1.5)").run(pixels.view(), pixels.view(), {.device = Device::gpu()});
        CUcontext current = gpu_context();
        driver().current_context(&current);
        EXPECT_EQ(current, nullptr);
    });
}

TEST_F(GpuBackend, RefusesTheWrongDevice) {
    TestImage host = noise(8, 1);
    const DeviceTestImage device(host);
    const Pipeline pipeline;
    EXPECT_THAT([&] { pipeline.run(device.view(), host.view(), {.device = Device::cpu()}); },
                fails_with<UsageError>("the pixels are on GPU 0"));
    EXPECT_THAT([&] { pipeline.run(host.view_at(host.bytes.data(), Memory::device), device.view()); },
                fails_with<UsageError>("no GPU knows its address"));
    EXPECT_THAT([&] { pipeline.run(host.view(), host.view(), {.device = Device::gpu(63)}); },
                fails_with<DeviceError>("there is no GPU 63"));
}

TEST_F(GpuBackend, ReachesPastFourGibibytes) {
    if (usable_gpus()[0].memory < std::size_t{16} << 30) GTEST_SKIP() << "it needs a GPU with 16 GiB";
    constexpr std::int64_t side = 40000;
    const Image large(side, side, rgb, Memory::device);
    View last_row = large.view();
    last_row.data = static_cast<std::byte*>(last_row.data) + (side - 1) * last_row.pitch;
    last_row.height = 1;

    const Pipeline pipeline("exposure(1.5)");
    const TestImage mark = noise(side, 1);
    TestImage result = mark;
    Pipeline().run(mark.view(), last_row);
    pipeline.run(large.view(), large.view());
    Pipeline().run(last_row, result.view());
    EXPECT_TRUE(result.has_bytes_of(on_cpu(pipeline, mark, mark)));

    // This image is larger than the device memory that one call may use for copies of host images.
    const TestImage tall = noise(4000, 4000, rgb, {0, 5});
    TestImage on_host = tall;
    pipeline.run(tall.view(), on_host.view(), {.device = Device::gpu()});
    EXPECT_TRUE(on_host.has_bytes_of(on_cpu(pipeline, tall, tall)));
}

TEST_F(GpuEmulated, AChainOnABatchIsOneLaunch) {
    std::vector<TestImage> test_images = {noise(5, 3), noise(40, 1), noise(1, 9)};
    std::vector<View> views;
    views.reserve(test_images.size());
    for (TestImage& test_image : test_images) views.push_back(test_image.view());
    const std::vector<ConstView> inputs(views.begin(), views.end());
    const long before = calls("cuLaunchKernelEx");
    Pipeline("exposure(1.5) | channels([2, 1, 0]) | invert()").run(inputs, views, {.device = Device::gpu()});
    EXPECT_EQ(calls("cuLaunchKernelEx"), before + 1);
}

TEST_F(GpuEmulated, NewValuesAndSizesCompileAndAllocateNothing) {
    const auto sweep = [](double value, std::int64_t width) {
        TestImage pixels = noise(width, 2);
        const Pipeline pipeline(oracle::text_of(
            {oracle::exposure(value), oracle::gamma(value), oracle::linear({value}, {value - 1})}));
        const TestImage expected = on_cpu(pipeline, pixels, pixels);
        pipeline.run(pixels.view(), pixels.view(), {.device = Device::gpu()});
        EXPECT_TRUE(pixels.has_bytes_of(expected));
        return std::array{calls("cuModuleLoadData"), calls("cuMemAlloc_v2"), calls("cuMemHostAlloc"),
                          calls("cuStreamCreate")};
    };
    const auto first = sweep(0.5, 10);
    for (int n = 3; n < 9; ++n) EXPECT_EQ(sweep(n / 4.0, std::int64_t{10} * n), first);
}

TEST_F(GpuEmulated, AFullPoolKeepsWhatWasUsedLast) {
    constexpr std::size_t page = 4096;
    cuda::MemoryPool pool(gpu_context(), Memory::pinned, 4 * page);
    std::vector<cuda::MemoryPool::Lease> small(4);
    for (auto& lease : small) lease = pool.take(page);
    small.clear();
    const long before = calls("cuMemHostAlloc");
    for (int call = 0; call < 3; ++call) {
        pool.take(4 * page);
        pool.take(5 * page);
    }
    // The four pages are allocated once. The five exceed the pool's limit, and are allocated each time.
    EXPECT_EQ(calls("cuMemHostAlloc") - before, 1 + 3);
}

TEST_F(GpuEmulated, NewGainsWeightsAndNearbySigmasCompileNothing) {
    const auto kernels_for = [](const std::function<std::vector<oracle::Step>(double)>& steps) {
        const long before = calls("cuModuleLoadData");
        for (int n = 0; n <= 8; ++n) {
            TestImage pixels = noise(5, 2, {SampleType::u16});
            const Pipeline pipeline(oracle::text_of(steps(n / 8.0)));
            const TestImage expected = on_cpu(pipeline, pixels, pixels);
            pipeline.run(pixels.view(), pixels.view(), {.device = Device::gpu()});
            EXPECT_TRUE(pixels.has_bytes_of(expected)) << pipeline.text();
        }
        return calls("cuModuleLoadData") - before;
    };
    using namespace oracle;
    // The gains pass through 0 and 1, and the Gaussian's radius goes from 3 to 8.
    EXPECT_EQ(kernels_for([](double t) { return std::vector{median(3), exposure(2 * t), sharpen(t)}; }), 1);
    EXPECT_EQ(kernels_for([](double t) {
                  return std::vector{convolve({{t, 1, 0.5 - t}}, {"constant", t})};
              }),
              1);
    EXPECT_EQ(kernels_for([](double t) { return std::vector{gaussian(0.7 + 1.9 * t)}; }), 1);
    EXPECT_EQ(kernels_for([](double t) { return std::vector{bilateral(1, 0.5 + t, 0.01 + t)}; }), 1);
}

TEST_F(GpuEmulated, EveryFailingCallIsReportedAndSurvived) {
    const TestImage input = noise(9, 2, {SampleType::u16, 20});
    const Pipeline pipeline(oracle::linear(oracle::Numbers(20, 0.5), {0}).text);
    TestImage output = input;
    Timing timing;
    const auto run = [&] {
        pipeline.run(input.view(), output.view(), {.device = Device::gpu(), .timing = &timing});
    };
    for (const char* function : {"cuCtxGetCurrent", "cuMemcpyHtoDAsync_v2", "cuMemcpyDtoHAsync_v2",
                                 "cuLaunchKernelEx", "cuEventRecord", "cuEventCreate", "cuEventSynchronize",
                                 "cuStreamSynchronize", "cuEventElapsedTime", "cuStreamIsCapturing"}) {
        make_fail(function, 1);
        EXPECT_THAT(run, fails_with<DeviceError>(std::string(function) + " failed: emulated failure"));
        recover();
        output = input;
        run();
        EXPECT_TRUE(output.has_bytes_of(on_cpu(pipeline, input, input))) << function;
    }
    make_fail("cuMemAlloc_v2", 1);
    EXPECT_THAT([] { Image(3000, 3000, rgb, Memory::device); },
                fails_with<DeviceError>("CUDA_ERROR_OUT_OF_MEMORY"));
}

}  // namespace
