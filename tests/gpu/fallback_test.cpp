// With the device `auto`, the CPU takes over work on host memory when the GPU fails.
#include "cpu/backend.hpp"
#include "gpu/driver/host_program.hpp"
#include "gpu/partitioned_pipeline.hpp"
#include "runtime/pipeline_access.hpp"
#include "support/errors.hpp"

namespace {

using namespace pixweld;
using namespace support;

class GpuEmulatedFallback : public EmulatedGpuTest {
protected:
    void TearDown() override {
        recover();
        release_gpu_memory();
        EmulatedGpuTest::TearDown();
    }
};

TEST_F(GpuEmulatedFallback, TakesOverFromACompilerThatFailsAndDoesNotAskAgain) {
    // No other test compiles this chain, and it is heavy enough for `auto` to choose a GPU that is already
    // open.
    const std::string text = "bilateral(4, 2, 0.1) | abs() | invert()";
    const TestImage input = seeded_test_image({64, 48});
    const TestImage expected = on_cpu(Pipeline(text), input, input);
    cuda::backend(0);
    for (const bool as_branch : {false, true}) {
        make_fail("nvrtcCompileProgram", 1);
        const long before = calls("nvrtcCompileProgram");
        for (int call = 0; call < 3; ++call) {
            TestImage pixels = input;
            const std::array branches = {Branch{Pipeline(text), pixels.view()}};
            as_branch ? run_branches(input.view(), branches, {.threads = 1})
                      : Pipeline(text).run(pixels.view(), pixels.view(), {.threads = 1});
            EXPECT_TRUE(pixels.has_bytes_of(expected));
        }
        EXPECT_EQ(calls("nvrtcCompileProgram") - before, 1);
        TestImage pixels = input;
        EXPECT_THAT([&] { Pipeline(text).run(input.view(), pixels.view(), {.device = Device::gpu()}); },
                    fails_with<DeviceError>("NVRTC"));
        release_gpu_memory();
    }
}

TEST_F(GpuEmulatedFallback, TakesOverFromAGpuThatCannotLoadOrAllocate) {
    const Pipeline pipeline("exposure(1.5)");
    const TestImage input = seeded_test_image({11, 7});
    for (const char* function : {"cuModuleLoadData", "cuMemAlloc_v2", "cuMemHostAlloc", "cuStreamCreate"}) {
        reset_gpu();
        gpu_context();
        release_gpu_memory();
        // A stream makes `auto` try the GPU at any size. The copy that fills the input is still queued on
        // that stream.
        CUstream stream = new_stream();
        const DeviceTestImage source(input);
        void* pinned = nullptr;
        cuda::driver().allocate_pinned(&pinned, input.bytes.size(), 0);
        cuda::driver().download(pinned, cuda::device_pointer(source.view().data), input.bytes.size(), stream);

        make_fail(function, 1);
        const long before = calls(function);
        TestImage output = input;
        pipeline.run(input.view_at(pinned, Memory::host), output.view(), {.stream = stream});
        EXPECT_GT(calls(function), before) << function;
        EXPECT_TRUE(output.has_bytes_of(on_cpu(pipeline, input, input))) << function;
        recover();
        cuda::driver().free_pinned(pinned);
    }
}

TEST_F(GpuEmulatedFallback, FinishesABatchInPlaceWhereverTheGpuStopped) {
    constexpr cuda::TransferTuning many_chunks = {
        .chunk_overhead = 1, .smallest_chunk = 300, .staging_piece = 60};
    cuda::TransferTuning many_batches = many_chunks;
    many_batches.host_copy_limit = 1500;
    many_batches.staging_limit = 900;
    const std::vector<std::pair<const char*, Format>> chains = {{"exposure(1.5)", rgb},
                                                                {"erode(3)", Format::named("gray16")}};
    for (const auto& [text, format] : chains) {
        const Pipeline pipeline(text);
        const OpChain& chain = PipelineAccess::plan(pipeline, format, format).chain;
        const std::array inputs = {seeded_test_image({11, 9}, format), seeded_test_image({11, 90}, format)};
        for (const cuda::TransferTuning& tuning : {many_chunks, many_batches}) {
            const cuda::GpuExecutable executable(cuda::open_gpu(0), chain, partition(chain), tuning);
            int failures = 0;
            for (int launch = 1; launch == failures + 1; ++launch) {
                std::array images = inputs;
                const std::array tasks = {Task{images[0].view(), images[0].view()},
                                          Task{images[1].view(), images[1].view()}};
                make_fail("cuLaunchKernelEx", launch);
                executable.run_with_rescue(tasks, {},
                                           [&](const DeviceError&, std::span<const Task> remaining) {
                                               ++failures;
                                               cpu::backend().prepare(chain)->run(remaining, {});
                                           });
                for (std::size_t n = 0; n < images.size(); ++n) {
                    EXPECT_TRUE(images[n].has_bytes_of(on_cpu(pipeline, inputs[n], inputs[n])))
                        << text << ", launch " << launch;
                }
            }
            EXPECT_GT(failures, 2) << text;
        }
    }
}

TEST_F(GpuEmulatedFallback, SaysSoIfAnOverwrittenInputCannotBeRestored) {
    const Pipeline pipeline("exposure(1.5)");
    TestImage pixels = seeded_test_image({11, 7});
    const RunOptions options{.stream = new_stream()};
    make_fail("cuMemcpyDtoHAsync_v2", 1);
    EXPECT_THAT([&] { pipeline.run(pixels.view(), pixels.view(), options); },
                fails_with<DeviceError>("overwritten in part"));
}

}  // namespace
