#include "spelling.hpp"

#include <fmt/format.h>

namespace pixweld::python {

std::string KeywordSpeller::operator()(std::string_view name, std::string_view value) const {
    const auto keyword = keywords_->find(std::string(name));
    if (keyword == keywords_->end()) return "";
    return value.empty() ? keyword->second : fmt::format(R"({}"{}")", keyword->second, value);
}

}  // namespace pixweld::python
