#include "files/run/observer.hpp"

#include <algorithm>

#include "core/buffer.hpp"
#include "core/numbers.hpp"

namespace pixweld {
namespace {

class ObservedReader final : public Reader {
public:
    ObservedReader(std::unique_ptr<Reader> reader, const FilePlan& file_plan, FileObserver& observer)
        : reader_(std::move(reader)), file_plan_(file_plan), observer_(observer) {}

    const Contents& contents() const override { return reader_->contents(); }

    void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        reader_->read(page, first_row, rows, pixels);
        const std::size_t number = file_plan_.only_page ? 0 : page;
        const Size size{contents().pages[page].width, rows};
        observer_.on_input_rows(number, first_row,
                                contiguous_view(pixels, size, file_plan_.sample_plans[number]->stored));
    }

    void read_mask(std::size_t page, std::int64_t first_row, std::int64_t rows, std::uint8_t* mask) override {
        reader_->read_mask(page, first_row, rows, mask);
    }

    Findings decoding_findings() const override { return reader_->decoding_findings(); }

    void verify(std::size_t page, std::int64_t first_row, std::int64_t rows) override {
        const auto row_size = static_cast<std::int64_t>(contents().pages[page].row_size());
        const std::int64_t at_once = count_that_fits<std::int64_t>(256 << 10, row_size);
        const Buffer buffer(static_cast<std::size_t>(at_once * row_size));
        for (std::int64_t done = 0; done < rows; done += at_once)
            read(page, first_row + done, std::min(at_once, rows - done), buffer.data());
    }

    bool decode_ahead() override { return reader_->decode_ahead(); }
    void set_decode_ahead_budget(std::uint64_t bytes) override { reader_->set_decode_ahead_budget(bytes); }
    std::uint64_t memory_for(std::size_t page) const override { return reader_->memory_for(page); }

private:
    const std::unique_ptr<Reader> reader_;
    const FilePlan& file_plan_;
    FileObserver& observer_;
};

}  // namespace

void attach_observer(FilePlan& file_plan, FileObserver& observer) {
    std::unique_ptr<Reader>& reader = file_plan.input.pages;
    reader = std::make_unique<ObservedReader>(std::move(reader), file_plan, observer);
}

}  // namespace pixweld
