// Heuristics for free-text descriptions, which are kept unless they state an image size or a pixel size that
// has changed.
#include <fmt/format.h>

#include "core/text.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions {
namespace {

/// Converts `text` to lower case and removes spaces and punctuation, so that `"Pixel_Size": 2` and
/// `<PixelSize>2` match the same phrase. A space is kept between two numbers.
std::string normalized_text(std::string_view text) {
    std::string result;
    bool skipped = false;
    for (const char symbol : lower_case(text)) {
        if (has_substring(" \t_-:=\"'>()[]", {&symbol, 1})) {
            skipped = true;
            continue;
        }
        if (skipped && is_digit(symbol) && !result.empty() && is_digit(result.back())) result += ' ';
        result += symbol;
        skipped = false;
    }
    return result;
}

/// Whether `phrase` occurs in `text`, other than as part of a longer number at either end.
bool has_phrase(std::string_view text, const std::string& phrase) {
    for (std::size_t at = text.find(phrase); at != std::string_view::npos; at = text.find(phrase, at + 1)) {
        const std::size_t end = at + phrase.size();
        const bool starts = at == 0 || !is_digit(text[at - 1]) || !is_digit(phrase.front());
        if (starts && (end == text.size() || !is_digit(text[end]))) return true;
    }
    return false;
}

bool states_size(std::string_view text, Size size, Size result) {
    const auto has_side = [&](std::initializer_list<std::string_view> keys, std::int64_t side) {
        return std::ranges::any_of(
            keys, [&](std::string_view key) { return has_phrase(text, fmt::format("{}{}", key, side)); });
    };
    const auto has_pair = [&](std::string_view times) {
        return has_phrase(text, fmt::format("{}{}{}", size.width, times, size.height)) ||
               has_phrase(text, fmt::format("{}{}{}", size.height, times, size.width));
    };
    return has_pair("x") || has_pair("\u00d7") ||
           (size.width != result.width &&
            has_side({"width", "sizex", "columns", "cols", "pixelsperline"}, size.width)) ||
           (size.height != result.height &&
            has_side({"height", "sizey", "rows", "linesperframe"}, size.height));
}

/// Whether the text has a term for the pixel size with a digit nearby.
bool states_scale(std::string_view text) {
    constexpr std::size_t reach = 12;
    for (const std::string_view key : {"pixelsize", "pixelwidth", "pixelspacing", "voxelsize", "physicalsize",
                                       "perpixel", "m/pixel", "m/px", "pixels/", "px/"}) {
        for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
            const std::string_view near = text.substr(at - std::min(at, reach), key.size() + 2 * reach);
            if (std::ranges::any_of(near, is_digit)) return true;
        }
    }
    return false;
}

/// Whether the text has the word MPP (microns per pixel), MPPX or MPPY with a digit nearby.
bool states_microns_per_pixel(std::string_view original) {
    constexpr std::size_t reach = 12;
    const std::string text = ' ' + lower_case(original) + "  ";
    const auto is_in_word = [&](std::size_t at) { return is_letter(text[at]) && text[at] != '_'; };
    for (std::size_t at = text.find("mpp"); at != std::string::npos; at = text.find("mpp", at + 1)) {
        const std::size_t end = at + (text[at + 3] == 'x' || text[at + 3] == 'y' ? 4 : 3);
        const std::string near = text.substr(at - std::min(at, reach), 3 + 2 * reach);
        if (!is_in_word(at - 1) && !is_in_word(end) && std::ranges::any_of(near, is_digit)) return true;
    }
    return false;
}

}  // namespace

bool states_old_scale(std::string_view text, const PixelTransform& transform) {
    const bool rescales = span_of_pixel(transform, 0) != 1 || span_of_pixel(transform, 1) != 1;
    return rescales && (states_scale(normalized_text(text)) || states_microns_per_pixel(text));
}

bool states_old_geometry(std::string_view text, const PixelTransform& transform) {
    return (transform.input != transform.output &&
            states_size(normalized_text(text), transform.input, transform.output)) ||
           states_old_scale(text, transform);
}

}  // namespace pixweld::descriptions
