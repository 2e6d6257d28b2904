// Helpers that compare the kernel library's output, byte for byte, with that of a pipeline on the CPU. Other
// tests check that pipeline against the oracle.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pixweld/device/library.hpp"
#include "support/errors.hpp"
#include "support/test_image.hpp"

namespace library {

using namespace pixweld::kernels;
using pixweld::Format;
using pixweld::SampleType;
using support::TestImage;

/// The named format, with the chroma filter that the kernel library uses by default.
inline Format named(const char* name) {
    Format format = Format::named(name);
    if (format.is_yuv()) format.yuv.chroma = ChromaFilter::linear;
    return format;
}

/// Skips the test where there is no GPU, or fails it if PIXWELD_REQUIRE_GPU is set.
class Library : public testing::Test {
protected:
    void SetUp() override {
        int count = 0;
        if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0) return;
        ASSERT_EQ(std::getenv("PIXWELD_REQUIRE_GPU"), nullptr) << "there is no GPU";
        GTEST_SKIP() << "there is no GPU";
    }
};

/// A copy of a test image in device memory. It has exactly the test image's size, so that a sanitizer sees
/// any stray access.
class OnGpu {
public:
    explicit OnGpu(TestImage test_image) : test_image_(std::move(test_image)) {
        EXPECT_EQ(cudaMalloc(&memory_, test_image_.bytes.size()), cudaSuccess);
        cudaMemcpy(memory_, test_image_.bytes.data(), test_image_.bytes.size(), cudaMemcpyHostToDevice);
    }
    OnGpu(const OnGpu&) = delete;
    ~OnGpu() { cudaFree(memory_); }

    Extent size() const { return {int(test_image_.size().width), int(test_image_.size().height)}; }

    template <class Type>
    Source<Type> source() const {
        return {planes<const void>(Type::planes), size()};
    }
    template <class Type>
    Target<Type> target() const {
        return {planes<void>(Type::planes), size()};
    }

    TestImage download() const {
        TestImage result = test_image_;
        EXPECT_EQ(cudaMemcpy(result.bytes.data(), memory_, result.bytes.size(), cudaMemcpyDeviceToHost),
                  cudaSuccess);
        return result;
    }

private:
    template <class Data>
    std::vector<Plane<Data>> planes(int count) const {
        const pixweld::View view = test_image_.view_at(memory_, pixweld::Memory::device);
        std::vector<Plane<Data>> all = {{view.data, view.pitch}, {view.planes[0].data, view.planes[0].pitch}};
        auto* const third = static_cast<char*>(view.planes[1].data);
        for (int n = 0; n < count - 2; ++n)
            all.push_back(
                {third + n * (third - static_cast<char*>(view.planes[0].data)), view.planes[1].pitch});
        all.resize(count);
        return all;
    }

    TestImage test_image_;
    void* memory_ = nullptr;
};

/// A random image. With `random_bits` its bits are random, so floats include NaN and infinities.
inline TestImage noise(Extent size, const Format& format, support::BufferLayout buffer_layout = {},
                       bool random_bits = false) {
    static support::Random random(1);
    TestImage test_image(size.width, size.height, format, buffer_layout);
    random_bits ? test_image.fill_random_bits(random) : test_image.fill_random(random);
    return test_image;
}

/// A pipeline and its formats, whose result the kernel library must reproduce.
struct Case {
    Format input;
    std::string pipeline;
    Format output = input;
    /// Sizes that are smaller than a window, odd, several tiles large, and made of complete, aligned runs.
    std::vector<Extent> sizes = {
        {1, 1},  {2, 3},      {7, 2},      {131, 37}, {96, 18},
#if defined(__CUDACC__)
        {1, 90}, {1001, 203}, {1536, 130},
#endif
    };
};

/// Expects `convert` to write the pipeline's bytes at each size, both in a tight buffer and in a misaligned,
/// bottom-up one.
inline void expect_same(const Case& test, const std::function<void(const OnGpu&, const OnGpu&)>& convert) {
    const pixweld::Pipeline pipeline(test.pipeline);
    const support::BufferLayout buffer_layouts[] = {{},
                                                    {.offset = 1, .padding = 3, .bottom_up = true, .gap = 5}};
    for (const Extent size : test.sizes) {
        for (const bool misaligned : {false, true}) {
            const TestImage input = noise(size, test.input, buffer_layouts[misaligned], misaligned);
            const pixweld::Size result = pipeline.output_size(input.size());
            TestImage expected(result.width, result.height, test.output, buffer_layouts[misaligned]);
            const OnGpu source(input), target(expected);
            convert(source, target);
            pipeline.run(input.view(), expected.view(), {.device = pixweld::Device::cpu()});
            ASSERT_TRUE(target.download().has_bytes_of(expected))
                << to_string(test.input) << " | " << test.pipeline << " | " << to_string(test.output)
                << " at " << size.width << "x" << size.height << (misaligned ? ", misaligned" : "");
        }
    }
}

/// The plainest kernel that a user could write.
template <class Work>
__global__ void by_calls(const __grid_constant__ Work work, Source<typename Work::SourceFormat> source,
                         Target<typename Work::TargetFormat> target) {
    auto [input, output, scratch] = typename Work::Memory();
    work.ingest(source, input);
    work.compute(input, output, scratch);
    work.exgest(output, target);
}

/// Checks a case with a kernel that calls ingest, compute and exgest.
template <class... Options, class... Steps>
void expect_calls(const Case& test, const Steps&... steps) {
    using Work = Weld<Options..., Steps...>;
    expect_same(test, [&](const OnGpu& source, const OnGpu& target) {
        launch(by_calls<Work>, Work(source.size(), steps...), source.source<typename Work::SourceFormat>(),
               target.target<typename Work::TargetFormat>());
    });
}

/// Checks a case with `run`.
template <class... Options, class... Steps>
void expect_run(const Case& test, const Steps&... steps) {
    using Work = Weld<Options..., Steps...>;
    expect_same(test, [&](const OnGpu& source, const OnGpu& target) {
        run(Work(source.size(), steps...), source.source<typename Work::SourceFormat>(),
            target.target<typename Work::TargetFormat>());
    });
}

/// Checks a case both with the three calls and with `run`.
template <class... Options, class... Steps>
void expect_both(const Case& test, const Steps&... steps) {
    expect_calls<Options...>(test, steps...);
    expect_run<Options...>(test, steps...);
}

using Premultiplied = With<Bgra, Alpha::premultiplied>;
inline const Format rgb = named("rgb24");
inline const Format premultiplied = {
    .channels = 4, .alpha = Alpha::premultiplied, .order = ChannelOrder::bgr};
inline const Format floats = named("grayf32");

inline Format yuv(const char* name, pixweld::Yuv meaning) {
    Format format = named(name);
    format.yuv = meaning;
    return format;
}

inline Format with_nearest_chroma(const char* name) { return yuv(name, {.chroma = ChromaFilter::nearest}); }

}  // namespace library
