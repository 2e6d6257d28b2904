#include "pixweld/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "core/float_environment.hpp"
#include "core/fork_safety.hpp"
#include "core/formats.hpp"
#include "ir/chroma_groups.hpp"
#include "pixweld/error.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/kernel_file.hpp"
#include "runtime/narrowing.hpp"
#include "runtime/pipeline_access.hpp"
#include "runtime/tasks.hpp"
#include "steps/families/families.hpp"
#include "steps/families/geometry.hpp"
#include "steps/lowering.hpp"
#include "syntax/parser.hpp"

namespace pixweld {

/// A pipeline's steps, and caches of what is derived from them: formats, variants, plans and executables.
/// Nothing is ever removed, so references into the caches stay valid.
class Pipeline::State {
public:
    explicit State(std::vector<Step> all) : steps(std::move(all)), resamples(resamples_of(steps)) {}

    /// A pipeline that runs on the compacted input of a region of interest.
    State(std::vector<Step> all, const RoiPlan& roi)
        : steps(std::move(all)), resamples(roi.resamples), roi_(roi.window) {}

    struct ResultFormats {
        Format natural;  ///< In the input's type.
        Format chosen;   ///< In the type that the steps ask for.
    };

    ResultFormats result_formats(const Format& input) {
        const std::lock_guard lock(mutex_);
        for (const auto& [known, results] : formats_) {
            if (known == input) return results;
        }
        validate(input);
        const Builder image = lower(steps, input);
        return formats_
            .emplace_back(input, ResultFormats{image.natural_format(), result_format_of(steps, image)})
            .second;
    }

    const Plan& plan(const Format& input, const Format& output, std::optional<Size> size) {
        if (roi_) return cached_plan(input, output, two_pass_resizes_among(resamples_of(steps), roi_->whole));
        const bool has_sizes = size && !resamples.empty();
        const TwoPassResizes two_pass_resizes =
            has_sizes ? two_pass_resizes_among(resamples, *size) : TwoPassResizes{};
        const Plan& plan = cached_plan(input, output, two_pass_resizes);
        if (has_sizes) validate_sizes(plan.chain, *size);
        return can_skip_chroma_filters(plan, size)
                   ? cached_plan(input, output, two_pass_resizes, /*nearest_chroma=*/true)
                   : plan;
    }

    const Executable& executable(const Plan& plan, Backend& backend) {
        const std::lock_guard lock(mutex_);
        std::unique_ptr<Executable>& executable = executables_[{&plan, &backend}];
        if (!executable) {
            std::unique_ptr<Executable> made = backend.prepare(plan.chain);
            executable =
                plan.converts_on_host() ? with_host_conversion(plan, std::move(made)) : std::move(made);
        }
        return *executable;
    }

    const Pipeline& variant(const PipelineVariant& wanted) {
        const std::lock_guard lock(mutex_);
        for (const auto& [known, pipeline] : variants_) {
            if (known == wanted) return pipeline;
        }
        return variants_.emplace_back(wanted, PipelineAccess::of(steps_of(wanted))).second;
    }

    const std::vector<Step> steps;
    const std::vector<Resample> resamples;

private:
    /// Throws a UsageError if an intermediate image of the chain is beyond the limits of size.
    static void validate_sizes(const OpChain& chain, Size size) {
        for (std::size_t n = 0; n < chain.operations.size(); ++n) {
            size = chain.operations[n].size_after(size);
            validate_size(size.width, size.height, chain.operations[n].channels * chain.widening);
        }
    }

