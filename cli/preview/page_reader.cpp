#include "preview/page_reader.hpp"

#include <fmt/format.h>

#include <thread>

#include "core/numbers.hpp"
#include "cpu/backend.hpp"
#include "display/samples.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/samples/gamma.hpp"
#include "files/run/bands/memory_budget.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cli {
namespace {

/// The memory for strips and tiles that helper threads decode before they are read.
constexpr std::uint64_t bytes_read_ahead = 32 << 20;

/// A Reader without pixels. It lets a FilePlan be built for each new pipeline without reopening the file.
class HeadersOnly final : public Reader {
public:
    explicit HeadersOnly(Contents contents) : contents_(std::move(contents)) {}

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
              std::byte* /*pixels*/) override {
        throw std::logic_error("this reader has no pixels");
    }

private:
    Contents contents_;
};

/// Threads that decode ahead of `reader` until they are destroyed.
std::vector<std::jthread> helpers_of(Reader& reader, int count) {
    std::vector<std::jthread> helpers(static_cast<std::size_t>(count));
    for (std::jthread& helper : helpers) {
        helper = std::jthread([&reader](const std::stop_token& stop) {
            try {
                while (!stop.stop_requested()) {
                    if (!reader.work_ahead()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
                }
            } catch (const std::exception&) {
                // The reading thread will meet the same damage, and report it.
            }
        });
    }
    return helpers;
}

}  // namespace

PageFacts::PageFacts(const Contents& contents, std::size_t number, std::optional<Container> container,
                     FileOptions options)
    : contents_{.info = contents.info, .findings = contents.findings, .container = contents.container},
      pages_(contents.frames.value_or(contents.pages.size())),
      container_(container),
      options_(std::move(options)) {
    if (number >= pages_) {
        throw FileError(fmt::format("there is no {} {}: it has {}, numbered from 0",
                                    has_frames() ? "frame" : "page", number, pages_));
    }
    // Keep only the metadata that affects pixels.
    Page& page = contents_.pages.emplace_back(contents.pages[has_frames() ? 0 : number]);
    std::erase_if(page.tags,
                  [&](const Tag& tag) { return tag.number != Tag::icc_profile || !page.format.cmyk; });
    std::erase_if(page.png_chunks, [&](const Tag& chunk) {
        return !is_chunk(chunk, "gAMA") || !unusual_gamma(contents.pages.front());
    });
    page.exif = {};
    page.jpeg_segments.clear();
    page.trailer.reset();
    page.further_pictures.clear();
    page.is_attachment = false;
    options_.page.reset();
    check_sizes(page.size(), {}, options_);

    // Only the options for reading are used, so that the source can be shown even if an output option is
    // wrong.
    const FileOptions reading{.alpha = options_.alpha,
                              .ignore_nodata = options_.ignore_nodata,
                              .matrix = options_.matrix,
                              .range = options_.range,
                              .chroma = options_.chroma,
                              .nodata = options_.nodata,
                              .palette = options_.palette};
    Findings findings;
    const Container any = has_frames() ? Container::raw : Container::tiff;
    const SampleRoute route = route_of(page, 1,
                                       {Pipeline(), reading, contents.container, any, Purpose::screen,
                                        contents.info.georeferenced, true, findings});
    routes_.push_back(std::make_shared<SampleRoute>(route));
}

FilePlan PageFacts::convert(const Pipeline& pipeline) const {
    return {pipeline,   Input{.pages = std::make_unique<HeadersOnly>(contents_)},
            container_, options_,
            {},         Purpose::screen};
}

bool PageFacts::has_even_sides() const { return pixweld::has_even_sides(page().format, options_); }

PageReader::PageReader(Input input, std::size_t number, std::optional<Container> container,
                       const FileOptions& options, platform::Watch watch)
    : input_(std::move(input)),
      number_(number),
      options_(options),
      watch_(std::move(watch)),
      facts_(input_.contents(), number, container, options) {
    if (input_.pages) opened_.emplace(*input_.pages, facts_.routes(), number);
}

void PageReader::check_memory(std::uint64_t bytes) const {
    if (opened_) bytes += opened_->memory_for(number_);
    try {
        MemoryBudget(options_.memory, platform::thread_count(options_.threads)).take(bytes, bytes);
    } catch (const FileError& error) {
        throw FileError(fmt::format("a preview holds the whole page: {}", error.what()));
    }
}

Image PageReader::read_all(StreamTags& tags) {
    const Page& page = facts_.page();
    check_memory(facts_.format().size_in_bytes(page.width, page.height));
    Image image(page.width, page.height, facts_.format());
    if (input_.frames) {
        tags = input_.frames->skip_to(number_);
        input_.frames->read(bytes_at(image.view().data));
        return image;
    }
    input_.pages->allow_ahead(bytes_read_ahead);
    const auto helpers = helpers_of(*input_.pages, platform::thread_count(options_.threads) - 1);
    const std::int64_t rows = fitting<std::int64_t>(1 << 20, row_size(image.view()));
    for (std::int64_t y = 0; y < page.height; y += rows) {
        watch_();
        opened_->read(number_, y, std::min(rows, page.height - y), row_of(image.view(), y));
    }
    return image;
}

void PageReader::read_sample(Sampler& sampler) {
    if (input_.frames) {
        StreamTags tags;
        return sampler.take(0, plain_copy(read_all(tags).view(), 1).view());
    }
    check_memory(facts_.format().size_in_bytes(facts_.page().width, 1));
    const Image row(facts_.page().width, 1, facts_.format());
    for (const std::int64_t y : sampler.rows()) {
        watch_();
        opened_->read(number_, y, 1, bytes_at(row.view().data));
        sampler.take(y, row.view());
    }
}

}  // namespace pixweld::cli
