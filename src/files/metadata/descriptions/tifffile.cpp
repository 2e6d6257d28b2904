// Updates tifffile's description, which is a JSON object with the members "shape" and "axes". Old files have
// the form `shape=(2,3)` instead.
#include <fmt/format.h>

#include <charconv>

#include "core/text.hpp"
#include "files/metadata/descriptions/rules.hpp"

namespace pixweld::descriptions {
namespace {

using Sides = std::vector<std::int64_t>;

/// The rest of `json`, starting at the value of the top-level member `key`. Empty if there is none. Nested
/// objects are skipped, because the user's own data may have members of the same name.
std::string_view from_member(std::string_view json, std::string_view key) {
    int depth = 0;
    for (std::size_t at = 0; at < json.size(); ++at) {
        if (json[at] == '{' || json[at] == '[') ++depth;
        if (json[at] == '}' || json[at] == ']') --depth;
        if (json[at] != '"') continue;
        const std::size_t start = ++at;
        while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
        if (at >= json.size()) break;
        if (depth == 1 && json.substr(start, at - start) == key && json.substr(at).starts_with("\":"))
            return json.substr(std::min(json.find_first_not_of(' ', at + 2), json.size()));
    }
    return {};
}

/// The text between the pair of `brackets` with which `text` starts. Empty if it does not start with them.
std::string_view bracketed_text(std::string_view text, std::string_view brackets) {
    const std::size_t end = text.find(brackets[1], 1);
    return text.starts_with(brackets[0]) && end != std::string_view::npos ? text.substr(1, end - 1) : "";
}

std::string_view shape_in(std::string_view text) {
    constexpr std::string_view old_start = "shape=";
    return text.starts_with(old_start) ? bracketed_text(text.substr(old_start.size()), "()")
                                       : bracketed_text(from_member(text, "shape"), "[]");
}

/// Replaces `part`, which must be a view into `text`.
void replace_part(std::string& text, std::string_view part, const std::string& replacement) {
    text.replace(static_cast<std::size_t>(part.data() - text.data()), part.size(), replacement);
}

Sides sides_in(std::string_view list) {
    Sides sides;
    const char* const end = list.data() + list.size();
    for (const char* next = list.data(); next != end;)
        next = is_digit(*next) ? std::from_chars(next, end, sides.emplace_back()).ptr : next + 1;
    return sides;
}

/// The dimensions of one page, which are the last ones in the array's shape, and their axis letters.
struct PageSides {
    Sides sides;
    std::string axes;

    PageSides(const Page& page, bool with_channels) : sides{page.height, page.width}, axes("YX") {
        if (!with_channels) return;
        sides.insert(page.storage.planar ? sides.begin() : sides.end(), page.format.channels);
        axes.insert(page.storage.planar ? 0 : axes.size(), "S");
    }

    /// Whether `shape` ends with these sides.
    bool is_suffix_of(const Sides& shape) const {
        return shape.size() >= sides.size() && std::equal(sides.rbegin(), sides.rend(), shape.rbegin());
    }
};

}  // namespace

bool states_only_shape(std::string_view text) {
    const std::string_view list = shape_in(text);
    return !list.empty() && text.size() - list.size() <= std::string_view(R"({"shape": []})").size();
}

std::optional<std::string> update_tifffile(std::string text, const PageChange& change, bool alone) {
    // A "truncated" file has a directory for its first page only, whereas the output has one for every page.
    if (const std::string_view value = from_member(text, "truncated"); value.starts_with("true"))
        replace_part(text, value.substr(0, 4), "false");

    const int before = change.input.format.channels;
    const int after = change.output.format.channels;
    const std::string_view list = shape_in(text);
    // If "shape" is not a list, the JSON comes from some other program and is treated as free text.
    if (list.empty()) return states_old_geometry(text, change.transform) ? std::nullopt : std::optional(text);

    Sides shape = sides_in(list);
    const bool is_unchanged = !alone && before == after && change.input.size() == change.output.size() &&
                              change.input.storage.planar == change.output.storage.planar;
    if (is_unchanged) return text;
    PageSides old(change.input, /*with_channels=*/true);
    if (!old.is_suffix_of(shape) && before == 1) old = {change.input, /*with_channels=*/false};
    // A one-dimensional array may be stored as a page of one row.
    if (shape.size() == 1 && shape[0] == change.input.width * change.input.height) shape = old.sides;
    if (!old.is_suffix_of(shape)) return std::nullopt;
    const PageSides now(change.output, after > 1 || (before == 1 && old.sides.size() == 3));

    const std::size_t rank = shape.size();
    const std::size_t leading = alone ? 0 : rank - old.sides.size();
    shape.resize(leading);
    shape.insert(shape.end(), now.sides.begin(), now.sides.end());
    replace_part(text, list, fmt::format("{}", fmt::join(shape, ", ")));
    const std::string_view axes = bracketed_text(from_member(text, "axes"), "\"\"");
    if (axes.size() != rank) return text;
    const std::string own(old.axes == now.axes ? axes.substr(rank - old.sides.size()) : now.axes);
    replace_part(text, axes, std::string(axes.substr(0, leading)) + own);
    return text;
}

}  // namespace pixweld::descriptions
