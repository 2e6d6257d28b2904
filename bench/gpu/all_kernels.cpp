// Runs each pipeline of the GPU rows once, untimed and unchecked, so that scripts/fingerprint sees its
// kernels. It calls only pixweld, and not the CUDA runtime, so the emulated driver can stand in for a GPU.
#include "../rows.hpp"
#include "../workloads/conversions.hpp"
#include "../workloads/filters.hpp"
#include "pixweld/pixweld.hpp"
#include "sweep_cases.hpp"

namespace bench {
namespace {

void run_untimed(const SweepCase& example, int images = 1) {
    const pixweld::Pipeline pipeline(example.pipeline());
    const auto room_for = [](pixweld::Size size, const pixweld::Format& format) {
        // Leave room for the padding of a misaligned view.
        return pixweld::Image(size.width + 4, size.height + 2, format, pixweld::Memory::device);
    };
    const pixweld::Size result = pipeline.output_size(example.size);
    std::vector<pixweld::Image> memory;
    std::vector<pixweld::ConstView> inputs;
    std::vector<pixweld::View> outputs;
    for (int n = 0; n < images; ++n) {
        inputs.push_back(view_in(memory.emplace_back(room_for(example.size, example.input)), example.size,
                                 example.input, example.misaligned));
        outputs.push_back(view_in(memory.emplace_back(room_for(result, example.output)), result,
                                  example.output, example.misaligned));
    }
    pipeline.run(inputs, outputs);
}

void run_branches_untimed() {
    const std::vector<Conversion> conversions = branches();
    const Conversion& first = conversions.front();
    const pixweld::Image input(first.from.width, first.from.height, first.input, pixweld::Memory::device);
    std::vector<pixweld::Image> memory;
    std::vector<pixweld::Branch> outputs;
    for (const Conversion& branch : conversions) {
        memory.emplace_back(branch.to.width, branch.to.height, branch.output, pixweld::Memory::device);
        outputs.push_back({pixweld::Pipeline(branch.pipeline), memory.back().view()});
    }
    pixweld::run_branches(input.view(), outputs);
}

}  // namespace

void launch_all_kernels() {
    const std::vector<SweepCase> sweep = sweep_cases();
    parallel_for(sweep.size(), [&](std::size_t n) { run_untimed(sweep[n]); });
    for (const Filter& filter : filters()) {
        run_untimed({.steps = {{filter.pipeline}},
                     .input = filter.format,
                     .output = filter.format,
                     .size = {filter.width, filter.height}});
    }
    for (const Conversion& conversion : conversions()) {
        run_untimed({.steps = {{conversion.pipeline}},
                     .input = conversion.input,
                     .output = conversion.output,
                     .size = conversion.from},
                    conversion.frames);
    }
    // A batch uses different kernels from a single image, and different ones again once its jobs no longer
    // fit in the kernel's parameters.
    const pixweld::Format rgb = pixweld::Format::named("rgb24");
    for (const int images : {8, 256}) {
        for (const char* text : {"exposure(1.5)", "median(3)", "gaussian(2)", "resize(224, 224)"})
            run_untimed({.steps = {{text}}, .input = rgb, .output = rgb, .size = {500, 375}}, images);
    }
    run_branches_untimed();
}

}  // namespace bench
