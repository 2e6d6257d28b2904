// A box blur on a tile in shared memory. The halo and the size of shared memory follow from the Weld's type.
#include "support.hpp"

using namespace pixweld::kernels;

using Blur = Weld<From<Rgb24>, Box<5>, To<Rgb24>, Tiling<64, 16>, Threads<256>>;
static_assert(Blur::halo == Halo{2, 2, 2, 2});

__global__ void box_blur(const __grid_constant__ Blur blur, Source<Rgb24> source, Target<Rgb24> target) {
    auto [input, output, scratch] = Blur::Memory();
    blur.ingest(source, input);
    blur.compute(input, output, scratch);
    blur.exgest(output, target);
}

int main() {
    const Extent size = {1001, 563};
    const example::Image<Rgb24> sharp(size), blurred(size);

    launch(box_blur, Blur(size), sharp.source(), blurred.target());

    const auto mean = [&](int x, int y, int channel) {
        double sum = 0;
        for (int n = 0; n < 25; ++n) sum += sharp(x + n % 5 - 2, y + n / 5 - 2, channel);
        return sum / 25;
    };
    return example::report("box_blur", example::count_wrong(blurred.bytes, size, 3, mean));
}
