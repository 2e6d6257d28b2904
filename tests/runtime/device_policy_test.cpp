// The rules of runtime/device_policy.hpp that need no GPU. tests/gpu has those that do.
#include "runtime/device_policy.hpp"

#include <gtest/gtest.h>

namespace {

using namespace pixweld;

constexpr Estimate cpu_is_faster{.cpu_seconds = 0.1, .gpu_seconds = 0.4};
constexpr Estimate gpu_is_faster{.cpu_seconds = 2, .gpu_seconds = 0.4};

TEST(DevicePolicy, OnlyAutoFollowsTheEstimate) {
    EXPECT_TRUE(wants_gpu({}, gpu_is_faster));
    EXPECT_FALSE(wants_gpu({}, cpu_is_faster));
    EXPECT_TRUE(wants_gpu(Device::gpu(), cpu_is_faster));
    EXPECT_FALSE(wants_gpu(Device::cpu(), gpu_is_faster));
}

TEST(DevicePolicy, AnInteractiveProgramOpensAGpuForAnyNoticeableWait) {
    EXPECT_TRUE(wants_gpu({}, cpu_is_faster, Goal::responsiveness));
    EXPECT_FALSE(wants_gpu({}, {.cpu_seconds = 0.001, .gpu_seconds = 0.0001}, Goal::responsiveness));
}

TEST(DevicePolicy, AutoUsesTheCpuAndSaysWhyWhileGpusAreAvoided) {
    stop_avoiding_gpus();
    avoid_gpus(DeviceError("it overheated"));
    DevicePolicy policy({});
    std::vector<bool> calls;
    const OpenDevice used =
        policy.run(true, [&](const OpenDevice& device) { calls.push_back(device.is_gpu()); });
    stop_avoiding_gpus();

    EXPECT_FALSE(used.is_gpu());
    EXPECT_EQ(calls, std::vector{false});
    EXPECT_EQ(policy.fallback().value().note(), "the CPU did work meant for a GPU: it overheated");
}

TEST(DevicePolicy, AGpuThatWasNamedNeverFallsBack) {
    DevicePolicy policy(Device::gpu(63));
    EXPECT_THROW(policy.run(true, [](const OpenDevice&) { FAIL() << "there is no such GPU"; }), DeviceError);
    EXPECT_FALSE(policy.fallback());
}

}  // namespace