    std::vector<Step> steps_of(const PipelineVariant& variant) const {
        // The steps that undo each of the TIFF orientations 1 to 8.
        static constexpr std::array orientation_steps = {"",
                                                         "flip(horizontal)",
                                                         "rotate(180)",
                                                         "flip(vertical)",
                                                         "rotate(90) | flip(horizontal)",
                                                         "rotate(90)",
                                                         "rotate(90) | flip(vertical)",
                                                         "rotate(270)"};
        std::vector<Step> all = parse_pipeline(
            orientation_steps.at(static_cast<std::size_t>(variant.orientation - 1)), read_kernel);
        std::ranges::move(parse_pipeline(variant.prepended, read_kernel), std::back_inserter(all));
        for (Step& step : all) step.is_added = true;
        std::ranges::copy_if(steps, std::back_inserter(all), [&](const Step& step) {
            return !variant.only_geometry || step.definition->resamples != nullptr;
        });
        std::ranges::move(parse_pipeline(variant.appended, read_kernel), std::back_inserter(all));
        if (variant.background) all.push_back(flatten_step(*variant.background, variant.clips));
        if (variant.even_sides) std::ranges::transform(all, all.begin(), with_even_sides);
        return all;
    }

    const Plan& cached_plan(const Format& input, const Format& output, const TwoPassResizes& two_pass_resizes,
                            bool nearest_chroma = false) {
        const std::lock_guard lock(mutex_);
        std::list<Plan>& plans = plans_[two_pass_resizes][nearest_chroma ? 1 : 0];
        for (const Plan& plan : plans) {
            if (plan.input == input && plan.output == output) return plan;
        }
        validate(input);
        validate(output);
        const DefaultFloatEnvironment environment;
        const auto resolved = [&](Format format) {
            if (nearest_chroma) format.yuv.chroma = ChromaFilter::nearest;
            return format;
        };
        Plan plan = lower(steps, resolved(input), two_pass_resizes, output.is_yuv()).finish(resolved(output));
        plan.input = input;
        plan.output = output;
        if (roi_) restrict_to_roi(*roi_, plan.chain);
        return plans.emplace_back(std::move(plan));
    }

