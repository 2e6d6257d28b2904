#include "files/run/bands/page_source.hpp"

#include <algorithm>

namespace pixweld {

Reader& PageSource::second_reader() {
    const Input& input = conversion_.input;
    Reader& stored = *readers_.emplace_back(open_again(input));
    const auto alike = [](const Page& a, const Page& b) {
        return a.size() == b.size() && a.format == b.format && a.has_mask == b.has_mask;
    };
    if (!stored.contents().info.unsupported.empty() ||
        !std::ranges::equal(stored.contents().pages, input.contents().pages, alike)) {
        throw FileError("it changed while being read");
    }
    return opened(stored);
}

Reader& PageSource::opened(Reader& stored) {
    const Routes& routes = conversion_.routes;
    if (std::ranges::all_of(routes, [](const auto& route) { return route->opening.empty(); })) return stored;
    return *readers_.emplace_back(
        std::make_unique<OpenedReader>(stored, routes, conversion_.only_page.value_or(0)));
}

}  // namespace pixweld
