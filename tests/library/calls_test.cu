// Tests a Weld's traits, its device calls in users' kernels, and the mistakes that it reports at run time.
#include "library/harness.hpp"

namespace library {
namespace {

using pixweld::UsageError;
using support::fails_with;
using support::run_on_cpu;

// The traits must match halos that were added up by hand.
using Photo = Weld<From<Rgb24>, Median<5>, Exposure, Box<7, 3>, Tiling<32, 16>, Threads<64>>;
static_assert(std::is_same_v<Photo::Value, float> && Photo::white == 255 && !Photo::in_registers);
static_assert(Photo::threads == 64 && Photo::pixels_per_thread == 8 && Photo::step_count == 3);
static_assert(Photo::step_halo<0> == Halo{2, 2, 2, 2} && Photo::step_halo<1> == Halo{} &&
              Photo::step_halo<2> == Halo{3, 1, 3, 1} && Photo::halo == Halo{5, 3, 5, 3});
static_assert(Photo::Input::columns == 42 && Photo::Input::rows == 22 &&
              Photo::padded_halo == Halo{5, 3, 7, 3});
static_assert(Photo::shared_bytes == Photo::Input::bytes + Photo::Output::bytes + Photo::Scratch::bytes &&
              Photo::Input::bytes >= 44 * 22 * 3 * 4);
static_assert(Weld<Sharpen<>, Resize<ResizeFilter::lanczos, 2>, Box<5>>::halo == Halo{10, 10, 10, 10});
static_assert(Weld<From<Rgb24>, To<Nv12>>::halo == Halo{1, 1, 1, 1} &&
              Weld<From<Nv12>, To<Rgb24>>::in_registers);
static_assert(Weld<From<Rgba>, Gaussian<12>, Architecture<75>>::shared_bytes <= 64 * 1024);
static_assert(std::is_trivially_copyable_v<Photo>);

using Between = Weld<From<Rgb24>, Median<3>, Sharpen<>, To<Rgb24, Nv12>>;

__global__ void between_steps(const __grid_constant__ Between work, Source<Rgb24> source,
                              Target<Rgb24> halfway, Target<Nv12> frame) {
    auto [input, middle, output, scratch] =
        Tiles<Between::Input, Between::After<1>, Between::Output, Between::Scratch>();
    work.ingest(source, input);
    work.compute(input, middle, scratch);
    work.exgest(middle, halfway);
    work.transform(
        middle,
        [](Pixel<3> pixel) {
            return Pixel<3>{{pixel[2], pixel[1], pixel[0]}};
        },
        middle);
    work.compute(middle, output, scratch);
    work.exgest(output, frame);
}

TEST_F(Library, RunsTheUsersCodeBetweenStepsAndWritesSeveralTargets) {
    const TestImage input = noise({131, 45}, rgb);
    const OnGpu source(input), halfway(TestImage(131, 45, rgb)), frame(TestImage(131, 45, named("nv12")));
    launch<Tiles<Between::Input, Between::After<1>, Between::Output, Between::Scratch>>(
        between_steps, Between(source.size()), source.source<Rgb24>(), halfway.target<Rgb24>(),
        frame.target<Nv12>());
    EXPECT_TRUE(halfway.download().has_bytes_of(run_on_cpu("median(3)", input)));
    EXPECT_TRUE(frame.download().has_bytes_of(
        run_on_cpu("median(3) | channels([2, 1, 0]) | sharpen()", input, named("nv12"))));
}

// One Weld in shared memory and one in registers, and a mask of another format.
using Spread = Weld<From<Gray8>, Dilate<3>, Dilate<3>, KeepInput, Tiling<32, 8>, Threads<64>>;
using Masked = Weld<From<Gray8, Gray16>, Tiling<32, 8>, Threads<64>>;
using Both = Tiles<Spread::Input, Spread::Output, Spread::Scratch, Masked::Input, Masked::Input::For<Gray16>,
                   SharedArray<int, 1>>;
static_assert(Spread::keeps_input && Masked::in_registers);

__global__ void several_sources(const __grid_constant__ Spread spread, const __grid_constant__ Masked masked,
                                Source<Gray8> image, Source<Gray16> mask_image, Target<Gray8> target,
                                int* total) {
    auto [input, dilated, scratch, result, mask, sum] = Both();
    if (threadIdx.x == 0) sum[0] = 0;
    spread.ingest(image, input);
    spread.compute(input, dilated, scratch);
    masked.ingest(mask_image, mask);
    const auto gradient = [](int x, int y, Pixel<1> high, Pixel<1> own, Pixel<1> wanted) {
        return Pixel<1>{{wanted[0] > 30000 ? high[0] - own[0] : float(x + y)}};
    };
    masked.transform(result, gradient, dilated, input, mask);
    masked.exgest(result, target);

    int* const counter = sum.data;
    const auto add = [counter](int /*x*/, int /*y*/, Pixel<1> pixel) { atomicAdd(counter, int(pixel[0])); };
    masked.inspect(result, add);
    spread.inspect(input, add);
    if (threadIdx.x == 0) atomicAdd(total, sum[0]);
}

TEST_F(Library, CombinesSeveralSourcesAndWelds) {
    const Extent size = {75, 21};
    const TestImage image = noise(size, named("gray")), mask = noise(size, named("gray16"));
    const std::vector<double> own = image.samples(), wanted = mask.samples();
    std::vector<double> expected = run_on_cpu("dilate(5)", image).samples();
    double sum = 0;
    for (int n = 0; n < image.pixels(); ++n) {
        const int diagonal = n % size.width + n / size.width;
        expected[n] = wanted[n] > 30000 ? expected[n] - own[n] : diagonal;
        sum += expected[n] + own[n];
    }
    const OnGpu first(image), second(mask), target(image), total(TestImage::of({SampleType::i32}, {0}));
    launch<Both>(several_sources, Spread(size), Masked(size), first.source<Gray8>(), second.source<Gray16>(),
                 target.target<Gray8>(), reinterpret_cast<int*>(total.target<Gray8>().planes[0].data));
    EXPECT_EQ(target.download().samples(), expected);
    EXPECT_EQ(total.download().samples()[0], sum);
}

TEST_F(Library, WorksInPlaceOnlyWithoutAHalo) {
    const TestImage input = noise({40, 6}, named("gray"));
    const OnGpu image(input);
    using Negative = Weld<From<Gray8>, Invert>;
    launch(by_calls<Negative>, Negative(image.size()), image.source<Gray8>(), image.target<Gray8>());
    EXPECT_TRUE(image.download().has_bytes_of(run_on_cpu("invert()", input)));

    using Blur = Weld<From<Gray8>, Box<3>>;
    unsigned char* const data = image.target<Gray8>().planes[0].data;
    const auto blur_windows = [&](int source, int target) {
        launch(by_calls<Blur>, Blur({16, 3}), Source<Gray8>(data + source, {16, 3}, 40),
               Target<Gray8>(data + target, {16, 3}, 40));
    };
    for (const int apart : {0, 15, 25, 40, 95}) {
        EXPECT_THAT([&] { blur_windows(0, apart); }, fails_with<UsageError>("overlaps")) << apart;
        EXPECT_THAT([&] { blur_windows(apart, 0); }, fails_with<UsageError>("overlaps")) << apart;
    }
    for (const int apart : {16, 24, 56, 96}) EXPECT_NO_THROW(blur_windows(0, apart)) << apart;
}

/// A function that constructs a Weld of one step, for matchers that expect it to throw.
template <class Step>
auto constructing(const Step& step, Extent size = {100, 100}) {
    return [=] { Weld<Step>(size, step); };
}

TEST_F(Library, RefusesInvalidValuesAndImages) {
    EXPECT_THAT(constructing(Invert(), {0, 5}), fails_with<UsageError>("is 0x5"));
    EXPECT_THAT(constructing(Exposure()), fails_with<UsageError>("Exposure needs a finite gain"));
    EXPECT_THAT(constructing(Exposure{1e300}), fails_with<UsageError>("beyond the range of float32"));
    EXPECT_THAT(constructing(Linear{{1, 2}}), fails_with<UsageError>("2 values for 3 colour channels"));
    EXPECT_THAT(constructing(Normalize{0.5, 0}), fails_with<UsageError>("not 0"));
    EXPECT_THAT(constructing(Clamp{0.6, 0.4}), fails_with<UsageError>("not above its high"));
    EXPECT_THAT(constructing(Gaussian<2>{1}), fails_with<UsageError>("no room for a radius of 3"));
    EXPECT_THAT(constructing(Convolve<2, 2>{{{1, 2}, {3}}}), fails_with<UsageError>("2 rows of 2"));
    EXPECT_THAT(constructing(Resize<>{49, 50}), fails_with<UsageError>("100x100 cannot become 49x50"));
    EXPECT_THAT(constructing(Crop{60, 0, 41, 10}), fails_with<UsageError>("reaches beyond the image"));

    const OnGpu image(noise({8, 8}, rgb)), other(noise({8, 9}, rgb));
    void* const data = image.target<Rgb24>().planes[0].data;
    EXPECT_THAT([&] { Source<Rgb24>(data, {8, 8}, 23); }, fails_with<UsageError>("a row has 24"));
    EXPECT_THAT([&] { Source<Nv12>({{data, 8}}, {8, 8}); }, fails_with<UsageError>("2 planes, but 1"));
    EXPECT_THAT([&] { Target<Rgb24>(nullptr, {8, 8}); }, fails_with<UsageError>("null"));
    EXPECT_THAT(
        [&] {
            run(Weld<>({8, 8}), image.source<Rgb24>(), other.target<Rgb24>());
        },
        fails_with<UsageError>("the target is 8x9"));
}

TEST_F(Library, PicksTheArchitectureOfTheCurrentGpu) {
    int major = 0, minor = 0, chosen = 0;
    cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0);
    cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0);
    const auto note = [&chosen](auto gpu) { chosen = gpu.number; };
    for_present_gpu<90, 75, 80>(note);
    // sm_86, sm_89 and sm_120 have less shared memory than sm_80.
    EXPECT_EQ(chosen, major >= 9 && major < 12 ? 90 : major == 8 && (minor == 0 || minor == 7) ? 80 : 75);
    EXPECT_THAT([&] { for_present_gpu<990>(note); }, fails_with<pixweld::DeviceError>("none of the listed"));
}

