#include "files/discover/sibling_inputs.hpp"

#include <algorithm>

namespace pixweld {

SiblingInputs::SiblingInputs(std::vector<std::string> names) : names_(std::move(names)) {
    if (!std::ranges::is_sorted(names_)) std::ranges::sort(names_);
}

bool SiblingInputs::contains(std::string_view name) const {
    return std::binary_search(names_.begin(), names_.end(), name);
}

// A file name cannot contain a slash, so a slash terminates each name.
std::string SiblingInputs::packed() const {
    std::string text;
    for (const std::string& name : names_) text.append(name).push_back('/');
    return text;
}

SiblingInputs SiblingInputs::unpack(std::string_view text) {
    std::vector<std::string> names;
    for (std::size_t end = 0; (end = text.find('/')) != std::string_view::npos; text.remove_prefix(end + 1))
        names.emplace_back(text.substr(0, end));
    return SiblingInputs(std::move(names));
}

}  // namespace pixweld
