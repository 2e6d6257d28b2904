// box(3) | resize(160, 90, linear) | sharpen(0.5) in one kernel, with tiles that suit the present GPU.
#include "support.hpp"

using namespace pixweld::kernels;

template <class Gpu>
using Thumbnail = Weld<From<Rgb24>, Box<3>, Resize<ResizeFilter::linear, 2>, Sharpen<>, To<Rgb24>, Gpu>;

template <class Work>
__global__ void thumbnail(const __grid_constant__ Work work, Source<Rgb24> source, Target<Rgb24> target) {
    auto [input, output, scratch] = typename Work::Memory();
    work.ingest(source, input);
    work.compute(input, output, scratch);
    work.exgest(output, target);
}

int main() {
    const example::Image<Rgb24> large({320, 180}), small({160, 90});

    for_present_gpu<75, 90>([&]<class Gpu>(Gpu) {
        const Thumbnail<Gpu> work(large.size, {}, {.width = 160, .height = 90}, {.amount = 0.5});
        launch(thumbnail<Thumbnail<Gpu>>, work, large.source(), small.target());
    });

    // The expected result. Halving weights four pixels by 1, 3, 3 and 1, leaving out any beyond the image.
    const auto resized = [&](int x, int y, int channel) {
        double sum = 0, weights = 0;
        for (int n = 0; n < 16; ++n) {
            const int column = 2 * std::clamp(x, 0, 159) + n % 4 - 1,
                      row = 2 * std::clamp(y, 0, 89) + n / 4 - 1;
            if (column < 0 || column >= 320 || row < 0 || row >= 180) continue;
            const double weight = (n % 4 % 3 == 0 ? 1 : 3) * (n / 4 % 3 == 0 ? 1 : 3);
            for (int m = 0; m < 9; ++m)
                sum += weight / 9 * large(column + m % 3 - 1, row + m / 3 - 1, channel);
            weights += weight;
        }
        return sum / weights;
    };
    const auto sharpened = [&](int x, int y, int channel) {
        return 3 * resized(x, y, channel) - 0.5 * (resized(x - 1, y, channel) + resized(x + 1, y, channel) +
                                                   resized(x, y - 1, channel) + resized(x, y + 1, channel));
    };
    return example::report("blur_resize_sharpen",
                           example::count_wrong(small.bytes, small.size, 3, sharpened));
}
