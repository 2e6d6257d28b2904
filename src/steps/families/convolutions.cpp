// Steps that apply a kernel: the user's, or a fixed one.
#include <cmath>
#include <numeric>

#include "pixweld/device/values/weights.hpp"
#include "steps/families/families.hpp"
#include "steps/families/windows.hpp"

namespace pixweld {
namespace {

Stencil correlation(const Step& step) {
    const std::vector<std::vector<double>> rows = step.matrix("kernel");
    return {Stencil::Kind::dense, static_cast<int>(rows[0].size() / 2), static_cast<int>(rows.size() / 2),
            values::odd_kernel(rows)};
}

void lower_correlate(const Step& step, Builder& image) { image.filter(correlation(step), border_of(step)); }

void lower_convolve(const Step& step, Builder& image) {
    Stencil stencil = correlation(step);
    std::ranges::reverse(stencil.constants);
    image.filter(std::move(stencil), border_of(step));
}

template <Stencil::Kind Kind>
void lower_builtin_3x3(const Step& step, Builder& image) {
    image.filter({Kind, 1, 1}, border_of(step));
}

void lower_sharpen(const Step& step, Builder& image) {
    image.filter({Stencil::Kind::sharpen, 1, 1, {narrow(-step.number("amount"))}}, border_of(step));
}

StepEffect kernel_effect(const Step& step, const StepInput& /*input*/) {
    // Weights are often typed with three or four digits, as 0.111 for a ninth.
    constexpr double tolerance = 0.002;
    const std::vector<float> weights = correlation(step).constants;
    if (std::abs(std::reduce(weights.begin(), weights.end(), 0.0) - 1) > tolerance)
        return {ValueEffect::remaps};
    // The kernel changes nothing if it is 1 at its centre and 0 elsewhere.
    return StepEffect::filter(weights[weights.size() / 2] != 1 ||
                              std::ranges::count(weights, 0.0F) + 1 != std::ssize(weights));
}

StepEffect edge_effect(const Step& /*step*/, const StepInput& /*input*/) { return {ValueEffect::remaps}; }

StepEffect sharpen_effect(const Step& step, const StepInput& /*input*/) {
    return StepEffect::filter(step.number("amount") != 0);
}

}  // namespace

std::vector<StepDefinition> convolution_steps() {
    using enum Parameter::Kind;
    const std::vector<Parameter> weights =
        with_border({{"kernel", kernel, "the weights, row by row from the top"}});
    return {
        {.name = "convolve",
         .help =
             "Convolves as scipy.ndimage does, even sizes too: a single dot becomes the kernel. The kernel "
             "is not normalised.",
         .example = "convolve([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]])",
         .parameters = weights,
         .lower = lower_convolve,
         .effect = kernel_effect},
        {.name = "correlate",
         .help = "Correlates as scipy.ndimage does: convolve, with the kernel rotated by 180 degrees.",
         .example = "correlate([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]])",
         .parameters = weights,
         .lower = lower_correlate,
         .effect = kernel_effect},
        {.name = "laplacian",
         .help = "The kernel [[0, 1, 0], [1, -4, 1], [0, 1, 0]]. The result is signed, so an unsigned output "
                 "keeps its positive half.",
         .example = "laplacian()",
         .parameters = with_border({}),
         .lower = lower_builtin_3x3<Stencil::Kind::laplacian>,
         .effect = edge_effect},
        {.name = "sobel",
         .help = "The strength of edges: sqrt(gx^2 + gy^2) of the 3x3 Sobel pair, not normalised.",
         .example = "sobel()",
         .parameters = with_border({}),
         .lower = lower_builtin_3x3<Stencil::Kind::sobel>,
         .effect = edge_effect},
        {.name = "sharpen",
         .help = "Sharpens by subtracting the Laplacian: x - amount * laplacian.",
         .example = "sharpen(0.5)",
         .parameters = with_border({{"amount", number, "the strength; 0 changes nothing", "1"}}),
         .sliders = {{"amount", 0, 4, 0.05}},
         .lower = lower_sharpen,
         .effect = sharpen_effect},
    };
}

}  // namespace pixweld
