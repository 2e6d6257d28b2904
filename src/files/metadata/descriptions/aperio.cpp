// Updates the description of an Aperio slide, which has a heading followed by `key = value` items:
//
//   Aperio Image Library v10.0.51
//   46920x33014 [0,100 46000x32914] (256x256) JPEG/RGB Q=30|AppMag = 20|MPP = 0.4990|Left = 25.69|Top = 23.45
//
// The second line gives the size of the scan, the part of it that the page holds, the tiles and the codec.
// A semicolon may follow, and then the headings of the files that this one was made from.
#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"
#include "files/metadata/descriptions/rules.hpp"
#include "files/metadata/tags/text_numbers.hpp"

namespace pixweld::descriptions {
namespace {

std::vector<std::string> pieces_of(std::string_view text, char separator) {
    std::vector<std::string> pieces(1);
    for (const char symbol : text) {
        if (symbol == separator) {
            pieces.emplace_back();
        } else {
            pieces.back() += symbol;
        }
    }
    return pieces;
}

bool names_codec(const std::string& word) {
    return word.starts_with("JPEG") || word.starts_with("J2K") || word.starts_with("Q=") || word == "RAW" ||
           word == "LZW";
}

/// Whether `word` is part of the geometry, such as "70x40", "[0,8", "64x32]", "(16x16)" or "->".
bool is_geometry_word(std::string_view word) {
    if (word.find_first_not_of("0123456789x,[]()->\r") != std::string_view::npos) return false;
    const std::size_t times = word.find('x');
    return word == "->" || word.starts_with('[') ||
           (times != std::string_view::npos && times + 1 < word.size() && is_digit(word[times + 1]));
}

std::string geometry_of(const Page& page) {
    const std::string size = fmt::format("{0}x{1} [0,0 {0}x{1}]", page.width, page.height);
    const Storage& storage = page.storage;
    return storage.tile_width > 0 ? fmt::format("{} ({}x{})", size, storage.tile_width, storage.tile_height)
                                  : size;
}

/// Updates the geometry in the heading. The codec and its quality are removed, because the samples are
/// re-encoded and no reader depends on these words.
std::string update_heading(std::string_view heading, const PageChange& change) {
    const std::size_t end = std::min(heading.find(';'), heading.size());
    std::vector<std::string> lines = pieces_of(heading.substr(0, end), '\n');
    bool has_geometry = false;
    for (std::string& line : lines) {
        std::vector<std::string> words;
        for (std::string& word : pieces_of(line, ' ')) {
            if (change.moves() && is_geometry_word(word)) {
                if (!std::exchange(has_geometry, true)) words.push_back(geometry_of(change.output));
            } else if (!names_codec(word) || &line == lines.data()) {
                words.push_back(std::move(word));
            }
        }
        line = fmt::to_string(fmt::join(words, " "));
    }
    return fmt::format("{}{}", fmt::join(lines, "\n"), heading.substr(end));
}

/// The key of a `key = value` item, in lower case.
std::string key_of(std::string_view item) {
    return lower_case(without_blanks(item.substr(0, item.find('='))));
}

/// Replaces an item's value, keeping its key and its spacing.
std::string with_value(std::string_view item, double value) {
    const std::size_t start = item.find_first_not_of(' ', item.find('=') + 1);
    return fmt::format("{}{:.10g}", item.substr(0, start), value);
}

std::optional<double> value_of(std::string_view item) { return number_in(item.substr(item.find('=') + 1)); }

/// Whether pixels stay square, apart from the rounding of the result's sides.
bool keeps_aspect(const PixelTransform& transform) {
    const auto side = static_cast<double>(std::min(transform.output.width, transform.output.height));
    return std::abs(span_of_pixel(transform, 0) / span_of_pixel(transform, 1) - 1) <= 1 / side;
}

}  // namespace

std::optional<std::string> update_aperio(std::string_view text, const PageChange& change) {
    const std::vector<std::string> items = pieces_of(text, '|');
    if (states_old_scale(items.front(), change.transform)) return std::nullopt;
    std::string result = update_heading(items.front(), change);
    const auto scale_item = std::ranges::find(items, "mpp", key_of);
    const std::optional<double> microns = scale_item == items.end() ? std::nullopt : value_of(*scale_item);
    const PixelTransform& transform = change.transform;
    const double span = span_of_pixel(transform, 0);

    for (const std::string& item : std::span(items).subspan(1)) {
        const std::string key = key_of(item);
        const std::optional<double> old = value_of(item);
        std::optional<double> value = old;
        if (old && (key == "mpp" || key == "appmag")) {
            if (!keeps_aspect(transform)) {
                change.findings.drop("size of a pixel (Aperio knows only square ones)", Cause::outdated);
                continue;
            }
            value = key == "mpp" ? *old * span : *old / span;
        } else if (old && (key == "left" || key == "top")) {
            // Left and Top are in millimetres, and Top increases upwards from the lower edge of the slide.
            const double pixels = key == "left" ? start_of_view(transform, 0) : -start_of_view(transform, 1);
            if (pixels != 0 && !microns) {
                change.findings.drop("position on the slide", Cause::outdated);
                continue;
            }
            value = *old + pixels * microns.value_or(0) / 1000;
        } else if (states_old_scale(item, transform)) {
            change.findings.drop("size of a pixel (Aperio)", Cause::outdated);
            continue;
        }
        result += '|' + (value == old ? item : with_value(item, *value));
    }
    return result;
}

}  // namespace pixweld::descriptions
