// Converts a CUDA array to greyscale. A Texture can be made from a cudaTextureObject_t in the same way.
#include "support.hpp"

using namespace pixweld::kernels;

using ToGray = Weld<From<Bgra>, Gray<>, To<Gray8>>;

__global__ void to_gray(const __grid_constant__ ToGray work, Texture<Bgra> source, Target<Gray8> target) {
    auto [color, gray] = Tiles<ToGray::Input, ToGray::Output>();
    work.ingest(source, color);
    work.compute(color, gray);
    work.exgest(gray, target);
}

int main() {
    const Extent size = {1001, 563};
    const example::Image<Bgra> color(size);
    const example::Image<Gray8> gray(size);
    const cudaChannelFormatDesc texel = cudaCreateChannelDesc<uchar4>();
    const std::size_t row = sizeof(uchar4) * size.width;
    cudaArray_t array = nullptr;
    example::check(cudaMallocArray(&array, &texel, size.width, size.height));
    example::check(cudaMemcpy2DToArray(array, 0, 0, color.bytes, row, row, size.height, cudaMemcpyDefault));

    launch(to_gray, ToGray(size), Texture<Bgra>(array, size), gray.target());

    const int wrong = example::count_wrong(gray.bytes, size, 1, [&](int x, int y, int /*channel*/) {
        return 0.299 * color(x, y, 2) + 0.587 * color(x, y, 1) + 0.114 * color(x, y, 0);
    });
    example::check(cudaFreeArray(array));
    return example::report("gray_from_texture", wrong);
}
