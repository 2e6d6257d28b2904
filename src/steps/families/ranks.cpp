// Steps that pick one sample of a window by its rank.
#include "steps/families/families.hpp"
#include "steps/families/windows.hpp"

namespace pixweld {
namespace {

constexpr Range rank_size = {" that is odd and from 1 to 31", is_odd<31>};

template <Stencil::Kind Kind>
void lower_rank(const Step& step, Builder& image) {
    const int radius = static_cast<int>(step.number("size")) / 2;
    if (radius == 0) return;
    auto shape = chosen<Shape>(step, "shape", shape_names);
    // A disk of radius 1 has all nine cells.
    if (shape == Shape::disk && radius == 1) shape = Shape::square;
    image.rank({Kind, radius, radius, {}, shape}, border_of(step));
}

StepEffect rank_effect(const Step& step, const StepInput& /*input*/) {
    return StepEffect::filter(step.number("size") > 1);
}

}  // namespace

std::vector<StepDefinition> rank_steps() {
    const std::vector<Parameter> window =
        with_border({{"size", Parameter::Kind::number, "the side of the window, in pixels", "", rank_size},
                     {.name = "shape",
                      .kind = Parameter::Kind::choice,
                      .help = "a disk of radius r has the cells with dx^2 + dy^2 <= r^2 + r",
                      .default_value = "square",
                      .choices = {shape_names.begin(), shape_names.end()}}});
    const std::vector<Slider> sliders = {{"size", 1, 31, 2}};
    return {
        {.name = "median",
         .help = "The median of a window, in every channel, alpha too. A NaN in the window gives NaN.",
         .example = "median(3)",
         .parameters = window,
         .sliders = sliders,
         .lower = lower_rank<Stencil::Kind::median>,
         .effect = rank_effect},
        {.name = "erode",
         .help = "The lowest sample of a window, in every channel, alpha too. A NaN in the window gives NaN.",
         .example = "erode(5)",
         .parameters = window,
         .sliders = sliders,
         .lower = lower_rank<Stencil::Kind::minimum>,
         .effect = rank_effect},
        {.name = "dilate",
         .help =
             "The highest sample of a window, in every channel, alpha too. A NaN in the window gives NaN.",
         .example = "dilate(5, shape=disk)",
         .parameters = window,
         .sliders = sliders,
         .lower = lower_rank<Stencil::Kind::maximum>,
         .effect = rank_effect},
    };
}

}  // namespace pixweld
