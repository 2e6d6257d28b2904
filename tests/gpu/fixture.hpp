// Fixtures and helpers for tests that need a GPU, real or emulated. The names of their suites must start with
// "Gpu", which is how the build selects them.
#pragma once

#include <functional>
#include <optional>

#include "gpu/driver/driver.hpp"
#include "support/scenario.hpp"

namespace support {

inline const pixweld::Format rgb = pixweld::Format::named("rgb24");

/// Skips the test where there is no GPU, or fails it if PIXWELD_REQUIRE_GPU is set.
class GpuTest : public testing::Test {
protected:
    void SetUp() override;
    void TearDown() override { scope_.reset(); }

private:
    std::optional<pixweld::cuda::ContextScope> scope_;
};

/// A fixture for tests that count the driver's calls or make them fail.
class EmulatedGpuTest : public GpuTest {
protected:
    void SetUp() override;
    void TearDown() override;

    /// The calls so far of a driver or NVRTC function, or another of the emulator's tallies.
    static long calls(const char* function);

    /// Makes the calls to `function` fail, from the `nth` next one on, until `recover`.
    static void make_fail(const char* function, long nth);
    static void recover();
};

/// The primary context of the first GPU.
CUcontext gpu_context();

CUstream new_stream();

/// Calls `body` for each seed below `count`, on all cores. Most of the time goes into compiling, which runs
/// in parallel.
void for_each_seed(std::size_t count, const std::function<void(std::size_t, Random&)>& body);

/// A test image's bytes in device memory of exactly their size, so that a sanitizer sees any stray access.
class DeviceTestImage {
public:
    explicit DeviceTestImage(TestImage test_image);
    ~DeviceTestImage();
    DeviceTestImage(const DeviceTestImage&) = delete;
    DeviceTestImage& operator=(const DeviceTestImage&) = delete;

    pixweld::View view() const;
    TestImage download(CUstream stream = nullptr) const;

private:
    TestImage test_image_;
    CUdeviceptr memory_ = 0;
};

/// `blank` after the CPU has written the result for `input` into it.
TestImage on_cpu(const pixweld::Pipeline& pipeline, const TestImage& input, TestImage blank);

/// `blank` after the GPU has written the result into it, with both images in device memory.
TestImage on_gpu(const pixweld::Pipeline& pipeline, const TestImage& input, const TestImage& blank);

}  // namespace support
