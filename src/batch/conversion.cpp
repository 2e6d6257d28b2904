#include "batch/conversion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/formats.hpp"
#include "pixweld/error.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

Format input_format(const Page& page, const FileOptions& options) {
    Format format = page.format;
    // An image with no channel to spare has no alpha, whatever the option says of the rest of a batch.
    if (options.alpha && format.channels > (page.rgb ? 3 : 1)) format.alpha = *options.alpha;
    if (format.alpha == Alpha::none) format.alpha_channel = -1;
    return format;
}

bool stays_true(const Tag& tag, const Page& input, const Page& output, const Plan& plan) {
    switch (tag.describes) {
        case Tag::Describes::nothing_that_changes: return true;
        case Tag::Describes::color_model: return input.rgb == output.rgb;
        case Tag::Describes::layout:
            return input.format.type == output.format.type && input.format.channels == output.format.channels;
        case Tag::Describes::bands: return input.format.type == output.format.type && plan.keeps_channels();
        case Tag::Describes::values: break;
    }
    return plan.is_identity();
}

/// Takes the items such as STATISTICS_MEAN out of GDAL's XML about the bands.
void drop_statistics(Tag& tag) {
    constexpr std::string_view opening = "<Item name=\"STATISTICS_";
    constexpr std::string_view closing = "</Item>";
    std::string_view rest(reinterpret_cast<const char*>(tag.data.data()), tag.data.size());
    std::vector<std::byte> kept;
    while (!rest.empty()) {
        const std::size_t start = rest.find(opening);
        const std::size_t end = rest.find(closing, start);
        const bool found = end != std::string_view::npos;
        std::ranges::copy(std::as_bytes(std::span(found ? rest.substr(0, start) : rest)),
                          std::back_inserter(kept));
        rest.remove_prefix(found ? end + closing.size() : rest.size());
    }
    tag.count = static_cast<std::uint32_t>(kept.size());
    tag.data = std::move(kept);
}

Page output_page(const Page& input, const Plan& plan, const FileOptions& options,
                 std::set<std::string>& stale) {
    Page output = input;
    output.format = plan.output;
    output.rgb = plan.effects.rgb.value_or(input.rgb);
    output.storage.compression = options.compression;
    if (options.ignore_nodata) output.nodata.reset();
    if (output.nodata && plan.effects.changes_values) {
        throw FileError(
            fmt::format("it declares nodata ({:.40}), which steps and --type do not support: they would turn "
                        "it into data; "
                        "--nodata none treats it as an ordinary value",
                        *output.nodata));
    }
    std::erase_if(output.tags, [&](const Tag& tag) {
        if (stays_true(tag, input, output, plan)) return false;
        stale.insert(tag.name);
        return true;
    });
    for (Tag& tag : output.tags) {
        if (tag.describes == Tag::Describes::bands && tag.type == Tag::text && !plan.is_identity())
            drop_statistics(tag);
    }
    return output;
}

}  // namespace

Conversion::Conversion(const Pipeline& pipeline, const std::filesystem::path& input,
                       const FileOptions& options)
    : reader(open_reader(input)), warnings(reader->contents().warnings) {
    const Contents& contents = reader->contents();
    if (!contents.info.unsupported.empty()) throw FileError(contents.info.unsupported);

    std::set<std::string> stale;
    for (const Page& page : contents.pages) {
        if (page.width * page.height > options.max_pixels) {
            throw FileError(fmt::format("{}x{} is more than {} pixels; --max-pixels raises the limit",
                                        page.width, page.height, options.max_pixels));
        }
        const Format source = input_format(page, options);
        if (plans.empty() || plans.back()->input != source) {
            Format target = pipeline.output_format(source);
            target.type = options.type.value_or(target.type);
            plans.push_back(&PipelineAccess::plan(pipeline, source, target));
            std::ranges::copy(plans.back()->effects.warnings, std::back_inserter(warnings));
        } else {
            plans.push_back(plans.back());
        }
        validate(page.width, page.height, plans.back()->output);
        outputs.push_back(output_page(page, *plans.back(), options, stale));
        pixels += page.width * page.height;
    }
    if (!stale.empty()) {
        warnings.push_back(
            fmt::format("tags not kept, as they describe the input: {}", fmt::join(stale, ", ")));
    }
}

}  // namespace pixweld
