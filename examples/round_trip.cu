// The smallest kernel: reads an rgb24 image into floats in registers, and writes it back.
#include "support.hpp"

using namespace pixweld::kernels;

using Copy = Weld<From<Rgb24>, To<Rgb24>>;
static_assert(Copy::in_registers && Copy::shared_bytes == 0);

__global__ void round_trip(const __grid_constant__ Copy copy, Source<Rgb24> source, Target<Rgb24> target) {
    auto [pixels] = Tiles<Copy::Input>();
    copy.ingest(source, pixels);
    // Your own code goes here: see blend.cu.
    copy.exgest(pixels, target);
}

int main() {
    const Extent size = {1001, 563};
    const example::Image<Rgb24> before(size), after(size);

    launch(round_trip, Copy(size), before.source(), after.target());

    return example::report("round_trip", example::count_wrong(after.bytes, size, 3, before));
}
