#include "files/run/array_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/fork_safety.hpp"
#include "core/numbers.hpp"
#include "core/views.hpp"
#include "files/policy/loss_policy.hpp"
#include "files/policy/nodata_choice.hpp"
#include "pixweld/error.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/pipeline_access.hpp"
#include "steps/lowering.hpp"

namespace pixweld {
namespace {

/// A view of the same bytes that claims to have `format`. Whether it is planar does not change.
template <class Data>
BasicView<Data> relabelled(BasicView<Data> view, Format format) {
    format.planar = view.format.planar;
    view.format = format;
    return view;
}

/// Copies an image to another format or memory, by running the empty pipeline.
void change_layout(const ConstView& source, const View& target, const RunOptions& options) {
    fork_safe_static([] { return Pipeline(); }).run(source, target, options);
}

/// Applies `converters` to a whole interleaved image, in parallel. Either mask may be null.
void convert_image(const PixelConverters& converters, const ConstView& source, const std::uint8_t* mask,
                   const View& target, std::uint8_t* result_mask, int threads) {
    const std::int64_t width = source.width;
    const auto rows = count_that_fits<std::int64_t>(1 << 16, width);
    const auto pieces = static_cast<std::size_t>((source.height + rows - 1) / rows);
    platform::parallel_for(pieces, platform::thread_count(threads), [&](std::size_t piece) {
        const std::int64_t first = static_cast<std::int64_t>(piece) * rows;
        std::vector<std::uint8_t> line(static_cast<std::size_t>(width));
        for (std::int64_t y = first; y < std::min(first + rows, source.height); ++y) {
            if (mask != nullptr) std::copy_n(mask + y * width, width, line.begin());
            convert_pixels(converters, {row_of(source, y), row_of(target, y), line.data(), line.size()});
            if (result_mask != nullptr) store_mask(line, result_mask + y * width);
        }
    });
}

}  // namespace

void store_mask(std::span<const std::uint8_t> mask, std::uint8_t* target) {
    std::ranges::transform(mask, target, [](std::uint8_t byte) { return byte != 0; });
}

Page page_of(Size size, const Format& format, const SampleInfo& sample_info) {
    Page page{size.width, size.height, format};
    if (format.nodata) page.nodata = fmt::to_string(*format.nodata);
    page.format.nodata.reset();
    page.format.white = 0;
    page.maximum = sample_info.maximum;
    page.has_mask = sample_info.has_mask;
    page.nodata_pixel = sample_info.nodata_pixel;
    return page;
}

ArrayPlan::ArrayPlan(const Pipeline& pipeline, Size size, const Format& format, const SampleInfo& sample_info,
                     FileOptions options) {
    options.alpha.reset();
    options.nodata.reset();
    const Page page = page_of(size, format, sample_info);
    if (const auto type = result_type_of(PipelineAccess::steps(pipeline)); type && !options.type)
        options = with_result_type(options, *type, page);
    Findings findings;
    try {
        sample_plan_ = plan_samples(page, /*orientation=*/1,
                                    {pipeline, options, Container::npy, Container::npy, Purpose::array,
                                     /*is_georeferenced=*/false, /*holds_mask=*/true, findings});
    } catch (const FileError& error) {
        throw UsageError(error.what());
    }
    for (const std::string& warning :
         sample_plan_.pipeline->warnings(sample_plan_.source, sample_plan_.target))
        findings.warn(warning);
    warnings_ = warnings_of(findings, Container::npy);
}

void ArrayPlan::run(const ConstView& input, const std::uint8_t* mask, const View& output,
                    std::uint8_t* result_mask, const RunOptions& options) const {
    const auto image_for = [](std::optional<Image>& image, Size size, const Format& format) {
        return image.emplace(size.width, size.height, format).view();
    };
    std::optional<Image> interleaved, converted_input, computed, converted_output;

    ConstView source = input;
    if (!sample_plan_.input_converters.empty()) {
        if (input.format.planar) {
            const Format samples{input.format.type, input.format.channels};
            source = image_for(interleaved, size_of(input), samples);
            change_layout(relabelled(input, samples), interleaved->view(), options);
        }
        const View converted = image_for(converted_input, size_of(input), sample_plan_.source);
        convert_image(sample_plan_.input_converters, source, mask, converted, nullptr, options.threads);
        source = converted;
    }
    source = relabelled(source, sample_plan_.source);

    const bool has_result_format = relabelled(output, result_format()).format == output.format;
    if (sample_plan_.output_converters.empty() && has_result_format)
        return sample_plan_.pipeline->run(source, output, options);
    View result = image_for(computed, size_of(output), sample_plan_.target);
    sample_plan_.pipeline->run(source, result, options);
    converted_input.reset();

    if (!sample_plan_.output_converters.empty()) {
        const bool is_direct = has_result_format && !output.format.planar && output.memory != Memory::device;
        const View target =
            is_direct ? output : image_for(converted_output, size_of(output), result_format());
        convert_image(sample_plan_.output_converters, result, nullptr, target, result_mask, options.threads);
        if (is_direct) return;
        result = target;
    }
    change_layout(result, output, options);
}

}  // namespace pixweld
