// Tests ingest from CUDA arrays and texture objects. The emulator has no textures, so these need a real GPU.
#include "library/harness.hpp"

namespace library {
namespace {

using pixweld::UsageError;
using support::fails_with;

/// A plane of an image, copied into a CUDA array of `Texel`s.
template <class Texel>
struct Array {
    template <class Type>
    Array(const Source<Type>& image, int plane,
          cudaChannelFormatDesc texel = cudaCreateChannelDesc<Texel>()) {
        const auto bytes = std::size_t(Type::Storage::row_size(plane, image.size.width));
        const int rows = detail::rows_of<Type>(plane, image.size);
        EXPECT_EQ(cudaMallocArray(&handle, &texel, bytes / sizeof(Texel), rows), cudaSuccess);
        for (int row = 0; row < rows; ++row) {
            cudaMemcpy2DToArray(handle, 0, row, image.planes[plane].data + row * image.planes[plane].pitch,
                                bytes, bytes, 1, cudaMemcpyDeviceToDevice);
        }
    }
    ~Array() { cudaFreeArray(handle); }

    cudaArray_t handle = nullptr;
};

template <class Type, class Texel, class... Steps>
void expect_from_array(const Case& test, cudaChannelFormatDesc texel, const Steps&... steps) {
    expect_same(test, [&](const OnGpu& source, const OnGpu& target) {
        const Array<Texel> array(source.source<Type>(), 0, texel);
        run(Weld<From<Type>, Steps...>(source.size(), steps...), Texture<Type>(array.handle, source.size()),
            target.target<Type>());
    });
}

template <class Type, class Texel, class... Steps>
void expect_from_array(const Case& test, const Steps&... steps) {
    expect_from_array<Type, Texel>(test, cudaCreateChannelDesc<Texel>(), steps...);
}

TEST_F(Library, IngestsArraysOfEveryKindOfTexel) {
    using enum SampleType;
    expect_from_array<Bgra, uchar4>({named("bgra"), "box(3, border=wrap)"}, Box<3, 3, Border::wrap>());
    expect_from_array<Rgb24, unsigned char>({rgb, "sharpen()"}, Sharpen<>());
    expect_from_array<Grayf32, float>({floats, ""});
    expect_from_array<Interleaved<I16, 2>, short2>({{i16, 2}, ""});
    expect_from_array<Interleaved<F16, 4>, ushort4>({{f16, 4}, ""}, cudaCreateChannelDescHalf4());
    expect_from_array<Bgr0, uchar4>({named("bgr0"), "abs()"}, Abs());
    expect_from_array<Yuyv422, uchar4>({named("yuyv422"), "abs()"}, Abs());
    expect_from_array<V210, uint4>({named("v210"), "abs()"}, Abs());
}

TEST_F(Library, IngestsAnArrayForEachPlane) {
    expect_same({named("nv12"), "", rgb}, [](const OnGpu& source, const OnGpu& target) {
        const Array<unsigned char> luma_plane(source.source<Nv12>(), 0);
        const Array<uchar2> chroma(source.source<Nv12>(), 1);
        run(Weld<From<Nv12>, To<Rgb24>>(source.size()),
            Texture<Nv12>({luma_plane.handle, chroma.handle}, source.size()), target.target<Rgb24>());
    });
}

TEST_F(Library, IngestsAnObjectOverAnArrayAsStoredWhateverItsView) {
    for (const bool viewed : {false, true}) {
        expect_same({named("rgba"), "invert()"}, [&](const OnGpu& source, const OnGpu& target) {
            const Array<uchar4> array(source.source<Rgba>(), 0);
            cudaResourceDesc resource = {};
            resource.resType = cudaResourceTypeArray;
            resource.res.array.array = array.handle;
            const cudaTextureDesc reading = {};
            cudaResourceViewDesc view = {};
            view.format = cudaResViewFormatSignedChar4;
            view.width = source.size().width;
            view.height = source.size().height;
            cudaTextureObject_t object = 0;
            ASSERT_EQ(cudaCreateTextureObject(&object, &resource, &reading, viewed ? &view : nullptr),
                      cudaSuccess);
            run(Weld<From<Rgba>, Invert>(source.size()), Texture<Rgba>(object, source.size()),
                target.target<Rgba>());
            EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
            cudaDestroyTextureObject(object);
        });
    }
}

TEST_F(Library, IngestsTextureObjectsAsStoredHoweverTheyRead) {
    for (const bool filters : {false, true}) {
        // A texture needs an aligned address and pitch, hence the width of 128.
        const TestImage input = noise({128, 9}, named("rgba"));
        const OnGpu source(input), target(TestImage(128, 9, named("gray")));
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {source.source<Rgba>().planes[0].data, cudaCreateChannelDesc<uchar4>(), 128, 9,
                                512};
        cudaTextureDesc reading = {};
        reading.normalizedCoords = filters;
        reading.filterMode = filters ? cudaFilterModeLinear : cudaFilterModePoint;
        reading.readMode = filters ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
        cudaTextureObject_t object = 0;
        ASSERT_EQ(cudaCreateTextureObject(&object, &resource, &reading, nullptr), cudaSuccess);

        run(Weld<From<Rgba>, Gray<>>(source.size()), Texture<Rgba>(object, source.size()),
            target.target<Gray8>());
        EXPECT_TRUE(target.download().has_bytes_of(support::run_on_cpu("gray()", input, named("gray"))));
        EXPECT_THAT(
            [&] {
                Texture<Rgba>(object, {129, 9});
            },
            fails_with<UsageError>("at least 129x9 texels"));
        EXPECT_THAT(
            [&] {
                Texture<Grayf32>(object, {128, 9});
            },
            fails_with<UsageError>("1 x 32 bits, float"));
        cudaDestroyTextureObject(object);
    }
}

}  // namespace
}  // namespace library
