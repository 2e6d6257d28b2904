#include "codecs/frames/y4m_limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "codecs/frames/y4m.hpp"

namespace pixweld::y4m {
namespace {

// These are the limits of FFmpeg 5.1, and include the newline.
constexpr std::size_t longest_header = 96;
constexpr std::size_t longest_frame_line = 80;

/// This error in the pixel aspect is less than half a pixel across a 4K picture.
constexpr double aspect_tolerance = 1e-4;

constexpr std::string_view standard_keys = "WHFIAC";

bool header_fits(const StreamTags& tags) { return signature.size() + tags.text().size() < longest_header; }

bool is_standard_tag(const std::string& word) {
    return standard_keys.find(word[0]) != std::string_view::npos;
}

/// When several tags have the same key, only the last takes effect.
void drop_overridden(StreamTags& tags, std::string_view key) {
    auto count =
        std::ranges::count_if(tags.words, [key](const std::string& word) { return word.starts_with(key); });
    std::vector<std::string> kept;
    for (std::string& word : tags.words) {
        if (!word.starts_with(key) || --count == 0) kept.push_back(std::move(word));
    }
    tags.words = std::move(kept);
}

/// FFmpeg reads the capitals inside an unknown tag as further tags, unless the tag starts with X.
void mark_extensions(StreamTags& tags) {
    for (std::string& word : tags.words) {
        if (!is_standard_tag(word) && word[0] != 'X' &&
            word.find_first_of(standard_keys) != std::string::npos)
            word.insert(0, "X");
    }
}

void drop_redundant_tags(StreamTags& tags, std::string_view color_space) {
    if (tags.find(subsampling)) tags.set("C", color_space);
    tags.erase(subsampling);
    drop_overridden(tags, color_range);
    if (tags.find(interlacing) == "?") tags.erase(interlacing);
    for (const std::string_view key : {rate, aspect}) {
        const Ratio ratio = parse_ratio(tags.find(key).value_or("")).value_or(Ratio{});
        const std::int64_t common = std::gcd(ratio.numerator, ratio.denominator);
        if (ratio.is_known()) {
            tags.set(key, Ratio{ratio.numerator / common, ratio.denominator / common}.text());
        } else {
            tags.erase(key);
        }
    }
}

/// Uses the closest aspect ratio with which the header fits. Returns false, and changes nothing, if none
/// does.
bool fit_by_aspect(StreamTags& tags) {
    if (header_fits(tags)) return true;
    const std::optional<Ratio> exact = parse_ratio(tags.find(aspect).value_or(""));
    if (!exact) return false;
    const std::vector<Ratio> ratios = approximations_of(exact->value());
    StreamTags shorter = tags;
    for (auto ratio = ratios.rbegin(); ratio != ratios.rend(); ++ratio) {
        shorter.set(aspect, ratio->text());
        if (std::abs(ratio->value() / exact->value() - 1) > aspect_tolerance || !header_fits(shorter))
            continue;
        tags = shorter;
        return true;
    }
    return false;
}

/// Removes and returns the longest tag that is not `needed`, so that the fewest tags are lost.
template <class Predicate>
std::optional<std::string> take_longest_tag(StreamTags& tags, const Predicate& needed) {
    const auto longest = std::ranges::max_element(
        tags.words, {}, [&](const std::string& word) { return needed(word) ? 0 : word.size(); });
    if (longest == tags.words.end() || needed(*longest)) return std::nullopt;
    std::string word = std::move(*longest);
    tags.words.erase(longest);
    return word;
}

}  // namespace

void fit_header(StreamTags& tags, std::string_view color_space, Findings& findings) {
    for (std::size_t n = 0; n < standard_keys.size(); ++n) drop_overridden(tags, standard_keys.substr(n, 1));
    if (tags.find("C")) tags.set("C", color_space);
    mark_extensions(tags);
    if (header_fits(tags)) return;

    drop_redundant_tags(tags, color_space);
    const bool states_range = range_of(tags).has_value();
    const auto needed = [&](const std::string& word) {
        return is_standard_tag(word) || (states_range && word.starts_with(color_range));
    };
    while (!fit_by_aspect(tags)) {
        const std::optional<std::string> word = take_longest_tag(tags, needed);
        if (!word) return;
        findings.lose(
            fmt::format("the result lacks the tag {:.40}, as FFmpeg reads no Y4M header over {} bytes", *word,
                        longest_header));
    }
}

void fit_frame_line(StreamTags& tags, Findings& findings) {
    // A frame's own tag for interlacing has three letters after its key.
    const auto needed = [](const std::string& word) {
        return word.starts_with(interlacing) && word.size() <= 4;
    };
    const auto fits = [&] { return frame_marker.size() + tags.text().size() < longest_frame_line; };
    if (!fits()) drop_overridden(tags, interlacing);
    while (!fits() && take_longest_tag(tags, needed)) {
        findings.lose(
            fmt::format("the result lacks tags of some frames, as FFmpeg reads no line of them over {} bytes",
                        longest_frame_line));
    }
}

}  // namespace pixweld::y4m
