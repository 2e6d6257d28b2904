// Generated kernels compile with the real NVRTC, without warnings or spills. This needs no GPU.
#include "gpu/jit/compiler.hpp"

#include "gpu/fixture.hpp"
#include "gpu/plan/partition.hpp"
#include "gpu/plan/type_names.hpp"
#include "runtime/pipeline_access.hpp"
#include "support/errors.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

const cuda::Compiler& toolkit_compiler() {
    static const cuda::Compiler compiler(CUDA_VERSION);
    return compiler;
}

class Nvrtc : public testing::Test {
protected:
    void SetUp() override {
        try {
            toolkit_compiler();
        } catch (const DeviceError& error) {
            GTEST_SKIP() << error.what();
        }
    }

    /// Expects `source` to compile without warnings and, unless it becomes PTX, without a stack or spills.
    static void expect_clean(const std::string& source, int architecture) {
        const cuda::Target target = toolkit_compiler().identity().target_for(architecture);
        const cuda::Compiled compiled = toolkit_compiler().compile(source, target);
        EXPECT_THAT(compiled.log, testing::Not(testing::HasSubstr("warning"))) << source;
        ASSERT_EQ(compiled.code.starts_with("\177ELF"), !target.is_ptx);
        if (target.is_ptx) return;
        EXPECT_THAT(compiled.log, testing::HasSubstr(" 0 bytes stack frame, 0 bytes spill stores")) << source;
    }

    static void expect_clean(const std::string& text, const Format& input, const Format& output,
                             int architecture, JobStorage storage = JobStorage::one) {
        // Turing has the least shared memory.
        const GpuLimits limits = architecture == 75 ? GpuLimits{40, 64 << 10, 64 << 10} : GpuLimits{};
        for (const FusedKernel& kernel :
             partition(PipelineAccess::plan(Pipeline(text), input, output).chain, limits)) {
            // Engines for stencils are compiled in their unaligned variant only.
            const bool aligned = architecture != 80 && class_of(kernel.chain) == ChainClass::frame;
            expect_clean(kernel_source(kernel.engine().type_name(kernel, {storage, aligned, aligned})),
                         architecture);
        }
    }
};

TEST_F(Nvrtc, BuildsEachEngineForEachArchitectureWithoutSpills) {
    for (const int architecture : {75, 80, 90, 120}) {
        expect_clean("exposure(1.5)", rgb, rgb, architecture, JobStorage::parameters);
        expect_clean("gamma(2.2) | gray()", Format::named("bgra"), {SampleType::f16}, architecture);
        expect_clean("channels([1])", {SampleType::u16, 40}, {SampleType::f64}, architecture,
                     JobStorage::memory);
    }
}

TEST_F(Nvrtc, BuildsTheFilterEnginesForEachArchitectureWithoutSpills) {
    for (const int architecture : {75, 80, 90, 120}) {
        expect_clean("median(3) | exposure(1.5) | sharpen()", rgb, rgb, architecture);
        expect_clean("gaussian(2) | erode(3, border=wrap)", rgb, {SampleType::f32, 3}, architecture,
                     JobStorage::parameters);
        expect_clean("median(9) | median(5)", {.nodata = 0}, {.nodata = 0}, architecture);
        expect_clean("bilateral(2, 1, 1)", {SampleType::f16, 9}, {SampleType::f16, 9}, architecture,
                     JobStorage::memory);
    }
}

TEST_F(Nvrtc, BuildsTheFrameEnginesForEachArchitectureWithoutSpills) {
    for (const int architecture : {75, 80, 90, 120}) {
        expect_clean("sharpen()", Format::named("nv12"), Format::named("v210"), architecture);
        expect_clean("resize(scale=0.5)", rgb, rgb, architecture, JobStorage::parameters);
        expect_clean("resize(9, 9) | rotate(90)", Format::named("bgra"), Format::named("rgba64"),
                     architecture, JobStorage::memory);
    }
}

TEST_F(Nvrtc, BuildsTheCooperativeResizeForEachArchitectureWithoutSpills) {
    const Pipeline pipeline("resize(9, 9)");
    const FusedKernel kernel = partition(PipelineAccess::plan(pipeline, rgb, rgb).chain, {}).front();
    for (const int architecture : {75, 80, 90, 120}) {
        const bool aligned = architecture != 80;
        const KernelVariant variant = {JobStorage::one, aligned, aligned, device::ResizeCapability::long_sums,
                                       /*cooperative=*/true};
        expect_clean(kernel_source(kernel.engine().type_name(kernel, variant)), architecture);
    }
}

TEST_F(Nvrtc, BuildsRandomFilterChainsWithoutSpills) {
    for (int seed = 0; seed < rounds(5); ++seed) {
        Random random(1000 + seed);
        const Scenario scenario = random_filter_scenario(random);
        expect_clean(oracle::text_of(scenario.steps), scenario.input, scenario.output, 90);
    }
}

TEST_F(Nvrtc, BuildsRandomPipelinesWithoutSpills) {
    for (int seed = 0; seed < rounds(20); ++seed) {
        Random random(1000 + seed);
        const Scenario scenario = random_scenario(random);
        expect_clean(oracle::text_of(scenario.steps), scenario.input, scenario.output, 90);
    }
}

TEST_F(Nvrtc, GivesPtxToAGpuThatItDoesNotKnow) {
    const cuda::Target target = toolkit_compiler().identity().target_for(990);
    ASSERT_GE(target.architecture, 90);
    const std::string code = toolkit_compiler().compile("__global__ void nothing() {}", target).code;
    EXPECT_THAT(code, testing::HasSubstr(".target sm_" + std::to_string(target.architecture)));
    EXPECT_EQ(code.back(), '\0');
}

TEST_F(Nvrtc, ReportsTheCompilersMessage) {
    EXPECT_THAT([] { toolkit_compiler().compile("#error nonsense", {90}); },
                fails_with<DeviceError>("nonsense"));
}

}  // namespace
