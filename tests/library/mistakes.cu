// Wrong uses of the kernel library, which must not compile. Each line with a `refused:` comment must give
// exactly one error, which contains the comment's words. No other line may give any. test_compiling.py checks
// that.
#include "pixweld/device/library.hpp"

using namespace pixweld::kernels;

template <class Work>
using SourceOf = Source<typename Work::SourceFormat>;
template <class Work>
using TargetOf = Target<typename Work::TargetFormat>;

template <class Work>
__global__ void by_calls(const __grid_constant__ Work work, SourceOf<Work> source, TargetOf<Work> target) {
    auto [input, output, scratch] = typename Work::Memory();
    work.ingest(source, input);
    work.compute(input, output, scratch);
    work.exgest(output, target);
}

/// Does everything that a program does with a Weld. None of it may add a second error.
template <class... Parts>
void use(void* data = nullptr) {
    using Work = Weld<Parts...>;
    const Extent size = {8, 8};
    const Work work(size);
    launch(by_calls<Work>, work, SourceOf<Work>(data, size), TargetOf<Work>(data, size));
    run(work, SourceOf<Work>(data, size), TargetOf<Work>(data, size));
}

struct GivesAFloat {
    __device__ float operator()(Pixel<3> pixel) const { return pixel[0]; }
};

struct OfFourChannels {
    __device__ Pixel<4> operator()(const Neighbors<4>& at) const { return at(0, 0); }
};

struct OwnsMemory {
    std::vector<float> gains;

    __device__ Pixel<3> operator()(Pixel<3> pixel) const { return pixel; }
};

struct Overlapping : YuvPacking<8, 2, 1> {
    static constexpr int planes = 1, group = 2;

    static PIXWELD_CONSTEXPR int group_size(int /*plane*/) { return 4; }
    static PIXWELD_CONSTEXPR Field field(int channel, int n) { return {0, channel == luma ? 16 * n : 8}; }
};

void wrong_welds() {
    use<Box<3>, InRegisters>();                        // refused: registers hold no neighbours
    use<Resize<>, InRegisters>();                      // refused: registers hold no neighbours
    use<From<Rgb24>, To<Nv12>, InRegisters>();         // refused: chroma is filtered
    use<Box<3>, Tiling<128, 32>>();                    // refused: more shared memory
    use<Box<3>, Tiling<256, 64>, Architecture<90>>();  // refused: more shared memory
    use<Gaussian<200>>();                              // refused: more shared memory
    use<To<Yuv420p>, Tiling<32, 7>>();                 // refused: does not suit the formats' chroma
    use<From<Yuyv422>, To<Rgb24>, Tiling<33, 8>>();    // refused: does not suit the formats' chroma
    use<From<V210>, To<Rgb24>, Tiling<32, 8>>();       // refused: 12 for V210
    use<Invert, Tiling<0, -1>>();                      // refused: from 1 to 2048
    use<Invert, Tiling<1024, 64>>();                   // refused: too large for registers
    use<Threads<100>>();                               // refused: multiple of 32
    use<Threads<64>, Threads<128>>();                  // refused: stands twice
    use<InShared, InRegisters>();                      // refused: stands twice
    use<Rgb24, Invert>();                              // refused: formats go in From<> and To<>
    use<From<Invert>>();                               // refused: formats go in From<> and To<>
    use<GivesAFloat>();                                // refused: functors in Pointwise<>
    use<Box<3>, Sobel<Border::wrap>>();                // refused: wrapped border cannot follow
    use<Box<4>>();                                     // refused: sides of a Box are odd
    use<Median<4>>();                                  // refused: odd and from 1 to 31
    use<Gaussian<-1>>();                               // refused: not negative
    use<Convolve<0>>();                                // refused: at least one weight
    use<Rotate<45>>();                                 // refused: 90, 180 or 270
    use<Resize<ResizeFilter::lanczos, 0>>();           // refused: shrinks by 1 to 21
    use<Resize<ResizeFilter::lanczos, 30>>();          // refused: shrinks by 1 to 21
    use<Channels<3>>();                                // refused: channels that the image has
    use<From<Gray8>, ToYuv>();                         // refused: three colour channels
    use<From<Rgb24>, To<Gray8>>();                     // refused: Gray or Channels
    use<From<Interleaved<U32, 1>>>();                  // refused: float32 keeps 24 bits
    use<From<Interleaved<U8, 33>>>();                  // refused: 1 to 32 channels
    use<From<With<Rgb24, YuvRange::full>>>();          // refused: does not apply to this format
    use<From<Packed<Overlapping>>, To<Rgb24>>();       // refused: fields that overlap
    use<Pointwise<GivesAFloat>>();                     // refused: returns a Pixel
    use<Neighborhood<OfFourChannels, 1>>();            // refused: returns a Pixel
    use<Pointwise<OwnsMemory>>();                      // refused: trivially copyable
}

using Blur = Weld<Box<3>, Sharpen<>, Box<5>, Tiling<32, 16>, Threads<128>, KeepInput>;
using Wider = Weld<Box<3>, Tiling<64, 16>, Threads<128>>;
using Tone = Weld<Invert, Tiling<32, 16>, Threads<128>>;
using Half = Weld<Resize<>, Tiling<32, 16>, Threads<128>>;

__global__ void calls(Blur blur, Tone tone, Half half, Source<Rgb24> rgb, Source<Gray16> gray,
                      Source<With<V210, ChromaFilter::nearest>> v210, Target<Rgb24> target,
                      Target<Nv12> nv12) {
    auto [input, output, scratch, wide, held] =
        Tiles<Blur::Input, Blur::Output, Blur::Scratch, Wider::Output, Tone::Input>();
    auto [large, deep] = Tiles<Half::Input, Tone::Input::For<V210>>();
    const auto same = [](Pixel<3> pixel) { return pixel; };

    blur.ingest(rgb, wide);                  // refused: the tiles disagree
    blur.ingest(gray, input);                // refused: disagree in channels, alpha or white
    tone.ingest(v210, deep);                 // refused: does not suit the source's chroma
    blur.compute(input, wide, scratch);      // refused: the tiles disagree
    blur.compute(output, input, scratch);    // refused: from Input or After<n> to a later
    blur.compute(held, output, scratch);     // refused: registers hold no neighbours
    blur.compute(input, output);             // refused: more scratch
    blur.transform(input, same, output);     // refused: at least its halo
    blur.transform(output, same, held);      // refused: shared ones only from shared ones
    tone.transform(held, same, wide);        // refused: same Tiling and Threads
    tone.transform(held, same, held, held);  // refused: takes a Pixel of each input
    blur.exgest(wide, target);               // refused: same Tiling and Threads
    blur.exgest(output, nv12);               // refused: does not suit the target's chroma
    half.exgest(large, target);              // refused: until the last step that moves pixels
    blur.exgest(scratch, target);            // refused: takes tiles
    blur.compute(input, scratch, output);    // refused: takes tiles
    blur.exgest(output, rgb);                // refused: writes to a Target
    blur.ingest(target, input);              // refused: reads a Source or a Texture
}

// A template delays this error until the end of the file, like all the others. An earlier error would hide
// them.
template <class... Types>
int bytes_of() {
    return Tiles<Types...>::bytes;
}

void oversized_tiles() {
    bytes_of<Half::Input, Half::Input, Half::Input>();  // refused: more shared memory
}
