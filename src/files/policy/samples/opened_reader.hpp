// A file's pages as the steps see them: through the opening stages of their routes.
#pragma once

#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "files/policy/samples/route.hpp"

namespace pixweld {

using Routes = std::vector<std::shared_ptr<const SampleRoute>>;

class OpenedReader final : public Reader {
public:
    /// `routes` are those of the pages from `first_page` on. Only these pages may be read.
    OpenedReader(Reader& stored, const Routes& routes, std::size_t first_page);

    /// Its pages have only their size and their format.
    const Contents& contents() const override { return contents_; }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override;

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        stored_.verify(page, first_row, rows);
    }

    std::uint64_t memory_for(std::size_t page) const override;

private:
    Reader& stored_;
    const Routes& routes_;
    const std::size_t first_page_;
    Contents contents_;
    Buffer pixels_;
    Buffer mask_;
};

}  // namespace pixweld
