#include "syntax/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "steps/registry.hpp"
#include "syntax/scanner.hpp"

namespace pixweld {
namespace {

/// Matches the arguments of one call to the parameters of its step, by Python's rules.
class Binding {
public:
    Binding(const StepDefinition& step, const KernelReader& kernel_reader)
        : step_(step), kernel_reader_(kernel_reader), values_(step.parameters.size()) {}

    void read_argument(Scanner& scanner) {
        const std::size_t start = scanner.position();
        const std::optional<std::string_view> keyword = scanner.keyword();
        const std::size_t index = keyword ? index_of(*keyword, start) : next_index(start);
        const Parameter& parameter = step_.parameters[index];
        if (values_[index]) refuse(start, fmt::format("{} is given twice", parameter.name));
        Literal value = parameter.kind == Parameter::Kind::kernel ? kernel(scanner) : scanner.literal();
        check_argument(step_, parameter, value);
        value.length = scanner.position() - value.position;
        values_[index] = std::move(value);
    }

    /// Fills in the defaults. `start` is the position of the step's name, and `end` that of its closing
    /// parenthesis.
    Step finish(std::size_t start, std::size_t end) {
        Step step{&step_, {}, start, end + 1 - start};
        for (std::size_t n = 0; n < values_.size(); ++n) {
            const Parameter& parameter = step_.parameters[n];
            if (!values_[n]) {
                if (parameter.default_value.empty())
                    refuse(end, fmt::format("{} is missing", parameter.name));
                values_[n] = Scanner(parameter.default_value).literal();
                values_[n]->position = end;
            }
            step.arguments.push_back(std::move(*values_[n]));
        }
        if (step_.check != nullptr) step_.check(step);
        return step;
    }

private:
    Literal kernel(Scanner& scanner) const {
        if (!scanner.at_end() && !scanner.sees_one_of("[('\"")) {
            // The message shows the quoting, because a shell removes inner quotes of the same kind as the
            // outer ones.
            scanner.expected(fmt::format(
                "a list of rows, or a file's name in quotes, as in \"{}('kernel.txt')\"", step_.name));
        }
        const Literal value = scanner.literal();
        return value.kind == Literal::Kind::text ? kernel_reader_(step_, value) : value;
    }

    std::size_t index_of(std::string_view keyword, std::size_t start) {
        seen_keyword_ = true;
        const auto found = std::ranges::find(step_.parameters, keyword, &Parameter::name);
        if (found == step_.parameters.end())
            refuse(start, fmt::format("unknown parameter '{:.40}'", keyword));
        return static_cast<std::size_t>(found - step_.parameters.begin());
    }

    std::size_t next_index(std::size_t start) {
        if (seen_keyword_) refuse(start, "an argument without a name cannot follow one with a name");
        if (positional_ == values_.size()) refuse(start, "too many arguments");
        return positional_++;
    }

    [[noreturn]] void refuse(std::size_t position, std::string_view problem) const {
        throw ParseError{position, fmt::format("{}: {}; write {}", step_.name, problem, signature(step_))};
    }

    const StepDefinition& step_;
    const KernelReader& kernel_reader_;
    std::vector<std::optional<Literal>> values_;
    std::size_t positional_ = 0;
    bool seen_keyword_ = false;
};

Step parse_step(Scanner& scanner, const KernelReader& kernel_reader) {
    const std::size_t start = scanner.position();
    const std::string_view name = scanner.word();
    if (name.empty()) scanner.expected("the name of a step");
    const StepDefinition* definition = find_step(name);
    if (definition == nullptr) throw ParseError{start, unknown_step(name)};
    if (!scanner.accept('(')) scanner.expected(fmt::format("'(', as in {}", definition->example));

    Binding binding(*definition, kernel_reader);
    for (bool separated = true;; separated = scanner.accept(',')) {
        const std::size_t position = scanner.position();
        if (scanner.accept(')')) return binding.finish(start, position);
        if (!separated) scanner.expected("',' or ')'");
        binding.read_argument(scanner);
    }
}

std::vector<Step> parse_steps(std::string_view text, const KernelReader& kernel_reader) {
    Scanner scanner(text);
    std::vector<Step> steps;
    if (scanner.at_end()) return steps;
    do {
        if (steps.size() == max_steps) {
            throw ParseError{scanner.position(), fmt::format("a pipeline has at most {} steps", max_steps)};
        }
        steps.push_back(parse_step(scanner, kernel_reader));
    } while (scanner.accept('|'));
    if (!scanner.at_end()) scanner.expected("'|' before the next step");
    return steps;
}

std::size_t characters_in(std::string_view text) {
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

/// The text around `position`, on one line, with a caret under it.
std::string quote_with_caret(std::string_view text, std::size_t position) {
    constexpr std::size_t reach = 50;
    std::size_t begin = position - std::min(position, reach);
    std::size_t end = std::min(text.size(), position + reach);
    while (begin < position && is_continuation(text[begin])) ++begin;
    while (end > position && end < text.size() && is_continuation(text[end])) --end;

    const std::string_view lead = begin > 0 ? "..." : "";
    std::string line =
        fmt::format("{}{}{}", lead, text.substr(begin, end - begin), end < text.size() ? "..." : "");
    std::ranges::replace_if(
        line, [](unsigned char symbol) { return symbol < 0x20 || symbol == 0x7f; }, ' ');
    return fmt::format("  {}\n  {:>{}}", line, '^',
                       lead.size() + characters_in(text.substr(begin, position - begin)) + 1);
}

}  // namespace

PipelineError error_at(std::string_view text, const ParseError& mistake) {
    const std::size_t column = characters_in(text.substr(0, mistake.position)) + 1;
    return {fmt::format("pipeline, column {}: {}\n{}", column, mistake.message,
                        quote_with_caret(text, mistake.position)),
            column};
}

std::vector<Step> parse_pipeline(std::string_view text, const KernelReader& kernel_reader) {
    try {
        return parse_steps(text, kernel_reader);
    } catch (const ParseError& mistake) {
        throw error_at(text, mistake);
    }
}

}  // namespace pixweld
