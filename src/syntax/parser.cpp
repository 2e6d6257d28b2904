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
class ArgumentBinder {
public:
    ArgumentBinder(const StepDefinition& step, const KernelReader& kernel_reader)
        : step_(step), kernel_reader_(kernel_reader), values_(step.parameters.size()) {}

    void read_argument(Scanner& scanner) {
        const std::size_t start = scanner.position();
        const std::optional<std::string_view> keyword = scanner.keyword();
        const std::size_t index = keyword ? index_of(*keyword, start) : next_positional_index(start);
        const Parameter& parameter = step_.parameters[index];
        if (values_[index]) refuse(start, fmt::format("{} is given twice", parameter.name));
        Literal value =
            parameter.kind == Parameter::Kind::kernel ? read_kernel_argument(scanner) : scanner.literal();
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
    /// Reads a matrix, or the quoted name of a file, which it replaces by the matrix in that file.
    Literal read_kernel_argument(Scanner& scanner) const {
        if (!scanner.at_end() && !scanner.next_is_one_of("[('\"")) {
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

    std::size_t next_positional_index(std::size_t start) {
        if (seen_keyword_) refuse(start, "an argument without a name cannot follow one with a name");
        if (positional_count_ == values_.size()) refuse(start, "too many arguments");
        return positional_count_++;
    }

    [[noreturn]] void refuse(std::size_t position, std::string_view problem) const {
        throw ParseError{position, fmt::format("{}: {}; write {}", step_.name, problem, signature(step_))};
    }

    const StepDefinition& step_;
    const KernelReader& kernel_reader_;
    std::vector<std::optional<Literal>> values_;  ///< One for each parameter; unset until it is given.
    std::size_t positional_count_ = 0;
    bool seen_keyword_ = false;
};

Step parse_step(Scanner& scanner, const KernelReader& kernel_reader) {
    const std::size_t start = scanner.position();
    const std::string_view name = scanner.word();
    if (name.empty()) scanner.expected("the name of a step");
    const StepDefinition* definition = find_step(name);
    if (definition == nullptr) throw ParseError{start, unknown_step_message(name)};
    if (!scanner.accept('(')) scanner.expected(fmt::format("'(', as in {}", definition->example));

    ArgumentBinder binder(*definition, kernel_reader);
    for (bool separated = true;; separated = scanner.accept(',')) {
        const std::size_t position = scanner.position();
        if (scanner.accept(')')) return binder.finish(start, position);
        if (!separated) scanner.expected("',' or ')'");
        binder.read_argument(scanner);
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

std::size_t utf8_length(std::string_view text) {
    return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_utf8_continuation));
}

/// The text around `position`, on one line, with a caret under it.
std::string quote_with_caret(std::string_view text, std::size_t position) {
    constexpr std::size_t context_bytes = 50;
    std::size_t begin = position - std::min(position, context_bytes);
    std::size_t end = std::min(text.size(), position + context_bytes);
    while (begin < position && is_utf8_continuation(text[begin])) ++begin;
    while (end > position && end < text.size() && is_utf8_continuation(text[end])) --end;

    const std::string_view lead = begin > 0 ? "..." : "";
    std::string line =
        fmt::format("{}{}{}", lead, text.substr(begin, end - begin), end < text.size() ? "..." : "");
    std::ranges::replace_if(
        line, [](unsigned char symbol) { return symbol < 0x20 || symbol == 0x7f; }, ' ');
    return fmt::format("  {}\n  {:>{}}", line, '^',
                       lead.size() + utf8_length(text.substr(begin, position - begin)) + 1);
}

}  // namespace

PipelineError to_pipeline_error(std::string_view text, const ParseError& error) {
    const std::size_t column = utf8_length(text.substr(0, error.position)) + 1;
    return {fmt::format("pipeline, column {}: {}\n{}", column, error.message,
                        quote_with_caret(text, error.position)),
            column};
}

std::vector<Step> parse_pipeline(std::string_view text, const KernelReader& kernel_reader) {
    try {
        return parse_steps(text, kernel_reader);
    } catch (const ParseError& error) {
        throw to_pipeline_error(text, error);
    }
}

}  // namespace pixweld
