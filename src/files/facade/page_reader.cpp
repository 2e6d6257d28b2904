#include "files/facade/page_reader.hpp"

#include <fmt/format.h>

#include <thread>

#include "codecs/extensions.hpp"
#include "codecs/photo/tags.hpp"
#include "core/numbers.hpp"
#include "files/facade/plain_images.hpp"
#include "files/policy/frames/yuv_choice.hpp"
#include "files/policy/loss_policy.hpp"
#include "files/policy/samples/cmyk.hpp"
#include "files/policy/samples/gamma.hpp"
#include "files/policy/samples/masks.hpp"
#include "files/run/bands/memory_budget.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

/// The memory for strips and tiles that helper threads decode before they are read.
constexpr std::uint64_t page_prefetch_bytes = 32 << 20;

/// A Reader without pixels. It lets a FilePlan be built for each new pipeline without reopening the file.
class HeaderOnlyReader final : public Reader {
public:
    explicit HeaderOnlyReader(Contents contents) : contents_(std::move(contents)) {}

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
              std::byte* /*pixels*/) override {
        throw std::logic_error("this reader has no pixels");
    }

private:
    Contents contents_;
};

/// Threads that decode ahead of `reader` until they are destroyed.
std::vector<std::jthread> start_decoding_helpers(Reader& reader, int count) {
    std::vector<std::jthread> helpers(static_cast<std::size_t>(count));
    for (std::jthread& helper : helpers) {
        helper = std::jthread([&reader](const std::stop_token& stop) {
            try {
                while (!stop.stop_requested()) {
                    if (!reader.decode_ahead()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
                }
            } catch (const std::exception&) {
                // The reading thread will meet the same damage, and report it.
            }
        });
    }
    return helpers;
}

Input open_supported(const ListedFile& file, const FileOptions& options) {
    Input input = open_input(file.result.input, /*piped=*/false, hints_of(options));
    if (const std::string& reason = input.contents().info.unsupported; !reason.empty())
        throw FileError(reason);
    return input;
}

}  // namespace

void check_headers(const ListedFile& file, const FileOptions& options) {
    const Extension extension = extension_of(file.result.input);
    if (extension != Extension::txt && extension != Extension::csv) open_supported(file, options);
}

PageInfo::PageInfo(const Contents& contents, std::size_t number, std::optional<Container> container,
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
    page.appended_images.clear();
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
    const Container neutral_container = has_frames() ? Container::raw : Container::tiff;
    const SamplePlan sample_plan =
        plan_samples(page, /*orientation=*/1,
                     {Pipeline(), reading, contents.container, neutral_container, Purpose::screen,
                      contents.info.georeferenced, /*holds_mask=*/true, findings});
    sample_plans_.push_back(std::make_shared<SamplePlan>(sample_plan));
}

bool PageInfo::has_even_sides() const { return pixweld::has_even_sides(page().format, options_); }

Image PageInfo::cmyk_to_rgb(const ConstView& inks) const {
    const Tag* const profile = photo::find_tag(page(), Tag::icc_profile);
    PixelConverters converters;
    // The reader has turned any mask into nodata, so a mask is rebuilt to carry it through the conversion.
    if (inks.format.nodata)
        converters.push_back(
            mask_matching_converter(inks.format, std::vector(inks.format.channels, *inks.format.nodata)));
    converters.push_back(CmykModel(profile != nullptr ? profile->string() : "").to_rgb(inks.format));
    if (inks.format.nodata) converters.push_back(mask_to_nodata_converter(converters.back().to));
    Image rgb(inks.width, inks.height, converters.back().to);
    for (std::int64_t y = 0; y < inks.height; ++y)
        convert_pixels(converters, {row_of(inks, y), row_of(rgb.view(), y), nullptr,
                                    static_cast<std::size_t>(inks.width)});
    return rgb;
}

PagePlan::PagePlan(const PageInfo& info, const Pipeline& pipeline)
    : file_plan_(pipeline, Input{.pages = std::make_unique<HeaderOnlyReader>(info.contents_)},
                 info.container_, info.options_, {}, Purpose::screen) {}

std::vector<std::string> PagePlan::messages() const {
    std::vector<std::string> lines = warnings_of(file_plan_.findings, file_plan_.container);
    lines.insert(lines.end(), file_plan_.notes.begin(), file_plan_.notes.end());
    return lines;
}

void PagePlan::run_frame(const ConstView& input, const StreamTags& tags, const View& output,
                         const RunOptions& options) const {
    file_plan_.run_frame(0, tags, {input, output}, [&](const Pipeline& steps, const Task& task) {
        PipelineAccess::run(steps, task, options);
    });
}

PageReader::PageReader(const ListedFile& file, std::size_t number, const FileOptions& options,
                       platform::CancelCheck cancel_check)
    : input_(open_supported(file, options)),
      number_(number),
      options_(options),
      cancel_check_(std::move(cancel_check)),
      info_(input_.contents(), number, file.container, options) {
    if (input_.pages) converting_reader_.emplace(*input_.pages, info_.sample_plans_, number);
}

void PageReader::check_memory(std::uint64_t bytes) const {
    if (converting_reader_) bytes += converting_reader_->memory_for(number_);
    try {
        MemoryBudget(options_.memory, platform::thread_count(options_.threads)).take(bytes, bytes);
    } catch (const FileError& error) {
        throw FileError(fmt::format("a preview holds the whole page: {}", error.what()));
    }
}

Image PageReader::read_all(StreamTags& tags) {
    const Page& page = info_.page();
    check_memory(info_.format().size_in_bytes(page.width, page.height));
    Image image(page.width, page.height, info_.format());
    if (input_.frames) {
        tags = input_.frames->skip_to(number_);
        input_.frames->read(bytes_at(image.view().data));
        return image;
    }
    input_.pages->set_decode_ahead_budget(page_prefetch_bytes);
    const auto helpers = start_decoding_helpers(*input_.pages, platform::thread_count(options_.threads) - 1);
    const std::int64_t rows = count_that_fits<std::int64_t>(1 << 20, row_size(image.view()));
    for (std::int64_t y = 0; y < page.height; y += rows) {
        cancel_check_();
        converting_reader_->read(number_, y, std::min(rows, page.height - y), row_of(image.view(), y));
    }
    return image;
}

void PageReader::read_rows(std::span<const std::int64_t> wanted,
                           const std::function<void(std::int64_t, const ConstView&)>& receive) {
    if (input_.frames) {
        StreamTags tags;
        return receive(0, plain_copy(read_all(tags).view(), 1).view());
    }
    check_memory(info_.format().size_in_bytes(info_.page().width, 1));
    const Image row(info_.page().width, 1, info_.format());
    for (const std::int64_t y : wanted) {
        cancel_check_();
        converting_reader_->read(number_, y, 1, bytes_at(row.view().data));
        receive(y, row.view());
    }
}

}  // namespace pixweld
