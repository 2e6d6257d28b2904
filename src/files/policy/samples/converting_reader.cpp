#include "files/policy/samples/converting_reader.hpp"

#include "core/numbers.hpp"

namespace pixweld {
namespace {

std::int64_t rows_per_chunk(const Page& page) {
    return count_that_fits<std::int64_t>(64 << 10, static_cast<std::int64_t>(page.row_size()));
}

}  // namespace

ConvertingReader::ConvertingReader(Reader& stored, const SamplePlans& sample_plans, std::size_t first_page)
    : stored_(stored), sample_plans_(sample_plans), first_page_(first_page) {
    for (const Page& page : stored_.contents().pages) contents_.pages.push_back({page.width, page.height});
    for (std::size_t n = 0; n < sample_plans.size(); ++n)
        contents_.pages[first_page + n].format = sample_plans[n]->source;
}

void ConvertingReader::read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    const SamplePlan& sample_plan = *sample_plans_[page - first_page_];
    if (sample_plan.input_converters.empty()) return stored_.read(page, first_row, rows, pixels);
    const Page& stored = stored_.contents().pages[page];
    const std::int64_t max_count = rows_per_chunk(stored);
    for (std::int64_t done = 0; done < rows; done += max_count) {
        const std::int64_t count = std::min(max_count, rows - done);
        const auto size = static_cast<std::size_t>(count * stored.width);
        auto* const mask = reinterpret_cast<std::uint8_t*>(mask_.reserve(size));
        stored_.read(page, first_row + done, count, pixels_.reserve(size * stored.format.pixel_size()));
        if (sample_plan.reads_mask) stored_.read_mask(page, first_row + done, count, mask);
        convert_pixels(sample_plan.input_converters,
                       {pixels_.data(), pixels + done * contents_.pages[page].row_size(), mask, size});
    }
}

std::uint64_t ConvertingReader::memory_for(std::size_t page) const {
    const Page& stored = stored_.contents().pages[page];
    return stored_.memory_for(page) + rows_per_chunk(stored) * (stored.row_size() + stored.width);
}

}  // namespace pixweld
