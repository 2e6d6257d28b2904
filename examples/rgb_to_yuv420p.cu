// Converts RGB to yuv420p, with each chroma sample the mean of 2x2 pixels. Without ChromaFilter::nearest the
// chroma filter would need a halo, and the same kernel would work in shared memory instead of registers.
#include "support.hpp"

using namespace pixweld::kernels;

using Frame = With<Yuv420p, YuvMatrix::bt601, YuvRange::full, ChromaFilter::nearest>;
using Convert = Weld<From<Rgb24>, To<Frame>>;

__global__ void to_yuv(const __grid_constant__ Convert convert, Source<Rgb24> source, Target<Frame> target) {
    auto [pixels] = Tiles<Convert::Input>();
    convert.ingest(source, pixels);
    convert.exgest(pixels, target);
}

int main() {
    const Extent size = {1279, 719}, half = {640, 360};
    const example::Image<Rgb24> rgb(size);
    const example::Image<Frame> yuv(size);

    launch(to_yuv, Convert(size), rgb.source(), yuv.target());

    const auto luma = [&](int x, int y, int /*channel*/) {
        return 0.299 * rgb(x, y, 0) + 0.587 * rgb(x, y, 1) + 0.114 * rgb(x, y, 2);
    };
    int wrong = example::count_wrong(yuv.bytes, size, 1, luma);
    for (const bool red : {false, true}) {
        const unsigned char* plane = yuv.bytes + size.width * size.height + red * half.width * half.height;
        wrong += example::count_wrong(plane, half, 1, [&](int x, int y, int /*channel*/) {
            double sum = 0;
            for (int n = 0; n < 4; ++n)
                sum += rgb(2 * x + n % 2, 2 * y + n / 2, red ? 0 : 2) - luma(2 * x + n % 2, 2 * y + n / 2, 0);
            return 128 + sum / 4 / (red ? 1.402 : 1.772);
        });
    }
    return example::report("rgb_to_yuv420p", wrong);
}
