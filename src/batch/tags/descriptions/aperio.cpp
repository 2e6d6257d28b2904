// An Aperio description has a heading, and then an item for each fact:
//
//   Aperio Image Library v10.0.51
//   46920x33014 [0,100 46000x32914] (256x256) JPEG/RGB Q=30|AppMag = 20|MPP = 0.4990|Left = 25.69|Top = 23.45
//
// The second line gives the size of the scan, the part of it that the page holds, the tiles and the codec.
// After a semicolon may come the headings of the files that this one was made from.
#include <fmt/format.h>

#include "batch/tags/descriptions/rules.hpp"
#include "batch/tags/written_numbers.hpp"
#include "core/text.hpp"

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

/// The words for the codec and its quality go, as the samples are coded anew. No reader depends on them.
std::string follow_heading(std::string_view heading, const PageChange& change) {
    const std::size_t end = std::min(heading.find(';'), heading.size());
    std::size_t start = heading.substr(0, end).find('\n');
    if (start == std::string_view::npos) return std::string(heading);
    ++start;
    std::vector<std::string> words = pieces_of(heading.substr(start, end - start), ' ');
    std::erase_if(words, [](const std::string& word) {
        return word.starts_with("JPEG") || word.starts_with("J2K") || word.starts_with("Q=") ||
               word == "RAW" || word == "LZW";
    });
    const Page& page = change.output;
    if (change.moves()) {
        words = {fmt::format("{0}x{1} [0,0 {0}x{1}]", page.width, page.height)};
        if (page.storage.tile_width > 0)
            words.push_back(fmt::format("({}x{})", page.storage.tile_width, page.storage.tile_height));
    }
    return fmt::format("{}{}{}", heading.substr(0, start), fmt::join(words, " "), heading.substr(end));
}

std::string key_of(std::string_view item) {
    std::string key(item.substr(0, item.find('=')));
    std::erase(key, ' ');
    return key;
}

std::optional<double> value_of(std::string_view item) { return number_in(item.substr(item.find('=') + 1)); }

/// Whether pixels stay square, but for the rounding of the result's sides.
bool keeps_aspect(const Placement& placement) {
    const auto side = static_cast<double>(std::min(placement.output.width, placement.output.height));
    return std::abs(span_of_pixel(placement, 0) / span_of_pixel(placement, 1) - 1) <= 1 / side;
}

}  // namespace

std::string follow_aperio(std::string_view text, const PageChange& change) {
    const std::vector<std::string> items = pieces_of(text, '|');
    std::string result = follow_heading(items.front(), change);
    const auto scale_item = std::ranges::find(items, "MPP", key_of);
    const std::optional<double> microns = scale_item == items.end() ? std::nullopt : value_of(*scale_item);
    const Placement& placement = change.placement;
    const double span = span_of_pixel(placement, 0);

    for (const std::string& item : std::span(items).subspan(1)) {
        const std::string key = key_of(item);
        const std::optional<double> old = value_of(item);
        std::optional<double> value = old;
        if (old && (key == "MPP" || key == "AppMag")) {
            if (!keeps_aspect(placement)) {
                change.findings.drop("size of a pixel (Aperio knows only square ones)", Cause::outdated);
                continue;
            }
            value = key == "MPP" ? *old * span : *old / span;
        } else if (old && (key == "Left" || key == "Top")) {
            // Both are in millimetres, and Top counts upwards from the lower edge of the slide.
            const double pixels = key == "Left" ? start_of_view(placement, 0) : -start_of_view(placement, 1);
            if (pixels != 0 && !microns) {
                change.findings.drop("position on the slide", Cause::outdated);
                continue;
            }
            value = *old + pixels * microns.value_or(0) / 1000;
        }
        result += value == old ? "|" + item : fmt::format("|{} = {:.10g}", key, *value);
    }
    return result;
}

}  // namespace pixweld::descriptions
