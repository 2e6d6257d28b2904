// Steps that take a weighted mean of a window.
#include "pixweld/device/values/weights.hpp"
#include "steps/families/families.hpp"
#include "steps/families/windows.hpp"

namespace pixweld {
namespace {

constexpr Range box_size = {" that is odd and from 1 to 255", is_odd<255>};
constexpr Range blur_sigma = {" above 0 and up to 200",
                              [](double value) { return value > 0 && value <= 200; }};
constexpr Range gaussian_radius = {" that is whole and from 0 to 1000", is_whole<0, 1000>};
constexpr Range bilateral_radius = {" that is whole and from 0 to 127", is_whole<0, 127>};

void lower_box(const Step& step, Builder& image) {
    const auto side = [](int count) { return std::vector<double>(count, values::box_weight(count)); };
    const std::vector<double> size = step.numbers("size");
    const auto width = static_cast<int>(size.front());
    const auto height = static_cast<int>(size.back());
    image.blur(side(height), side(width), values::box_gain(width, height), border_of(step));
}

void lower_gaussian(const Step& step, Builder& image) {
    const bool has_radius = step.argument("radius").kind == Literal::Kind::number;
    const double sigma = step.number("sigma");
    const std::vector<double> weights = values::gaussian_weights(
        sigma, has_radius ? static_cast<int>(step.number("radius")) : values::three_sigma(sigma));
    image.blur(weights, weights, 1, border_of(step));
}

void lower_unsharp(const Step& step, Builder& image) {
    const double sigma = step.number("sigma");
    image.unsharp(values::gaussian_weights(sigma, values::three_sigma(sigma)), step.number("amount"),
                  border_of(step));
}

void lower_bilateral(const Step& step, Builder& image) {
    image.bilateral(static_cast<int>(step.number("radius")), step.number("sigma_space"),
                    step.number("sigma_color"), border_of(step));
}

StepEffect box_effect(const Step& step, const StepInput& /*input*/) {
    return StepEffect::filter(!step.is_all("size", 1));
}

StepEffect window_effect(const Step& step, const StepInput& /*input*/) {
    const Literal& radius = step.argument("radius");
    return StepEffect::filter(radius.kind != Literal::Kind::number || radius.number > 0);
}

StepEffect unsharp_effect(const Step& step, const StepInput& /*input*/) {
    return StepEffect::filter(step.number("amount") != 0);
}

}  // namespace

std::vector<StepDefinition> blur_steps() {
    using enum Parameter::Kind;
    const Parameter sigma = {"sigma", number, "the standard deviation, in pixels", "", blur_sigma};
    return {
        {.name = "box",
         .help = "The mean of a window. Alpha is filtered too, and colour is weighted by alpha.",
         .example = "box(5)",
         .parameters = with_border({{"size", size, "the side of the window, in pixels", "", box_size}}),
         .sliders = {{"size", 1, 31, 2}},
         .lower = lower_box,
         .effect = box_effect},
        {.name = "gaussian",
         .help = "A Gaussian blur, sampled and normalised. Alpha is filtered too, and colour is weighted by "
                 "alpha.",
         .example = "gaussian(2)",
         .parameters = with_border({sigma,
                                    {"radius",
                                     number,
                                     "the radius at which the weights end; auto is ceil(3 sigma)",
                                     "auto",
                                     gaussian_radius,
                                     {"auto"}}}),
         .sliders = {{"sigma", 0.1, 20, 0.1}},
         .lower = lower_gaussian,
         .effect = window_effect},
        {.name = "unsharp",
         .help = "Sharpens by x + amount * (x - gaussian), on each colour channel alone.",
         .example = "unsharp(2, amount=1.5)",
         .parameters = with_border({sigma, {"amount", number, "the strength; 0 changes nothing", "1"}}),
         .sliders = {{"sigma", 0.1, 20, 0.1}, {"amount", 0, 5, 0.05}},
         .lower = lower_unsharp,
         .effect = unsharp_effect},
        {.name = "bilateral",
         .help = "Smooths and keeps edges: a mean whose weights fall with distance and with the Euclidean "
                 "difference in colour, each as a Gaussian.",
         .example = "bilateral(3, 2, 0.1)",
         .parameters = with_border(
             {{"radius", number, "the radius of the square window", "", bilateral_radius},
              {"sigma_space", number, "the standard deviation of distance, in pixels", "", ranges::positive},
              level({"sigma_color", number, "the standard deviation of colour, as a level", "",
                     ranges::positive})}),
         .sliders = {{"radius", 0, 10, 1}, {"sigma_space", 0.1, 10, 0.1}, {"sigma_color", 0.005, 0.5, 0.005}},
         .lower = lower_bilateral,
         .effect = window_effect},
    };
}

}  // namespace pixweld
