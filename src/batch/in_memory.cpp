#include "batch/in_memory.hpp"

#include <fmt/format.h>

#include <utility>

#include "batch/containers.hpp"
#include "batch/replacing.hpp"
#include "batch/runner.hpp"
#include "core/formats.hpp"
#include "core/views.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

class MemoryWriter final : public Writer {
public:
    explicit MemoryWriter(const View& image) : image_(image) {}

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        copy_rows(packed_view(pixels, {image_.width, rows}, image_.format), rows_of(image_, first_row, rows));
    }

    void commit() override {}

private:
    View image_;
};

class MemoryReader final : public Reader {
public:
    /// On the host: interleaved channels in the order that files have, or a packed frame.
    explicit MemoryReader(const ConstView& image) : image_(image) {
        if (image_.pitch == 0) image_.pitch = row_size(image);
        const int colors = color_channels(image.format);
        contents_.container = image.format.packing != nullptr ? Container::raw : Container::npy;
        contents_.pages.push_back({image.width, image.height, image.format, colors == 3 || colors == 4});
        contents_.pages.back().format.nodata.reset();
    }

    const Contents& contents() const override { return contents_; }

    void read(std::size_t /*page*/, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        copy_rows(rows_of(image_, first_row, rows), packed_view(pixels, {image_.width, rows}, image_.format));
    }

private:
    ConstView image_;
    Contents contents_;
};

/// Gives the warnings.
std::vector<std::string> run_one(const Pipeline& pipeline, ListedFile file, const FileOptions& options) {
    Listing listing;
    listing.files.push_back(std::move(file));
    FileResult result = std::move(run_listed(pipeline, std::move(listing), options).files.front());
    if (result.status != FileResult::Status::ok) throw FileError(result.error);
    return std::move(result.warnings);
}

Image read_frame(Conversion& conversion) {
    FrameReader& frames = *conversion.input.frames;
    const Page& page = conversion.inputs().front();
    const StreamTags tags = frames.skip_to(conversion.only_page.value_or(0));
    const Image stored(page.width, page.height, conversion.plans.front()->input);
    frames.read(bytes_at(stored.view().data));
    if (!conversion.only_page && frames.next())
        throw FileError("it has several frames: choose one with --page");
    Image image(page.width, page.height, conversion.outputs.front().format);
    conversion.run_frame(0, tags, {stored.view(), image.view()}, [](const Pipeline& steps, const Task& task) {
        steps.run(task.input, task.output, {.device = Device::cpu()});
    });
    return image;
}

template <class Work>
auto naming(const std::filesystem::path& path, const Work& work) {
    try {
        return work();
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

}  // namespace

Image read_image(const std::filesystem::path& path, FileOptions options, std::vector<std::string>& warnings) {
    options.device = Device::cpu();
    return naming(path, [&] {
        const Pipeline pipeline;
        Input input = open_input(path, false, hints_of(options));
        if (const auto pages = std::ranges::count(input.contents().pages, false, &Page::is_attachment);
            pages > 1 && !options.page)
            throw FileError(fmt::format("it has {} pages: choose one with --page", pages));
        ListedFile file{.size = input.file ? input.file->size() : 0};
        Conversion& conversion = file.opened.emplace(pipeline, std::move(input), Container::npy, options,
                                                     FileContext{path}, Purpose::array);
        // The conversion's own are about what an output would lose, but the file still has its tags.
        conversion.findings = conversion.input.contents().findings;
        if (const Page& page = conversion.inputs().front(); page.has_mask || !page.nodata_pixel.empty())
            conversion.findings.warn("its mask is not read, so the array has what lies under it");
        if (conversion.input.frames) return read_frame(conversion);

        const Page& page = conversion.outputs.front();
        Image image(page.width, page.height, page.format);
        file.writer = [&image](const Conversion&) { return std::make_unique<MemoryWriter>(image.view()); };
        warnings = run_one(pipeline, std::move(file), options);
        return image;
    });
}

std::vector<std::string> write_image(const std::filesystem::path& path, const ConstView& image,
                                     FileOptions options) {
    options.device = Device::cpu();
    options.nodata = image.format.nodata;
    return naming(path, [&] {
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
        plain.nodata = image.format.nodata;
        // YUV goes into Y4M as it is.
        const bool stays_packed = container == Container::y4m && image.format.is_yuv();
        if (stays_packed) plain = image.format;
        ConstView source = image;
        std::optional<Image> copy;
        if (stays_packed || plain != image.format || image.memory == Memory::device) {
            source = copy.emplace(image.width, image.height, plain).view();
            pipeline.run(image, copy->view());
        }
        // PNG has no other use for such a channel.
        if (container == Container::png && plain.channels % 2 == 0 && plain.alpha == Alpha::none)
            source.format.alpha = Alpha::straight;

        ListedFile file{.destination = destination, .size = packed_size(source)};
        file.opened.emplace(pipeline, Input{.pages = std::make_unique<MemoryReader>(source)}, container,
                            options, FileContext{.output = path});
        return run_one(pipeline, std::move(file), options);
    });
}

}  // namespace pixweld
