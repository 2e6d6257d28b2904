#include "files/run/in_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/formats.hpp"
#include "core/spelling.hpp"
#include "core/views.hpp"
#include "files/policy/containers.hpp"
#include "files/run/replacing.hpp"
#include "files/run/runner.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

class MemoryWriter final : public Writer {
public:
    explicit MemoryWriter(const LoadedImage& image) : image_(image.pixels.view()), mask_(image.mask) {}

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        copy_rows(contiguous_view(pixels, {image_.width, rows}, image_.format),
                  rows_of(image_, first_row, rows));
    }

    void write_mask(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows,
                    const std::uint8_t* mask) override {
        store_mask({mask, static_cast<std::size_t>(rows * image_.width)},
                   reinterpret_cast<std::uint8_t*>(row_of(mask_->view(), first_row)));
    }

    void commit() override {}

private:
    View image_;
    std::optional<Image> mask_;
};

class MemoryReader final : public Reader {
public:
    /// `image` must be in host memory. It is either a packed frame, or has interleaved channels in the order
    /// that files use.
    MemoryReader(const ConstView& image, const SampleInfo& sample_info, const std::uint8_t* mask)
        : image_(image), mask_(mask) {
        if (image_.pitch == 0) image_.pitch = row_size(image);
        const int colors = color_channels(image.format);
        contents_.container = image.format.packing != nullptr ? Container::raw : Container::npy;
        contents_.pages.push_back(page_of(size_of(image), image.format, sample_info));
        contents_.pages.back().rgb = colors == 3 || colors == 4;
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        copy_rows(rows_of(image_, first_row, rows),
                  contiguous_view(pixels, {image_.width, rows}, image_.format));
    }

    void read_mask(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows,
                   std::uint8_t* mask) override {
        std::copy_n(mask_ + first_row * image_.width, rows * image_.width, mask);
    }

private:
    ConstView image_;
    const std::uint8_t* mask_;
    Contents contents_;
};

/// Runs a batch of one file. Returns its warnings, or throws a FileError if it fails.
std::vector<std::string> run_one(const Pipeline& pipeline, ListedFile file, const FileOptions& options) {
    Listing listing;
    listing.files.push_back(std::move(file));
    FileResult result = std::move(run_listed(pipeline, std::move(listing), options).files.front());
    if (result.status != FileResult::Status::ok) throw FileError(result.error);
    return std::move(result.warnings);
}

/// Reads the one frame of a video that the plan selects. Throws a FileError if that is ambiguous.
Image read_frame(FilePlan& file_plan) {
    FrameReader& frames = *file_plan.input.frames;
    const Page& page = file_plan.inputs().front();
    const StreamTags tags = frames.skip_to(file_plan.only_page.value_or(0));
    const Image stored(page.width, page.height, file_plan.plans.front()->input);
    frames.read(bytes_at(stored.view().data));
    if (!file_plan.only_page && frames.next())
        throw FileError("it has several frames: choose one with `--page`");
    Image image(page.width, page.height, file_plan.outputs.front().format);
    file_plan.run_frame(0, tags, {stored.view(), image.view()}, [](const Pipeline& steps, const Task& task) {
        steps.run(task.input, task.output, {.device = Device::cpu()});
    });
    return image;
}

