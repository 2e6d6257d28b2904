// Calls whose sizes never repeat take bounded memory, and never wait for the whole GPU.
#include <fmt/format.h>

#include <atomic>
#include <cstring>
#include <thread>

#include "gpu/driver/host_program.hpp"
#include "gpu/partitioned_pipeline.hpp"
#include "gpu/plan/frame_split.hpp"
#include "runtime/pipeline_access.hpp"

namespace {

using namespace pixweld;
using namespace support;
using cuda::driver;

using GpuChangingSizes = GpuTest;

class GpuEmulatedSizes : public EmulatedGpuTest {
protected:
    /// The number of calls so far that make the host wait for the GPU.
    static long stalls() {
        return calls("cuCtxSynchronize") + calls("cuStreamSynchronize") + calls("cuMemFree_v2") +
               calls("cuMemFreeHost") + calls("synchronous copies");
    }
};

TEST_F(GpuEmulatedSizes, AStreamThatIsBehindHoldsUpNoOther) {
    cuda::Gpu& gpu = cuda::open_gpu(0);
    const auto deliver_on = [&](CUstream stream) {
        const std::array<std::byte, 8> bytes{};
        gpu.uploader().deliver({std::make_shared<cuda::Upload>(gpu.pool(Memory::device), bytes)}, stream,
                               [] {});
    };
    CUstream behind = new_stream();
    CUstream prompt = new_stream();
    deliver_on(behind);
    const long waits = calls("cuEventSynchronize");
    for (int n = 0; n < 300; ++n) {
        deliver_on(prompt);
        driver().wait_for_stream(prompt);
    }
    EXPECT_EQ(calls("cuEventSynchronize"), waits);
    driver().wait_for_stream(behind);
}

TEST_F(GpuEmulatedSizes, EvictedTablesLastAsLongAsTheirKernels) {
    constexpr int count = 1200;
    constexpr int widest = 400;
    const Pipeline mirror("flip(horizontal)");
    const OpChain& chain = PipelineAccess::plan(mirror, rgb, rgb).chain;
    cuda::Gpu& gpu = cuda::open_gpu(0);
    cuda::TableCache tables(gpu.pool(Memory::device), 16 << 10, 64 << 10);
    const Image copies(widest * sizeof(int), count, Format{}, Memory::pinned);
    const auto copy_at = [&](int n) {
        return static_cast<int*>(copies.view().data) + std::ptrdiff_t{n} * widest;
    };
    const std::array streams = {new_stream(), new_stream()};

    Random random(1);
    std::vector<int> widths(count);
    const long stalls_before = stalls();
    const long bytes_before = calls("device bytes");
    for (int n = 0; n < count; ++n) {
        widths[n] = 2 + static_cast<int>(random() % (widest - 1));
        const auto table = tables.get(cuda::TableKind::gather, axis_maps(chain, {widths[n], 1}).across);
        CUstream stream = streams[random() % 2];
        gpu.uploader().deliver({table}, stream, [&] {
            driver().download(copy_at(n), cuda::device_pointer(table->data()), widths[n] * sizeof(int),
                              stream);
        });
    }
    EXPECT_EQ(stalls(), stalls_before);
    // Each table takes a page, and 256 launches may be waiting on each stream.
    EXPECT_LT(calls("device bytes") - bytes_before, 560 * 4096);

    driver().wait_for_context();
    for (int n = 0; n < count; ++n) {
        ASSERT_EQ(copy_at(n)[0], widths[n] - 1) << n;
        ASSERT_EQ(copy_at(n)[widths[n] - 1], 0) << n;
    }
}

TEST_F(GpuEmulatedSizes, ANewSizeWaitsForNothingAndAKnownOneOnlyLaunches) {
    CUstream stream = new_stream();
    const DeviceCall device_call("rotate(90)", rgb, {13, 29});
    const long stalls_before = stalls();
    device_call.run(stream);
    EXPECT_EQ(stalls(), stalls_before);
    EXPECT_TRUE(device_call.matches_cpu(stream));

    driver().wait_for_context();
    device_call.run(stream);
    const auto extra_calls = [] {
        return calls("cuEventRecord") + calls("cuEventQuery") + calls("cuMemcpyHtoDAsync_v2") +
               calls("cuThreadExchangeStreamCaptureMode");
    };
    const long extra_before = extra_calls();
    device_call.run(stream);
    EXPECT_EQ(extra_calls(), extra_before);
}

TEST_F(GpuEmulatedSizes, APoolGrowsInStepsThatNeedNoFreeing) {
    constexpr std::size_t largest = 1 << 20;
    cuda::MemoryPool pool(gpu_context(), Memory::pinned, 4 * largest);
    const long stalls_before = stalls();
    for (std::size_t size = 4096; size <= largest; size += 4096) pool.take(size);
    EXPECT_EQ(stalls(), stalls_before);
}

/// Keeps a stream busy for as long as it lives, but for at most 90 seconds.
class BusyStream {
public:
    BusyStream() {
        const CUhostFn wait = [](void* address) {
            auto& self = *static_cast<BusyStream*>(address);
            const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(90);
            while (!self.may_end_ && std::chrono::steady_clock::now() < end)
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            self.has_ended_ = true;
        };
        DRIVER_CALL(cuLaunchHostFunc)(stream_, wait, this);
    }
    ~BusyStream() {
        may_end_ = true;
        driver().wait_for_stream.unchecked(stream_);
    }

    bool has_ended() const { return has_ended_; }

private:
    CUstream stream_ = new_stream();
    std::atomic<bool> may_end_ = false;
    std::atomic<bool> has_ended_ = false;
};

TEST_F(GpuChangingSizes, ThousandsOfResizesPassABusyStream) {
    if (!is_thorough() || platform::symbol_of_loaded_driver("cuLaunchHostFunc") == nullptr)
        GTEST_SKIP() << "it needs a real GPU, and PIXWELD_TEST_EFFORT of 2 or more";
    // The tables for these widths add up to several times what the cache keeps.
    constexpr int count = 3000;
    const TestImage input = seeded_test_image({8000, 16});
    const TestImage blank(4000, count, rgb);
    const DeviceTestImage source(input);
    const DeviceTestImage target(blank);
    CUstream stream = new_stream();
    const auto resize_all = [&](ConstView from, const View& all, const RunOptions& options) {
        Random random(1);
        for (int n = 0; n < count; ++n) {
            from.width = 4000 + static_cast<std::int64_t>(random() % 4000);
            View to = all;
            to.data = static_cast<std::byte*>(all.data) + n * all.pitch;
            to.width = 2000 + static_cast<std::int64_t>(random() % 2000);
            to.height = 1;
            Pipeline(fmt::format("resize({}, 1)", to.width)).run(from, to, options);
        }
    };
    TestImage expected = blank;
    resize_all(input.view(), expected.view(), {.device = Device::cpu()});

    // Loading a kernel waits for the whole GPU, so a first round loads them all.
    resize_all(source.view(), target.view(), {.stream = stream});
    EXPECT_TRUE(target.download(stream).has_bytes_of(expected));
    {
        const BusyStream busy;
        resize_all(source.view(), target.view(), {.stream = stream});
        EXPECT_FALSE(busy.has_ended()) << "a call has waited for another stream";
    }
    EXPECT_TRUE(target.download(stream).has_bytes_of(expected));
}

}  // namespace
