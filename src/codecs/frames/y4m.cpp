#include "codecs/frames/y4m.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "codecs/frames/y4m_limits.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::y4m {
namespace {

/// A value of Y4M's C tag, and the name of the pixweld format that it denotes.
struct ColorSpace {
    std::string_view name;
    std::string_view format;
    ChromaSiting siting = ChromaSiting::left;
};

/// The first is the default.
constexpr std::array<ColorSpace, 26> color_spaces = {{
    {"420jpeg", "yuv420p", ChromaSiting::center},
    {"420mpeg2", "yuv420p"},
    {"420paldv", "yuv420p", ChromaSiting::top_left},
    {"420", "yuv420p", ChromaSiting::center},
    {"422", "yuv422p"},
    {"444", "yuv444p"},
    {"420p9", "yuv420p9"},
    {"422p9", "yuv422p9"},
    {"444p9", "yuv444p9"},
    {"420p10", "yuv420p10"},
    {"422p10", "yuv422p10"},
    {"444p10", "yuv444p10"},
    {"420p12", "yuv420p12"},
    {"422p12", "yuv422p12"},
    {"444p12", "yuv444p12"},
    {"420p14", "yuv420p14"},
    {"422p14", "yuv422p14"},
    {"444p14", "yuv444p14"},
    {"420p16", "yuv420p16"},
    {"422p16", "yuv422p16"},
    {"444p16", "yuv444p16"},
    {"mono", "gray"},
    {"mono9", "gray9"},
    {"mono10", "gray10"},
    {"mono12", "gray12"},
    {"mono16", "gray16"},
}};

/// Whether `space` stores samples as `format` does, however they are interpreted.
bool has_layout(const ColorSpace& space, Format format) {
    format.yuv = {};
    format.nodata.reset();
    format.white = 0;
    return Format::named(space.format) == format;
}

/// Like `has_layout`, but the chroma siting must match too where the colour space specifies one.
bool describes(const ColorSpace& space, const Format& format) {
    return has_layout(space, format) && (!states_siting(format) || space.siting == format.yuv.siting);
}

const ColorSpace& color_space_of(const StreamTags& tags) {
    const std::string name =
        lower_case(tags.find("C").value_or(tags.find(subsampling).value_or(color_spaces[0].name)));
    std::vector<std::string_view> names;
    for (const ColorSpace& space : color_spaces) {
        if (space.name == name) return space;
        names.push_back(space.name);
    }
    throw FileError(fmt::format("the Y4M colour space C{:.40} is not supported: pixweld reads {}", name,
                                fmt::join(names, ", ")));
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
    const std::int64_t number = parse_exactly<std::int64_t>(text).value_or(-1);
    return number >= 0 && number <= max_extent ? std::optional(number) : std::nullopt;
}

[[noreturn]] void refuse_tag(std::string_view key, std::string_view value, std::string_view description) {
    throw FileError(fmt::format("damaged Y4M header: {}{:.40} is not {}", key, value, description));
}

std::int64_t side_of(const StreamTags& tags, std::string_view key, std::string_view description) {
    const std::optional<std::string_view> text = tags.find(key);
    if (!text) throw FileError(fmt::format("damaged Y4M header: it has no {}", description));
    const std::int64_t side = parse_integer(*text).value_or(0);
    if (side == 0) refuse_tag(key, *text, fmt::format("a {} from 1 to {}", description, max_extent));
    return side;
}

/// Updates the tags for the colour space and the range to match `format`.
void set_color_tags(StreamTags& tags, const Format& format) {
    if (!describes(color_space_of(tags), format)) {
        const ColorSpace& space = *std::ranges::find_if(
            color_spaces, [&](const ColorSpace& each) { return describes(each, format); });
        tags.set("C", space.name);
        if (!format.is_yuv()) tags.erase(subsampling);
        if (tags.find(subsampling)) tags.set(subsampling, upper_case(space.name));
    }
    // A grey Format has no range, so the caller must keep that tag up to date.
    if (format.is_yuv() && (range_of(tags) || format.yuv.range == YuvRange::full))
        tags.set(color_range, upper_case(to_string(format.yuv.range)));
}

}  // namespace

Page parse_header(std::string_view line) {
    if (!line.empty() && line[0] != ' ')
        throw FileError("damaged Y4M header: no space follows its first word");
    const StreamTags tags = StreamTags::parse(line);
    Page page{side_of(tags, "W", "width"), side_of(tags, "H", "height")};
    for (const std::string_view key : {rate, aspect}) {
        if (const auto text = tags.find(key); text && !parse_ratio(*text)) refuse_tag(key, *text, "a ratio");
    }
    if (const auto mode = tags.find(interlacing);
        mode && (mode->size() != 1 || !has_substring("ptbm?", *mode)))
        refuse_tag(interlacing, *mode, "a kind of interlacing");

    const ColorSpace& space = color_space_of(tags);
    page.format = Format::named(space.format);
    if (page.format.is_yuv())
        page.format.yuv = {.range = range_of(tags).value_or(YuvRange::limited), .siting = space.siting};
    page.stream = tags;
    return page;
}

std::string header_of(const Page& page, Findings& findings) {
    StreamTags tags = page.stream.value_or(StreamTags{});
    tags.set("W", std::to_string(page.width));
    tags.set("H", std::to_string(page.height));
    set_color_tags(tags, page.format);
    fit_header(tags, color_space_of(tags).name, findings);
    return fmt::format("{}{}\n", signature, tags.text());
}

bool holds(const Format& format) {
    return std::ranges::any_of(color_spaces,
                               [&](const ColorSpace& space) { return has_layout(space, format); });
}

bool states_siting(const Format& format) { return has_layout(color_spaces[0], format); }

std::string format_list() {
    std::vector<std::string_view> names;
    for (const ColorSpace& space : color_spaces) {
        if (names.empty() || names.back() != space.format) names.push_back(space.format);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::optional<YuvRange> range_of(const StreamTags& tags) {
    const std::string range = lower_case(tags.find(color_range).value_or(""));
    return range == "full" || range == "limited" ? std::optional(parse_yuv_range(range)) : std::nullopt;
}

bool is_interlaced(const StreamTags& tags) {
    return has_substring("tbm", tags.find(interlacing).value_or("p"));
}

std::optional<Ratio> parse_ratio(std::string_view text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) return std::nullopt;
    const auto numerator = parse_integer(text.substr(0, colon));
    const auto denominator = parse_integer(text.substr(colon + 1));
    return numerator && denominator ? std::optional(Ratio{*numerator, *denominator}) : std::nullopt;
}

}  // namespace pixweld::y4m
