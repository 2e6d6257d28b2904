// Steps that change the size or move pixels.
#include "steps/families/geometry.hpp"

#include "core/fork_safety.hpp"
#include "core/formats.hpp"
#include "steps/families/families.hpp"
#include "steps/families/windows.hpp"

namespace pixweld {
namespace {

constexpr Range image_side = {" that is whole and from 1 to 2147483647", is_whole<1, max_extent>};
constexpr Range image_position = {" that is whole and from 0 to 2147483647", is_whole<0, max_extent>};
constexpr Range right_angle = {" that is 90, 180 or 270",
                               [](double value) { return value == 90 || value == 180 || value == 270; }};

bool is_given(const Step& step, std::string_view name) {
    return step.argument(name).kind == Literal::Kind::number;
}

/// The argument `name` as a number of pixels, or 0 for `auto`.
std::int64_t pixels_in(const Step& step, std::string_view name) {
    return is_given(step, name) ? static_cast<std::int64_t>(step.number(name)) : 0;
}

void check_resize(const Step& step) {
    const bool sized = is_given(step, "width") || is_given(step, "height");
    if (sized != is_given(step, "scale")) return;
    throw ParseError{step.argument("scale").position,
                     sized ? "resize: give a size or a scale, not both"
                           : "resize: give a width, a height, both, or a scale"};
}

std::vector<Resample> resize_of(const Step& step) {
    return {{.kind = Resample::Kind::resize,
             .width = pixels_in(step, "width"),
             .height = pixels_in(step, "height"),
             .scale = is_given(step, "scale") ? step.number("scale") : 0,
             .filter = chosen<ResizeFilter>(step, "filter", resize_filter_names)}};
}

std::vector<Resample> even_resize_of(const Step& step) {
    std::vector<Resample> resamples = resize_of(step);
    resamples.front().even_sides = true;
    return resamples;
}

std::vector<Resample> crop_of(const Step& step) {
    return {{Resample::Kind::crop, pixels_in(step, "width"), pixels_in(step, "height"), pixels_in(step, "x"),
             pixels_in(step, "y")}};
}

std::vector<Resample> flip_of(const Step& step) {
    return {
        {step.choice("direction") == "horizontal" ? Resample::Kind::flip_across : Resample::Kind::flip_down}};
}

std::vector<Resample> rotation_of(const Step& step) {
    using enum Resample::Kind;
    const double degrees = step.number("degrees");
    // 90 and 270 degrees are a transposition and a flip, and 180 degrees are both flips.
    return {{degrees == 180 ? flip_across : transpose}, {degrees == 90 ? flip_across : flip_down}};
}

void lower_resamples(const Step& step, Builder& image) {
    for (const Resample& resample : step.definition->resamples(step)) image.resample(resample);
}

StepEffect resample_effect(const Step& step, const StepInput& input) {
    const Size size{input.width, input.height};
    return StepEffect::filter(
        std::ranges::any_of(step.definition->resamples(step), [&](const Resample& resample) {
            return !resample.only_copies() && resample.size_after(size) != size;
        }));
}

}  // namespace

Step with_even_sides(Step step) {
    if (step.definition->resamples != resize_of) return step;
    // The definition is never destroyed, as steps point to it.
    step.definition = &fork_safe_static([&] {
        StepDefinition definition = *step.definition;
        definition.resamples = even_resize_of;
        return definition;
    });
    return step;
}

std::vector<StepDefinition> geometry_steps() {
    using enum Parameter::Kind;
    using enum Slider::Side;
    return {
        {.name = "resize",
         .help = "Changes the size, at any ratio on each axis. The filter widens when it reduces, so nothing "
                 "aliases. Alpha is filtered too, and colour is weighted by alpha.",
         .example = "resize(width=96)",
         .parameters =
             {{"width", number, "in pixels; auto keeps the aspect ratio", "auto", image_side, {"auto"}},
              {"height", number, "in pixels; auto keeps the aspect ratio", "auto", image_side, {"auto"}},
              {.name = "filter",
               .kind = choice,
               .help = "cubic is Catmull-Rom, area the exact coverage, and nearest copies samples",
               .default_value = "lanczos",
               .choices = {resize_filter_names.begin(), resize_filter_names.end()}},
              {"scale",
               number,
               "the factor for both sides, in place of a size",
               "auto",
               ranges::positive,
               {"auto"}}},
         .sliders = {{"width", 1, 2, 1, width, {"scale"}},
                     {"height", 1, 2, 1, height, {"scale"}},
                     {"scale", 0.01, 2, 0.01, none, {"width", "height"}}},
         .lower = lower_resamples,
         .effect = resample_effect,
         .check = check_resize,
         .resamples = resize_of},
        {.name = "crop",
         .help = "Keeps a rectangle, which must lie within the image.",
         .example = "crop(16, 8, 96, 64)",
         .parameters = {{"x", number, "the first column, counted from 0", "", image_position},
                        {"y", number, "the first row, counted from 0", "", image_position},
                        {"width", number, "in pixels", "", image_side},
                        {"height", number, "in pixels", "", image_side}},
         .sliders = {{"x", 0, 1, 1, width, {}, "width"},
                     {"y", 0, 1, 1, height, {}, "height"},
                     {"width", 1, 1, 1, width, {}, "x"},
                     {"height", 1, 1, 1, height, {}, "y"}},
         .lower = lower_resamples,
         .effect = resample_effect,
         .resamples = crop_of},
        {.name = "flip",
         .help = "Mirrors the image.",
         .example = "flip(horizontal)",
         .parameters = {{.name = "direction",
                         .kind = choice,
                         .help = "horizontal swaps left and right",
                         .choices = {"horizontal", "vertical"}}},
         .lower = lower_resamples,
         .effect = resample_effect,
         .resamples = flip_of},
        {.name = "rotate",
         .help = "Rotates the image clockwise.",
         .example = "rotate(90)",
         .parameters = {{"degrees", number, "the angle, clockwise", "", right_angle}},
         .sliders = {{.parameter = "degrees", .stops = {90, 180, 270}}},
         .lower = lower_resamples,
         .effect = resample_effect,
         .resamples = rotation_of},
    };
}

}  // namespace pixweld
