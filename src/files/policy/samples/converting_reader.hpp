// A Reader that applies the input converters of each page's SamplePlan, and so delivers the pages in the
// format that the pipeline expects.
#pragma once

#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "files/policy/samples/sample_plan.hpp"

namespace pixweld {

using SamplePlans = std::vector<std::shared_ptr<const SamplePlan>>;

class ConvertingReader final : public Reader {
public:
    /// `sample_plans` belong to the pages from `first_page` on, and only these pages may be read. `stored`
    /// and `sample_plans` must outlive the reader.
    ConvertingReader(Reader& stored, const SamplePlans& sample_plans, std::size_t first_page);

    /// Only the size and the format of each page are filled in.
    const Contents& contents() const override { return contents_; }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override;

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        stored_.verify(page, first_row, rows);
    }

    std::uint64_t memory_for(std::size_t page) const override;

private:
    Reader& stored_;
    const SamplePlans& sample_plans_;
    const std::size_t first_page_;
    Contents contents_;
    Buffer pixels_;  ///< A few rows as they are stored, and below their mask.
    Buffer mask_;
};

}  // namespace pixweld