    const std::optional<Roi> roi_;
    ForkSafeMutex mutex_;
    std::vector<std::pair<Format, ResultFormats>> formats_;
    std::list<std::pair<PipelineVariant, Pipeline>> variants_;
    /// The array is indexed by whether chroma is forced to the nearest sample.
    std::map<TwoPassResizes, std::array<std::list<Plan>, 2>> plans_;
    std::map<std::pair<const Plan*, const Backend*>, std::unique_ptr<Executable>> executables_;
};

namespace {

/// The tasks of a call that share their plan.
struct TaskGroup {
    const Plan* plan;
    std::vector<Task> tasks;
};

}  // namespace

Pipeline::Pipeline() : Pipeline(std::string_view()) {}

Pipeline::Pipeline(std::string_view text)
    : Pipeline(std::make_shared<State>(parse_pipeline(text, read_kernel))) {}

Pipeline::Pipeline(std::shared_ptr<State> state) : state_(std::move(state)) {}

Pipeline operator|(const Pipeline& first, const Pipeline& second) {
    std::vector<Step> steps = first.state_->steps;
    steps.insert(steps.end(), second.state_->steps.begin(), second.state_->steps.end());
    if (steps.size() > max_steps) throw UsageError(fmt::format("a pipeline has at most {} steps", max_steps));
    return Pipeline(std::make_shared<Pipeline::State>(std::move(steps)));
}

std::string Pipeline::text() const {
    std::string text;
    for (const Step& step : state_->steps) text.append(text.empty() ? "" : " | ").append(to_string(step));
    return text;
}

Format Pipeline::output_format(const Format& input) const { return state_->result_formats(input).chosen; }

Size Pipeline::output_size(Size input) const {
    validate_size(input.width, input.height, 1);
    for (const Resample& resample : state_->resamples) {
        input = resample.size_after(input);
        validate_size(input.width, input.height, 1);
    }
    return input;
}

Size Pipeline::output_size(Size input, const Format& from, const Format& to) const {
    return PipelineAccess::for_formats(*this, from, to).output_size(input);
}

std::vector<std::string> Pipeline::warnings(const Format& input, const Format& output) const {
    return state_->plan(input, output, {}).effects.warnings;
}

void Pipeline::run(const ConstView& input, const View& output, const RunOptions& options) const {
    run(std::span(&input, 1), std::span(&output, 1), options);
}

void Pipeline::run(std::span<const ConstView> inputs, std::span<const View> outputs,
                   const RunOptions& options) const {
    if (inputs.size() != outputs.size()) {
        throw UsageError(fmt::format("there are {} inputs but {} outputs", inputs.size(), outputs.size()));
    }

    // Everything is checked before anything is written.
    std::vector<TaskGroup> groups;
    for (std::size_t n = 0; n < inputs.size(); ++n) {
        const Pipeline& sized = PipelineAccess::for_views(*this, inputs[n], outputs[n]);
        const Task task = checked_task(inputs[n], outputs[n], sized.output_size(size_of(inputs[n])));
        const Plan* plan = &sized.state_->plan(task.input.format, task.output.format, size_of(task.input));
        auto group = std::ranges::find(groups, plan, &TaskGroup::plan);
        if (group == groups.end()) {
            group = groups.insert(group, {plan, {}});
            if (groups.size() == 1) group->tasks.reserve(inputs.size());
        }
        if (task.input.width == 0 || task.input.height == 0) continue;
        group->tasks.push_back(task);
    }
    std::erase_if(groups, [](const TaskGroup& group) { return group.tasks.empty(); });
    std::vector<const Executable*> executables;
    executables.reserve(groups.size());
    for (const TaskGroup& group : groups) {
        executables.push_back(
            &state_->executable(*group.plan, choose_backend({&group.plan, 1}, group.tasks, options)));
    }

    for (std::size_t n = 0; n < groups.size(); ++n) executables[n]->run(groups[n].tasks, options);
}

Pipeline PipelineAccess::of(std::vector<Step> steps) {
    return Pipeline(std::make_shared<Pipeline::State>(std::move(steps)));
}

std::span<const Step> PipelineAccess::steps(const Pipeline& pipeline) { return pipeline.state_->steps; }

Format PipelineAccess::natural_format(const Pipeline& pipeline, const Format& input) {
    return pipeline.state_->result_formats(input).natural;
}

const Pipeline& PipelineAccess::variant(const Pipeline& pipeline, const PipelineVariant& variant) {
    return variant == PipelineVariant{} ? pipeline : pipeline.state_->variant(variant);
}

const Pipeline& PipelineAccess::for_formats(const Pipeline& pipeline, const Format& input,
                                            const Format& output) {
    const bool rounds = (is_subsampled(input) || is_subsampled(output)) &&
                        std::ranges::any_of(pipeline.state_->resamples, &Resample::derives_a_side);
    return rounds ? variant(pipeline, {.even_sides = true}) : pipeline;
}

const Pipeline& PipelineAccess::for_views(const Pipeline& pipeline, const ConstView& input,
                                          const View& output) {
    const Pipeline& even = for_formats(pipeline, input.format, output.format);
    const auto fills_output = [&](const Pipeline& steps) {
        try {
            return steps.output_size(size_of(input)) == size_of(output);
        } catch (const UsageError&) {
            return false;  // A crop may fit the result of only one of the two roundings.
        }
    };
    return &even == &pipeline || fills_output(even) || !fills_output(pipeline) ? even : pipeline;
}

const Plan& PipelineAccess::plan(const Pipeline& pipeline, const Format& input, const Format& output,
                                 std::optional<Size> size) {
    return pipeline.state_->plan(input, output, size);
}

Pipeline PipelineAccess::for_roi(const Pipeline& pipeline, const RoiPlan& roi) {
    if (roi.resamples.empty()) return pipeline;
    return Pipeline(std::make_shared<Pipeline::State>(pipeline.state_->steps, roi));
}

const Executable& PipelineAccess::executable(const Pipeline& pipeline, const Plan& plan, Backend& backend) {
    return pipeline.state_->executable(plan, backend);
}

void PipelineAccess::run(const Pipeline& pipeline, const Task& task, const RunOptions& options) {
    const Plan* chosen = &plan(pipeline, task.input.format, task.output.format, task.whole_input());
    executable(pipeline, *chosen, choose_backend({&chosen, 1}, {&task, 1}, options)).run({&task, 1}, options);
}

}  // namespace pixweld
