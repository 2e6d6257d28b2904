#include "gpu/fixture.hpp"

#include <bit>
#include <cstdlib>

#include "cpu/backend.hpp"
#include "platform/cuda_libraries.hpp"
#include "platform/system.hpp"
#include "platform/thread_pool.hpp"

namespace support {
namespace {

using namespace pixweld;
using cuda::driver;

constexpr const char* failure_variable = "PIXWELD_EMULATOR_FAIL";

auto* call_counter() {
    const platform::Library library(platform::cuda_driver_names());
    return reinterpret_cast<long (*)(const char*)>(library.symbol("pixweld_emulator_calls"));
}

}  // namespace

CUcontext gpu_context() {
    CUcontext context = nullptr;
    driver().retain_primary_context(&context, 0);
    return context;
}

CUstream new_stream() {
    CUstream stream = nullptr;
    driver().create_stream(&stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

void for_each_seed(std::size_t count, const std::function<void(std::size_t, Random&)>& body) {
    platform::parallel_for(count, platform::thread_count(0), [&](std::size_t seed) {
        const cuda::ContextScope scope(gpu_context());
        Random random(seed);
        body(seed, random);
    });
}

void GpuTest::SetUp() {
    try {
        usable_gpus();
    } catch (const DeviceError& error) {
        if (platform::environment("PIXWELD_REQUIRE_GPU")) FAIL() << error.what();
        GTEST_SKIP() << error.what();
    }
    scope_.emplace(gpu_context());
}

void EmulatedGpuTest::SetUp() {
    GpuTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (call_counter() == nullptr) GTEST_SKIP() << "it needs the emulator, and this is a real GPU";
}

void EmulatedGpuTest::TearDown() {
    recover();
    GpuTest::TearDown();
}

long EmulatedGpuTest::calls(const char* function) { return call_counter()(function); }

void EmulatedGpuTest::make_fail(const char* function, long nth) {
    setenv(failure_variable, (function + (":" + std::to_string(calls(function) + nth))).c_str(), 1);
}

void EmulatedGpuTest::recover() { unsetenv(failure_variable); }

DeviceTestImage::DeviceTestImage(TestImage test_image) : test_image_(std::move(test_image)) {
    driver().allocate(&memory_, test_image_.bytes.size());
    driver().upload(memory_, test_image_.bytes.data(), test_image_.bytes.size(), nullptr);
    driver().wait_for_stream(nullptr);
}

DeviceTestImage::~DeviceTestImage() { driver().free.unchecked(memory_); }

View DeviceTestImage::view() const {
    return test_image_.view_at(std::bit_cast<void*>(memory_), Memory::device);
}

TestImage DeviceTestImage::download(CUstream stream) const {
    TestImage result = test_image_;
    driver().download(result.bytes.data(), memory_, result.bytes.size(), stream);
    driver().wait_for_stream(stream);
    return result;
}

TestImage on_cpu(const Pipeline& pipeline, const TestImage& input, TestImage blank) {
    pipeline.run(input.view(), blank.view(), {.device = Device::cpu()});
    return blank;
}

TestImage on_gpu(const Pipeline& pipeline, const TestImage& input, const TestImage& blank) {
    const DeviceTestImage source(input);
    const DeviceTestImage target(blank);
    pipeline.run(source.view(), target.view());
    return target.download();
}

}  // namespace support
