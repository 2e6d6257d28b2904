// Resizes that reduce steeply, whose strips are computed by cooperating warps.
#include <fmt/format.h>

#include "gpu/launch/launcher.hpp"
#include "gpu/partitioned_pipeline.hpp"

namespace {

using namespace pixweld;
using namespace support;

using GpuCooperativeResize = GpuTest;

struct SteepCase {
    std::string text;
    Format format;
    Size size;
    device::ResizeCapability reach;  ///< The variant that the launcher must choose.
};

std::vector<SteepCase> steep_cases() {
    using enum device::ResizeCapability;
    const Format rgb24 = Format::named("rgb24");
    // The first case has one strip, whose source takes two passes.
    std::vector<SteepCase> cases = {{"resize(3, 5)", {SampleType::u8, 2}, {1100, 27}, long_sums},
                                    {"resize(37, 3)", {SampleType::u16}, {700, 50}, passes}};
    if (!is_thorough()) return cases;
    const Format floats = Format::named("grayf32");
    cases.insert(
        cases.end(),
        {{"resize(width=448)", rgb24, {3840, 2160}, passes},
         {"resize(width=64)", rgb24, {3840, 2160}, long_sums},
         {"resize(90, 3)", {.type = SampleType::u16, .channels = 3, .planar = true}, {100, 900}, long_sums},
         {"resize(7, 9, area)", {SampleType::u16, 8}, {1400, 130}, long_sums},
         {"resize(7, 9, cubic)", {SampleType::f32, 11}, {700, 300}, long_sums},
         {"resize(9, 5, nearest) | flip(horizontal)", floats, {2500, 200}, passes},
         {"crop(3, 1, 1900, 250) | resize(31, 7)", floats, {2000, 300}, long_sums},
         {"box([5, 1]) | resize(40, 11)", Format::named("gray"), {700, 200}, passes},
         {"sharpen() | resize(12, 9) | box(5, border=mirror)", rgb24, {1500, 300}, long_sums},
         {"resize(30, 7)", Format::named("bgra"), {1500, 100}, long_sums},
         {"resize(30, 7)", {.channels = 3, .nodata = 255}, {500, 100}, passes},
         {"resize(16, 9)", Format::named("nv12"), {960, 540}, long_sums}});
    return cases;
}

/// A float output, where possible, since it reveals a sum that is rounded differently.
Format output_for(Format input) {
    if (!input.is_yuv()) input.type = SampleType::f32;
    return input;
}

KernelVariant variant_for(const FusedKernel& kernel, const SteepCase& steep) {
    const Size result = Pipeline(steep.text).output_size(steep.size);
    const DeviceTestImage source(TestImage(steep.size.width, steep.size.height, steep.format));
    const DeviceTestImage target(TestImage(result.width, result.height, output_for(steep.format)));
    const Task task = {source.view(), target.view()};
    cuda::Gpu& gpu = cuda::open_gpu(0);
    const cuda::ContextScope scope(gpu.context());
    KernelVariant variant;
    cuda::make_launcher(gpu, kernel)->lay_out({&task, 1}, variant);
    return variant;
}

TEST_F(GpuCooperativeResize, WriteTheCpusBytes) {
    const std::vector<SteepCase> cases = steep_cases();
    for_each_seed(cases.size(), [&](std::size_t n, Random& random) {
        const auto& [text, format, size, reach] = cases[n];
        SCOPED_TRACE(fmt::format("{} on {}", text, to_string(format)));
        const PartitionedPipeline partitioned(text, format, output_for(format));
        if (has_tuned_plans()) {
            ASSERT_EQ(partitioned.kernels.size(), 1);
            const KernelVariant variant = variant_for(partitioned.kernels[0], cases[n]);
            ASSERT_TRUE(variant.cooperative);
            ASSERT_EQ(variant.capability, reach);
        }
        partitioned.expect_cpu_bytes(random, size.width, size.height, {1, 3}, {1, 0, /*bottom_up=*/true});
        // A band, which ends inside a pair of rows where the format lets it.
        partitioned.expect_cpu_bytes(random, size.width + 1, size.height + 1, {1, 0}, {1, 0}, 2,
                                     format.is_yuv() ? 2 : 1);
        if (!is_thorough()) return;
        for (int more = 0; more < 5; ++more)
            partitioned.expect_cpu_bytes(random, size.width + 2 * more, size.height + more);
    });
}

}  // namespace
