#include "files/facade/observed_pixels.hpp"

#include "files/facade/plain_images.hpp"
#include "files/policy/samples/palettes.hpp"
#include "files/policy/samples/picture_converters.hpp"

namespace pixweld {

ObservedPixels::ObservedPixels(const Page& page, const Format& stored)
    : size_(page.size()), orientation_(page.orientation), format_(stored) {
    if (page.palette) {
        to_colors_ = {palette_converter(stored, *with_transparent_entry(page.palette, stored.nodata))};
    } else if (page.storage.white_is_zero) {
        to_colors_ = {inversion_converter(stored, stored.type, inverted_nodata(stored))};
    } else if (!page.color_key.empty()) {
        to_colors_ = {color_key_converter(stored, page.color_key)};
    }
    if (!to_colors_.empty()) format_ = to_colors_.back().to;
}

ObservedPixels ObservedPixels::of_input(const FilePlan& file_plan) {
    const Page& page = file_plan.inputs().front();
    if (!file_plan.is_framed()) return {page, file_plan.sample_plans.front()->stored};
    // Whole frames are observed as the steps receive them, with any palette already resolved.
    return {Page{.width = page.width, .height = page.height, .orientation = page.orientation},
            file_plan.sample_plans.front()->source};
}

ObservedPixels ObservedPixels::of_output(const FilePlan& file_plan) {
    return {file_plan.outputs.front(), file_plan.sample_plans.front()->result.format};
}

ConstView ObservedPixels::viewable(std::size_t page, ConstView rows, std::optional<Image>& buffer) const {
    if (plain_format(rows.format) != rows.format) rows = buffer.emplace(plain_copy(rows, 1)).view();
    if (to_colors_.empty() || page != 0) return rows;
    const Image colors(rows.width, rows.height, format_);
    for (std::int64_t y = 0; y < rows.height; ++y) {
        convert_pixels(to_colors_, {row_of(rows, y), row_of(colors.view(), y), nullptr,
                                    static_cast<std::size_t>(rows.width)});
    }
    return buffer.emplace(colors).view();
}

}  // namespace pixweld
