// Options in messages, as the keywords of the function that was called.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace pixweld::python {

/// An OptionSpeller that needs no GIL. Each kind of function has one, whose table is never freed, so that
/// copying the options of a call costs nothing.
class KeywordSpeller {
public:
    /// `keywords` has the options that the function takes, such as "type" with "dtype=" and "keep-values"
    /// with "keep_values=True".
    explicit KeywordSpeller(const std::map<std::string, std::string>& keywords)
        : keywords_(new std::map<std::string, std::string>(keywords)) {}

    /// Empty for an option that the function does not take.
    std::string operator()(std::string_view name, std::string_view value) const;

private:
    const std::map<std::string, std::string>* keywords_;
};

}  // namespace pixweld::python