template <class Work>
auto with_path_in_errors(const std::filesystem::path& path, const FileOptions& options, const Work& work) {
    try {
        return with_spelled_errors(options.spell_option, work);
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

template <class Sample>
std::uint32_t largest_sample(const ConstView& image) {
    Sample largest = 0;
    for (std::int64_t y = 0; y < image.height; ++y) {
        const std::byte* row = row_of(image, y);
        for (std::size_t n = 0; n < static_cast<std::size_t>(image.width * image.format.channels); ++n) {
            Sample sample = 0;
            std::memcpy(&sample, row + n * sizeof sample, sizeof sample);
            largest = std::max(largest, sample);
        }
    }
    return largest;
}

/// Throws if a sample exceeds `white`, which a file of that depth could not store. `image` must be
/// interleaved, unsigned and in host memory.
void check_samples_within_white(const ConstView& image, std::uint32_t white) {
    const SampleType type = image.format.type;
    const std::uint32_t largest = type == SampleType::u8    ? largest_sample<std::uint8_t>(image)
                                  : type == SampleType::u16 ? largest_sample<std::uint16_t>(image)
                                                            : largest_sample<std::uint32_t>(image);
    if (largest > white) {
        throw UsageError(fmt::format(
            "a sample is {}, above the array's white of {}: clip it, or write numpy.asarray(array)", largest,
            white));
    }
}

}  // namespace

LoadedImage read_image(const std::filesystem::path& path, FileOptions options) {
    options.device = Device::cpu();
    return with_path_in_errors(path, options, [&] {
        const Pipeline pipeline;
        Input input = open_input(path, /*piped=*/false, hints_of(options));
        if (const auto pages = std::ranges::count(input.contents().pages, false, &Page::is_attachment);
            pages > 1 && !options.page)
            throw FileError(fmt::format("it has {} pages: choose one with `--page`", pages));
        ListedFile file{.size = input.file ? input.file->size() : 0};
        FilePlan& file_plan = file.opened.emplace(pipeline, std::move(input), Container::npy, options,
                                                  FileContext{path}, Purpose::array);
        // The plan's findings say what an output file would lose. Reading loses nothing, so only the reader's
        // findings are kept.
        file_plan.findings = file_plan.input.contents().findings;
        const Page& page = file_plan.outputs.front();
        if (file_plan.input.frames) return LoadedImage{read_frame(file_plan), SampleInfo::of(page)};

        LoadedImage image{Image(page.width, page.height, page.format), SampleInfo::of(page)};
        if (page.has_mask) image.mask.emplace(page.width, page.height, Format{});
        file.writer = [&image](const FilePlan&) { return std::make_unique<MemoryWriter>(image); };
        image.warnings = run_one(pipeline, std::move(file), options);
        return image;
    });
}

std::vector<std::string> write_image(const std::filesystem::path& path, const ConstView& image,
                                     const SampleInfo& sample_info, const std::uint8_t* mask,
                                     FileOptions options) {
    options.device = Device::cpu();
    return with_path_in_errors(path, options, [&] {
        const std::optional<Container> container = chosen_container(options, path);
        if (!container || container == Container::raw) {
            throw UsageError(fmt::format(
                "the name {} must end in the extension of a format, such as .tif, .png, .jpg or .npy",
                path.string()));
        }
        validate(image.width, image.height, image.format);
        if (image.width * image.height == 0) throw UsageError("an image without pixels cannot be written");
        const std::filesystem::path destination = resolve_output(path);
        finish_interrupted_commits({}, destination);
        if (const auto existing = platform::status_of(destination))
            check_may_replace(path, destination, *existing);

        const Pipeline pipeline;
        Format plain{.type = image.format.type,
                     .channels = without_padding(image.format).channels,
                     .alpha = image.format.alpha};
        if (image.format.packing == nullptr) {
            if (image.format.alpha_channel > 0) plain.alpha_channel = image.format.alpha_channel;
            plain.nodata = image.format.nodata;
            plain.bits = image.format.bits;
            plain.white = image.format.white;
        }
        // YUV is written to Y4M without conversion.
        const bool stays_packed = container == Container::y4m && image.format.is_yuv();
        if (stays_packed) plain = image.format;
        ConstView source = image;
        std::optional<Image> copy;
        if (stays_packed || plain != image.format || image.memory == Memory::device) {
            source = copy.emplace(image.width, image.height, plain).view();
            pipeline.run(image, copy->view());
        }
        if (sample_info.maximum != 0) check_samples_within_white(source, sample_info.maximum);
        // In a PNG, a second or fourth channel can only be alpha.
        if (container == Container::png && plain.channels % 2 == 0 && plain.alpha == Alpha::none)
            source.format.alpha = Alpha::straight;

        ListedFile file{.destination = destination, .size = contiguous_size(source)};
        file.opened.emplace(pipeline,
                            Input{.pages = std::make_unique<MemoryReader>(source, sample_info, mask)},
                            container, options, FileContext{.output = path});
        return run_one(pipeline, std::move(file), options);
    });
}

}  // namespace pixweld
