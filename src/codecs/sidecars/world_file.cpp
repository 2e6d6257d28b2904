#include "codecs/sidecars/world_file.hpp"

#include <fmt/format.h>

#include <cmath>

#include "codecs/sidecars/numbers.hpp"
#include "platform/encodings.hpp"

namespace pixweld {

std::optional<GeoTransform> parse_world_file(std::string_view text) {
    if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
    const bool is_utf16 = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
    std::string lines = is_utf16 ? recode(text, "UTF-16", "UTF-8").value_or("") : std::string(text);
    std::ranges::replace(lines, ',', '.');

    std::string_view rest = lines;
    GeoTransform transform{};
    // The indices of the file's six numbers in a GeoTransform.
    for (const std::size_t term : {1, 4, 2, 5, 0, 3}) {
        const std::optional number = take_leading_number(rest);
        if (!number || rest.starts_with('.')) return std::nullopt;
        transform.at(term) = *number;
        rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
    }
    // A world file refers to the centre of the first pixel, and a GeoTransform to its corner.
    for (const std::size_t row : {0, 3}) {
        if (transform.at(row + 1) == 0 && transform.at(row + 2) == 0) return std::nullopt;
        transform.at(row) -= 0.5 * transform.at(row + 1) + 0.5 * transform.at(row + 2);
        if (!std::isfinite(transform.at(row))) return std::nullopt;
    }
    return transform;
}

std::string world_file_text(const GeoTransform& transform) {
    const auto centre = [&](std::size_t row) {
        return transform.at(row) + (0.5 * transform.at(row + 1) + 0.5 * transform.at(row + 2));
    };
    return fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n", transform[1], transform[4], transform[2], transform[5],
                       centre(0), centre(3));
}

}  // namespace pixweld
