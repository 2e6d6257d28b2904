// The tags of a Y4M stream header or frame header, such as "F25:1", as a list of words in their original
// order.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixweld {

struct StreamTags {
    static StreamTags parse(std::string_view line);

    /// What follows `key` in the last word that starts with it.
    std::optional<std::string_view> find(std::string_view key) const;

    /// Replaces the words that start with `key`, or appends one if there are none.
    void set(std::string_view key, std::string_view value);

    void erase(std::string_view key);

    /// The words, each preceded by a space.
    std::string text() const;

    std::vector<std::string> words;
};

}  // namespace pixweld
