#include "files/run/bands/page_source.hpp"

#include <algorithm>

namespace pixweld {

Reader& PageSource::second_reader() {
    const Input& input = file_plan_.input;
    Reader& stored = *readers_.emplace_back(reopen_pages(input));
    const auto have_same_layout = [](const Page& a, const Page& b) {
        return a.size() == b.size() && a.format == b.format && a.has_mask == b.has_mask;
    };
    if (!stored.contents().info.unsupported.empty() ||
        !std::ranges::equal(stored.contents().pages, input.contents().pages, have_same_layout)) {
        throw FileError("it changed while being read");
    }
    return with_converters(stored);
}

Reader& PageSource::with_converters(Reader& stored) {
    const SamplePlans& sample_plans = file_plan_.sample_plans;
    if (std::ranges::all_of(sample_plans,
                            [](const auto& sample_plan) { return sample_plan->input_converters.empty(); }))
        return stored;
    return *readers_.emplace_back(
        std::make_unique<ConvertingReader>(stored, sample_plans, file_plan_.only_page.value_or(0)));
}

}  // namespace pixweld
