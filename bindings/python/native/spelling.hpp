// Spells the options in messages as the keywords of the Python function that was called.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace pixweld::python {

/// An OptionSpeller that does not need the GIL. There is one for each kind of Python function. Its table is
/// never freed, so that copying a call's options copies only a pointer.
class KeywordSpeller {
public:
    /// `keywords` maps each option that the function takes to its spelling, such as "type" to "dtype=" and
    /// "keep-values" to "keep_values=True".
    explicit KeywordSpeller(const std::map<std::string, std::string>& keywords)
        : keywords_(new std::map<std::string, std::string>(keywords)) {}

    /// Returns an empty string for an option that the function does not take.
    std::string operator()(std::string_view name, std::string_view value) const;

private:
    const std::map<std::string, std::string>* keywords_;
};

}  // namespace pixweld::python
