#include "files/policy/file_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "codecs/sidecars/mask_file.hpp"
#include "core/fork_safety.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"
#include "files/metadata/metadata.hpp"
#include "files/metadata/tags/descriptions.hpp"
#include "files/metadata/tags/geospatial_tags.hpp"
#include "files/policy/array_axes.hpp"
#include "files/policy/format_choice.hpp"
#include "files/policy/frames/frame_settings.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/nodata_choice.hpp"
#include "files/policy/samples/gamma.hpp"
#include "files/policy/text_precision.hpp"
#include "files/run/bands/memory_budget.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"

namespace pixweld {
namespace {

bool requests_cog(const FileOptions& options, const FileContext& context) {
    return lower_case(options.format.value_or("")) == "cog" ||
           lower_case(context.output.extension().string()) == ".cog";
}

void make_cloud_optimized(Storage& storage) {
    storage.cloud_optimized = true;
    // One row of tiles is buffered for every overview level, so the next larger tile size would double the
    // memory.
    storage.tile_width = storage.tile_height = 256;
    if (storage.codec == Storage{}.codec)
        storage.compression = storage.compression.value_or(Compression::deflate);
}

/// Whether samples are probably class labels. Overviews must then pick samples, because averaging would
/// invent classes.
bool has_classes(const Page& page, std::span<const Resample> resamples) {
    return page.palette || (page.maximum != 0 && page.maximum < 255) ||
           std::ranges::any_of(resamples, [](const Resample& resample) {
               return resample.kind == Resample::Kind::resize && resample.only_copies();
           });
}

/// The output's Page, with the input's metadata still to be updated. `size` is that of the result.
Page output_page(const Page& input, const SamplePlan& sample_plan, const Plan& plan, Size size,
                 const FileOptions& options) {
    Page output = input;
    const Page& result = sample_plan.result;
    output.width = size.width;
    output.height = size.height;
    output.format = result.format;
    validate(output.width, output.height, output.format);
    if (output.row_size() > max_extent) throw FileError("the result is past the limit of 2 GiB a row");
    output.rgb = plan.effects.rgb.value_or(result.rgb) && !result.format.cmyk;
    output.nodata = result.nodata;
    output.maximum = result.maximum;
    output.palette = result.palette;
    output.has_mask = result.has_mask;
    output.nodata_pixel = result.nodata_pixel;
    output.color_key = result.color_key;
    output.storage.white_is_zero = result.storage.white_is_zero;
    output.storage.compression = options.compression;
    if (options.quality) output.storage.quality = *options.quality;
    output.storage.progressive = options.progressive;
    // Filtered samples vary smoothly, so a predictor helps compression even if the input had none.
    output.storage.uses_predictor |=
        plan.effects.changes_values && !plan.chain.is_pointwise() && !is_float(output.format.type);

    // The sample plan has already applied the profile or the gamma, and reports any loss itself.
    if (sample_plan.cmyk_becomes_rgb)
        std::erase_if(output.tags, [](const Tag& tag) { return tag.number == Tag::icc_profile; });
    if (sample_plan.applies_gamma)
        std::erase_if(output.png_chunks, [](const Tag& chunk) { return is_chunk(chunk, "gAMA"); });
    return output;
}

PageChange change_of(const Page& input, const Page& output, const SamplePlan& sample_plan, const Plan& plan,
                     const PixelTransform& transform, bool drops_pages, Findings& findings) {
    std::vector<int> sources = plan.channel_sources();
    sources.resize(static_cast<std::size_t>(output.format.channels));
    std::ranges::replace_if(
        sources, [&](int source) { return sample_plan.converts_colors || source >= input.format.channels; },
        -1);
    const bool is_yuv = (plan.input.is_yuv() || plan.output.is_yuv()) && plan.effects.changes_values;
    const bool changes_polarity = input.storage.white_is_zero != output.storage.white_is_zero;
    const bool changes_alpha_mode = plan.input.alpha != plan.output.alpha && plan.effects.changes_values;
    return {input,
            output,
            transform,
            std::move(sources),
            plan.keeps_channels() && !sample_plan.converts_colors &&
                output.format.channels == input.format.channels,
            changes_polarity               ? ValueEffect::remaps
            : is_yuv || changes_alpha_mode ? std::max(sample_plan.effect.values, ValueEffect::keeps)
                                           : sample_plan.effect.values,
            sample_plan.effect.keeps_encoding,
            sample_plan.gain,
            drops_pages,
            findings};
}

/// Decides which pages the output has. If the steps apply to one page while the others are copied unchanged,
/// returns that page.
std::optional<std::size_t> choose_pages(FilePlan& file_plan, bool holds_several_pages) {
    const std::vector<Page>& pages = file_plan.input.contents().pages;
    std::optional<std::size_t>& wanted = file_plan.only_page;
    if (file_plan.input.frames) {
        if (wanted && file_plan.context.replaces_input && file_plan.input.contents().frames != 1)
            file_plan.findings.lose("the result has none of its other frames");
        return std::nullopt;
    }
    if (wanted >= pages.size())
        throw FileError(
            fmt::format("there is no page {}: it has {}, numbered from 0", *wanted, pages.size()));
    if (pages.size() == 1) return std::nullopt;
    if (wanted && file_plan.context.replaces_input) {
        if (holds_several_pages) return std::exchange(wanted, std::nullopt);
        file_plan.findings.lose("the result has none of its other pages");
    }
    if (wanted || (holds_several_pages && !has_frames(file_plan.container))) return std::nullopt;
    if (std::all_of(pages.begin() + 1, pages.end(), std::mem_fn(&Page::is_attachment))) {
        file_plan.findings.drop("further pictures, such as a slide's label", Cause::container);
        wanted = 0;
    } else if (!holds_several_pages) {
        throw FileError(
            fmt::format("the output holds one page, not {}: choose one with `--page`, {}or write a {}TIFF",
                        pages.size(), file_plan.container == Container::npy ? "give `--axes pages`, " : "",
                        file_plan.container == Container::tiff ? "plain " : ""));
    }
    return std::nullopt;
}

/// Estimates the memory for per-page records and resize weights. The first few megabytes are counted as part
/// of the program, not of the file.
std::uint64_t table_bytes_of(std::size_t pages, std::span<const Resample> resamples, Size size) {
    constexpr std::uint64_t page_bytes = 4 << 10, weight_bytes = 50, uncounted_bytes = 8 << 20;
    std::uint64_t bytes = pages * page_bytes;
    for (const Resample& resample : resamples) {
        const Size before = std::exchange(size, resample.size_after(size));
        if (resample.kind == Resample::Kind::resize)
            bytes +=
                weight_bytes * (std::max(before.width, size.width) + std::max(before.height, size.height));
    }
    return bytes - std::min(bytes, uncounted_bytes);
}

void note_rescaling(const SamplePlan& sample_plan, const FileOptions& options,
                    std::vector<std::string>& notes) {
    const Format& from = sample_plan.source;
    const Format& to = sample_plan.target;
    const bool are_grey_levels =
        white_of(from) < 255 && sample_plan.stored.type == SampleType::u8 && !options.type;
    if (sample_plan.gain == 1 || from.is_yuv() || to.is_yuv() || are_grey_levels) return;
    notes.push_back(fmt::format(
        "{} samples were rescaled to {}: {} became {} (the keep-values option keeps the numbers)",
        type_name(sample_plan.stored), type_name(sample_plan.result.format), white_of(from), white_of(to)));
}

/// The empty pipeline, for pages that are copied unchanged. It is never destroyed, because plans point into
/// it.
const Pipeline& no_steps() {
    return fork_safe_static([] { return Pipeline(); });
}

}  // namespace

void check_sizes(Size size, std::span<const Resample> resamples, const FileOptions& options) {
    const auto check = [&](std::string_view subject) {
        if (size.width * size.height <= options.max_pixels) return;
        throw FileError(fmt::format("{}{}x{} is more than {} pixels; `--max-pixels` raises the limit",
                                    subject, size.width, size.height, options.max_pixels));
    };
    check("");
    for (const Resample& resample : resamples) {
        size = resample.size_after(size);
        check("resized to ");
    }
}

FilePlan::FilePlan(const Pipeline& pipeline, Input opened, std::optional<Container> chosen,
                   const FileOptions& options, FileContext file_context, Purpose purpose)
    : input(std::move(opened)),
      container(chosen.value_or(input.contents().container)),
      only_page(options.page),
      context(std::move(file_context)),
      findings(input.contents().findings) {
    const Contents& contents = input.contents();
    if (!contents.info.unsupported.empty()) throw FileError(contents.info.unsupported);
    if (contents.container == Container::text) choose_text_precision(*this, pipeline, options);
    const bool is_cog = container == Container::tiff && requests_cog(options, context);
    const bool holds_several_pages =
        container == Container::npy ? options.axes.has_value() : supports_multiple_pages(container);
    const std::optional<std::size_t> changed_page = choose_pages(*this, holds_several_pages && !is_cog);
    const bool holds_mask = container == Container::tiff || purpose != Purpose::file ||
                            (holds_mask_file(container) && !context.output.empty() && inputs().size() == 1);

    std::optional<SampleType> result_type = result_type_of(PipelineAccess::steps(pipeline));
    if (options.type || !holds_floats(container, context.output, options)) result_type.reset();

    std::vector<PageChange> changes;
    const FileOptions defaults;
    bool was_copied = false;
    for (const Page& page : inputs()) {
        const bool is_copied =
            changed_page ? outputs.size() != *changed_page : page.is_attachment && !only_page;
        const PipelineVariant even_sides_variant{.even_sides = has_even_sides(page.format, options)};
        const Pipeline& steps =
            is_copied ? no_steps() : PipelineAccess::variant(pipeline, even_sides_variant);
        const FileOptions page_options = is_copied     ? defaults
                                         : result_type ? with_result_type(options, *result_type, page)
                                                       : options;
        const int orientation = is_copied ? 1 : page.orientation;
        const std::vector<Resample> resamples =
            resamples_of(PipelineAccess::steps(PipelineAccess::variant(steps, {orientation})));
        check_sizes(page.size(), resamples, options);
        table_bytes = std::max(table_bytes, table_bytes_of(inputs().size(), resamples, page.size()));
        if (options.memory != 0) MemoryBudget::check(table_bytes, options.memory, /*is_chosen=*/true);
        outputs.reserve(inputs().size());

        const bool shares_plan = std::exchange(was_copied, is_copied) == is_copied && !changes.empty() &&
                                 can_share_sample_plan(changes.back().input, page);
        sample_plans.push_back(shares_plan ? sample_plans.back()
                                           : std::make_shared<SamplePlan>(plan_samples(
                                                 page, orientation,
                                                 {steps, page_options, contents.container, container, purpose,
                                                  contents.info.georeferenced, holds_mask, findings})));
        const SamplePlan& sample_plan = *sample_plans.back();
        const Plan& plan =
            PipelineAccess::plan(*sample_plan.pipeline, sample_plan.source, sample_plan.target, page.size());
        plans.push_back(&plan);
        if (!shares_plan) {
            for (const std::string& warning : plan.effects.warnings) findings.warn(warning);
        }

        const PixelTransform transform(resamples, page.size());
        Page& output =
            outputs.emplace_back(output_page(page, sample_plan, plan, transform.output, page_options));
        if (!is_copied) output.orientation = 1;
        output.overviews.nearest |= has_classes(output, resamples);
        output.storage.cloud_optimized &= inputs().size() == 1;
        if (is_cog && !output.storage.cloud_optimized) make_cloud_optimized(output.storage);
        changes.push_back(change_of(page, output, sample_plan, plan, transform,
                                    inputs().size() < contents.pages.size(), findings));
        update_tags(output, changes.back(), container);
        update_geospatial_tags(output, changes.back());
        pixels += page.width * page.height;
        output_pixels += output.width * output.height;
    }
    if (container == Container::npy) choose_array_axes(*this, options);
    update_descriptions(contents.pages, changes, outputs,
                        {resamples_of(PipelineAccess::steps(pipeline)), container, context, sidecars});
    plan_sidecars(input, outputs.front(), container, changes.front(), context, sidecars);
    if (input.frames && !only_page) {
        pixels *= contents.frames.value_or(0);
        outputs.front().count = contents.frames.value_or(std::numeric_limits<std::int64_t>::max());
    }
    if (is_framed()) plan_frames(*this, changes.front().transform, options);
    if (changed_page && changes[*changed_page].moves() && input.sidecars.world_transform)
        findings.lose("some pages lose their position on the ground, as one world file applies to them all");
    if (!result_type) note_rescaling(*sample_plans[changed_page.value_or(0)], options, notes);
    // Readers of Hamamatsu's NDPI infer from the extension alone that offsets are wider than in plain TIFF.
    if (lower_case(context.output.extension().string()) == ".ndpi")
        findings.lose("the result is a plain TIFF, which readers of NDPI open only if it is named .tif");
}

void FilePlan::run_frame(std::size_t page, const StreamTags& tags, const Task& frame,
                         const std::function<void(const Pipeline&, const Task&)>& run) const {
    if (!fields || !fields->needs_separate_fields(tags)) return run(*sample_plans[page]->pipeline, frame);
    fields->run_fields_separately(frame, run);
}

}  // namespace pixweld
