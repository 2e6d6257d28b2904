#include "library.hpp"
#include "pixweld/device/library.hpp"

namespace bench {
namespace {

using namespace pixweld::kernels;

template <class Work>
__global__ void __launch_bounds__(Work::threads)
    step_by_step(const __grid_constant__ Work work, Source<typename Work::SourceFormat> source,
                 Target<typename Work::TargetFormat> target) {
    auto [input, output, scratch] = typename Work::Memory();
    work.ingest(source, input);
    work.compute(input, output, scratch);
    work.exgest(output, target);
}

/// Builds the Weld anew for each call, as a program would whose parameters change from frame to frame.
template <auto Make, bool Whole>
void call(const pixweld::ConstView& input, const pixweld::View& output, cudaStream_t stream) {
    const Extent size = {int(input.width), int(input.height)};
    using Work = decltype(Make(size));
    const Source<typename Work::SourceFormat> source(input.data, size);
    const Target<typename Work::TargetFormat> target(output.data, {int(output.width), int(output.height)});
    if constexpr (Whole) {
        run(Make(size), source, target, stream);
    } else {
        launch(stream, step_by_step<Work>, Make(size), source, target);
    }
}

auto exposure(Extent size) { return Weld<From<Rgb24>, Exposure>(size, {1.5}); }

template <class... Options>
auto to_yuv(Extent size) {
    return Weld<From<Rgb24>, To<With<Yuv420p, ChromaFilter::nearest>>, Options...>(size);
}

auto box3(Extent size) { return Weld<From<With<Bgra, Alpha::premultiplied>>, Box<3>>(size); }

auto photo(Extent size) { return Weld<From<Rgb24>, Median<3>, Exposure, Sharpen<>>(size, {}, {1.5}, {}); }

auto gauss13(Extent size) { return Weld<From<Rgb24>, Gaussian<6>>(size, {.sigma = 2}); }

/// A resize has tables on the GPU, which are kept from frame to frame.
auto down(Extent size) {
    static const Weld<From<Rgb24>, Resize<ResizeFilter::lanczos>> kept(size, {1920, 1080});
    return kept;
}

}  // namespace

std::vector<LibraryRow> library_rows() {
    return {{"exposure", "", call<exposure, true>},
            {"exposure", "-steps", call<exposure, false>},
            {"to-yuv", "", call<to_yuv<>, true>},
            {"to-yuv", "-steps", call<to_yuv<>, false>},
            {"to-yuv", "-shared", call<to_yuv<InShared>, false>},
            {"box3", "", call<box3, true>},
            {"box3", "-steps", call<box3, false>},
            {"photo", "", call<photo, true>},
            {"photo", "-steps", call<photo, false>},
            {"gauss13", "", call<gauss13, true>},
            {"down", "", call<down, true>}};
}

}  // namespace bench