/// Reads a neighbour at a distance that a test can put beyond the radius.
struct TooFar {
    int distance;

    __device__ Pixel<1> operator()(const Neighbors<1>& at) const { return at(distance, 0); }
};

using Guarded = Weld<From<Gray8>, Box<3>, Neighborhood<TooFar, 1>>;
static_assert(!Guarded::keeps_input);

enum class Misuse { none, no_ingest, input_again };

__global__ void misusing_kernel(const __grid_constant__ Guarded work, Source<Gray8> source,
                                Target<Gray8> target, Misuse misuse) {
    auto [input, output, scratch] = Guarded::Memory();
    if (misuse != Misuse::no_ingest) work.ingest(source, input);
    work.compute(input, output, scratch);
    if (misuse == Misuse::input_again) work.exgest(input, target);
    work.exgest(output, target);
}

/// A launch of `misusing_kernel`. The defaults are correct, and each test spoils one of them.
struct Launch {
    Misuse misuse = Misuse::none;
    int distance = 1;
    Extent source = {8, 8}, target = {8, 8};
    int threads = Guarded::threads, blocks = 1, bytes = Guarded::shared_bytes;

    /// Launches the kernel and exits the process. The status is 0 only if the kernel ran to its end.
    [[noreturn]] void operator()() const {
        const OnGpu first(noise(source, named("gray"))), second(noise(target, named("gray")));
        detail::start(misusing_kernel, {blocks, threads, bytes, nullptr}, Guarded({8, 8}, {}, {{distance}}),
                      first.source<Gray8>(), second.target<Gray8>(), misuse);
        std::_Exit(cudaDeviceSynchronize());
    }
};

TEST_F(Library, AKernelStopsWithItsMistake) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(Launch()(), testing::ExitedWithCode(0), "");
    EXPECT_DEATH(Launch{.misuse = Misuse::no_ingest}(), "never filled");
    EXPECT_DEATH(Launch{.misuse = Misuse::input_again}(), "KeepInput");
    EXPECT_DEATH(Launch{.distance = 2}(), "beyond the radius");
    EXPECT_DEATH((Launch{.source = {8, 7}}()), "a source does not have the size");
    EXPECT_DEATH((Launch{.target = {9, 8}}()), "a target does not have the size");
    EXPECT_DEATH(Launch{.threads = 32}(), "not launched with");
    EXPECT_DEATH(Launch{.blocks = 2}(), "not launched with");
#if defined(__CUDACC__)
    EXPECT_DEATH(Launch{.bytes = Guarded::shared_bytes - 16}(), "less shared memory");
#endif
}

}  // namespace
}  // namespace library
