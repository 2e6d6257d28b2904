#include "files/policy/text_precision.hpp"

#include <fmt/format.h>

#include "codecs/text/text.hpp"
#include "core/formats.hpp"
#include "files/policy/samples/wide_types.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/effects.hpp"

namespace pixweld {
namespace {

bool is_text(Container container) { return container == Container::text || container == Container::csv; }

/// Whether the output will have a type that is more precise than f32.
bool takes_doubles(Container container, const text::Float32Losses& losses, const FileOptions& options) {
    if (options.type)
        return options.type == SampleType::f64 || (is_wide(*options.type) && options.keep_values);
    return is_text(container) ||
           (losses.need_doubles() && (container == Container::tiff || container == Container::npy));
}

/// Reports what reading as float32 loses. `computes` says that the steps do arithmetic, and so need float32.
void report_rounding(const text::Float32Losses& losses, bool computes, const FileOptions& options,
                     FilePlan& file_plan) {
    const char* const reason =
        computes ? "in which the steps compute" : "the type in which it is read for this output";
    if (!losses.too_large.empty())
        throw FileError(fmt::format("{} is beyond the range of float32, {}", losses.too_large, reason));
    // A user who chooses a narrower type expects rounding, so it is not reported.
    if (options.type && size_of(*options.type) < sizeof(float)) return;
    const bool would_replace = file_plan.context.replaces_input && (computes || !options.type);
    const std::string& cell = would_replace && losses.whole.empty() ? losses.rounded : losses.whole;
    if (!cell.empty()) {
        file_plan.findings.lose(fmt::format("{} is rounded to float32, {}", cell, reason));
    } else if (!losses.rounded.empty() && !computes && !options.type) {
        file_plan.notes.emplace_back(
            "numbers read from text were rounded to f32, which has about 7 digits (`--type f64` keeps them)");
    }
}

}  // namespace

void choose_text_precision(FilePlan& file_plan, const Pipeline& pipeline, const FileOptions& options) {
    // A preview plans from headers alone and has no text reader. It shows the type that the cells need.
    auto* const reader = dynamic_cast<text::MatrixReader*>(file_plan.input.pages.get());
    if (reader == nullptr) return;
    const Format doubles{SampleType::f64};
    const Size size = reader->contents().pages.front().size();
    const bool computes = !picks_samples(pipeline, doubles, size);
    if (computes || !takes_doubles(file_plan.container, reader->float32_losses(), options)) {
        report_rounding(reader->float32_losses(), computes, options, file_plan);
        return reader->choose(text::ReadMode::floats);
    }
    if (!is_text(file_plan.container) || options.type.value_or(SampleType::f64) != SampleType::f64)
        return reader->choose(text::ReadMode::doubles);
    const bool only_copies =
        effect_of(PipelineAccess::steps(pipeline), doubles, size).values == ValueEffect::copies;
    // A cell with more digits than a double holds is carried as a NaN, which a new nodata value could
    // replace.
    reader->choose(only_copies && !options.out_nodata ? text::ReadMode::every_digit
                                                      : text::ReadMode::checked_doubles);
}

}  // namespace pixweld
