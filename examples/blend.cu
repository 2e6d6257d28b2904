// Blends two inputs of different formats with a functor of your own, and then runs one of pixweld's steps.
#include "support.hpp"

using namespace pixweld::kernels;

struct CrossFade {
    float share;

    __device__ Pixel<3> operator()(Pixel<3> from, Pixel<3> to) const {
        for (int channel = 0; channel < 3; ++channel) from[channel] += share * (to[channel] - from[channel]);
        return from;
    }
};

using Brighten = Weld<From<Rgb24, Bgr24>, Exposure, To<Rgb24>>;

__global__ void blend(const __grid_constant__ Brighten work, CrossFade fade, Source<Rgb24> first_image,
                      Source<Bgr24> second_image, Target<Rgb24> target) {
    auto [first, second, output] = Tiles<Brighten::Input, Brighten::Input, Brighten::Output>();
    work.ingest(first_image, first);
    work.ingest(second_image, second);
    work.transform(first, fade, first, second);
    work.compute(first, output);
    work.exgest(output, target);
}

int main() {
    const Extent size = {1001, 563};
    const example::Image<Rgb24> first(size), result(size);
    const example::Image<Bgr24> second(size);

    launch(blend, Brighten(size, {.gain = 1.5}), CrossFade{0.25F}, first.source(), second.source(),
           result.target());

    const auto blended = [&](int x, int y, int channel) {
        return 1.5 * (0.75 * first(x, y, channel) + 0.25 * second(x, y, 2 - channel));
    };
    return example::report("blend", example::count_wrong(result.bytes, size, 3, blended));
}
