// The fuzz target for a pipeline's text: each step that parses must also parse back from its canonical text.
#include <algorithm>

#include "core/text.hpp"
#include "fuzz/targets.hpp"
#include "pixweld/error.hpp"
#include "runtime/kernel_file.hpp"
#include "syntax/parser.hpp"

namespace fuzz {
namespace {

bool same_value(const pixweld::Literal& a, const pixweld::Literal& b) {
    return a.kind == b.kind && a.number == b.number &&
           (a.kind != pixweld::Literal::Kind::text || a.text == b.text) &&
           std::ranges::equal(a.items, b.items, same_value);
}

}  // namespace

bool pipeline(std::string_view input) {
    // The name of a file of weights must not lead out of the current folder.
    if (pixweld::has_substring(input, "/")) return false;
    std::vector<pixweld::Step> steps;
    try {
        steps = pixweld::parse_pipeline(input, pixweld::read_kernel);
    } catch (const pixweld::PipelineError& error) {
        require(error.column() >= 1 && error.column() <= input.size() + 1, "a mistake is within the text");
        return false;
    }
    for (const pixweld::Step& step : steps) {
        const std::vector<pixweld::Step> again =
            pixweld::parse_pipeline(to_string(step), pixweld::read_kernel);
        require(again.size() == 1 && again[0].definition == step.definition &&
                    std::ranges::equal(again[0].arguments, step.arguments, same_value),
                "the text of a step gives that step");
    }
    return true;
}

}  // namespace fuzz
