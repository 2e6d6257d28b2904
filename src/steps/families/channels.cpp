// Steps that pick and mix channels.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/fork_safety.hpp"
#include "lower/builder.hpp"
#include "pixweld/device/values/color.hpp"
#include "pixweld/error.hpp"
#include "steps/families/families.hpp"

namespace pixweld {
namespace {

void lower_gray(const Step& step, Builder& image) {
    if (image.color_channels() < 3) return;
    const std::string& name = step.choice("weights");
    using enum values::GrayWeights;
    const values::Triple weights = values::weights_of(name == "bt601"   ? bt601
                                                      : name == "bt709" ? bt709
                                                                        : mean);
    image.mix({{weights.begin(), weights.end()}}, {0});
}

void lower_channels(const Step& step, Builder& image) {
    const std::vector<double> order = step.numbers("order");
    image.pick({order.begin(), order.end()});
}

void lower_color_matrix(const Step& step, Builder& image) {
    const std::vector<std::vector<double>> rows = step.matrix("matrix");
    image.require_one_per_color(rows[0].size(), "each row of the matrix");
    image.mix(rows, step.numbers("offset"));
}

void check_color_matrix(const Step& step) {
    const Literal& offset = step.argument("offset");
    const std::size_t rows = step.argument("matrix").items.size();
    if (offset.kind != Literal::Kind::list || offset.items.size() == rows) return;
    throw ParseError{offset.position,
                     fmt::format("color_matrix: offset has {} values, but the matrix has {} rows",
                                 offset.items.size(), rows)};
}

StepEffect gray_effect(const Step& /*step*/, const StepInput& input) {
    return StepEffect::tone(input.colors < 3 ? ValueEffect::copies : ValueEffect::keeps);
}

StepEffect channels_effect(const Step& step, const StepInput& input) {
    std::vector<double> unchanged(static_cast<std::size_t>(input.channels));
    std::iota(unchanged.begin(), unchanged.end(), 0);
    return {.picks_channels = step.numbers("order") != unchanged};
}

StepEffect color_matrix_effect(const Step& step, const StepInput& /*input*/) {
    const std::vector<std::vector<double>> rows = step.matrix("matrix");
    bool is_identity = rows.size() == rows[0].size();
    for (std::size_t row = 0; row < rows.size() && is_identity; ++row)
        is_identity = rows[row][row] == 1 && std::ranges::count(rows[row], 0.0) + 1 == std::ssize(rows);
    using enum ValueEffect;
    return StepEffect::tone(!is_identity ? remaps : step.is_all("offset", 0) ? copies : shifts);
}

void lower_flatten(const Step& step, Builder& image) {
    const std::vector<double> color = step.numbers("background");
    image.flatten({color[0], color[1], color[2]}, step.number("clips") != 0);
}

}  // namespace

Step flatten_step(const std::array<double, 3>& background, bool clips) {
    // The definition is never destroyed, as steps point to it.
    const StepDefinition& definition = fork_safe_static([] {
        return StepDefinition{.name = "flatten",
                              .parameters = {{"background", Parameter::Kind::list}, {"clips"}},
                              .lower = lower_flatten};
    });
    Literal color{.kind = Literal::Kind::list};
    for (const double level : background) color.items.push_back({.number = level});
    return {&definition, {color, {.number = clips ? 1.0 : 0.0}}};
}

std::vector<StepDefinition> channel_steps() {
    using enum Parameter::Kind;
    return {
        {.name = "gray",
         .help = "Replaces the first three channels by their weighted sum and keeps the rest. Grey input "
                 "passes through.",
         .example = "gray(bt709)",
         .parameters = {{.name = "weights",
                         .kind = choice,
                         .help = "bt601 is 0.299 R + 0.587 G + 0.114 B",
                         .default_value = "bt601",
                         .choices = {"bt601", "bt709", "mean"}}},
         .lower = lower_gray,
         .effect = gray_effect},
        {.name = "channels",
         .help = "Picks, repeats and reorders channels, alpha included, and copies their samples exactly.",
         .example = "channels([2, 1, 0])",
         .parameters = {{"order", list, "the source of each channel of the result", "", ranges::channel}},
         .lower = lower_channels,
         .effect = channels_effect},
        {.name = "color_matrix",
         .help = "Mixes the colour channels: each row of the matrix makes one channel of the result.",
         .example = "color_matrix([[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]])",
         .parameters = {{"matrix", matrix, "a column for each colour channel of the input"},
                        level({"offset", per_channel,
                               "the level added to the result, where a list has one for each row", "0"})},
         .sliders = {{"offset", -1, 1, 0.005}},
         .lower = lower_color_matrix,
         .effect = color_matrix_effect,
         .check = check_color_matrix},
    };
}

}  // namespace pixweld
