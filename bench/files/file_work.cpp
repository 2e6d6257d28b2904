#include "file_work.hpp"

#include <fmt/format.h>

#include <memory>

#include "../rows.hpp"
#include "../workloads/aerial_set.hpp"
#include "../workloads/reference.hpp"
#include "opencv_files_script.hpp"
#include "pixweld/pixweld.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr Tolerance exact = {0.51, 0.51};
/// libvips rounds its weights, and also its samples after each pass.
constexpr Tolerance rounded = {16, 2.5};
/// OpenCV's bilateral filter has a disk-shaped window and a different colour distance.
constexpr Tolerance similar_filter = {40, 4};
constexpr Tolerance lossy = {80, 12};

std::string core_count() { return std::to_string(pixweld::cpu_info().threads); }

std::vector<fs::path> numbered_files(const fs::path& folder, std::size_t count, std::string_view extension) {
    std::vector<fs::path> files(count);
    for (std::size_t n = 0; n < count; ++n) files[n] = folder / fmt::format("{:02}.{}", n, extension);
    return files;
}

ImageFunction repeated_image(const Raster& raster, pixweld::Size size) {
    return [&raster, size](int x, int y, int channel) {
        const auto wrap = [&](int place, std::int64_t length) {
            return std::clamp(place, 0, static_cast<int>(length) - 1) % raster.side;
        };
        return raster.row(wrap(y, size.height))[wrap(x, size.width) * raster.channels + channel];
    };
}

fs::path decoded(const fs::path& file, const fs::path& scratch) {
    const fs::path plain = scratch / file.filename().replace_extension("tif");
    const pixweld::Report report =
        pixweld::run_files(pixweld::Pipeline(""), {file}, plain,
                           {.device = pixweld::Device::cpu(), .compression = pixweld::Compression::none});
    if (report.failed > 0) throw std::runtime_error(report.files[0].error);
    return plain;
}

/// Copies `files` with one `cp` process for each core, with the bytes divided evenly. `files` must be sorted
/// smallest first.
Candidate parallel_copy(const std::vector<fs::path>& files, const fs::path& target) {
    const std::size_t cores = std::min<std::size_t>(pixweld::cpu_info().threads, files.size());
    std::vector<Command> commands(cores, {"cp", "-t", target});
    std::vector<std::uintmax_t> loads(cores);
    for (auto file = files.rbegin(); file != files.rend(); ++file) {
        const auto lightest = std::min_element(loads.begin(), loads.end());
        *lightest += fs::file_size(*file);
        commands[lightest - loads.begin()].push_back(*file);
    }
    return {"parallel cp", commands};
}

std::optional<Candidate> vips_peer(Command arguments, const std::vector<fs::path>& files,
                                   const std::function<void()>& check) {
    const fs::path program = this_program().replace_filename("pixweld-vips-peer");
    if (!fs::exists(program)) return std::nullopt;
    arguments.insert(arguments.begin(), program);
    arguments.insert(arguments.end(), files.begin(), files.end());
    return Candidate{"libvips", {arguments}, check};
}

/// Runs OpenCV through Python, since Debian's own build of OpenCV is several times slower at this filter.
std::optional<Candidate> opencv_peer(const FileFolders& folders, const std::function<void()>& check) {
    try {
        run_together({{"sh", "-c", "python3 -c 'import cv2' 2>/dev/null"}});
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
    const Command command = {"python3",    "-c",          opencv_files_script,
                             core_count(), folders.input, folders.output};
    return Candidate{"OpenCV", {command}, check, true};
}

}  // namespace

FileWork aerial_work(const FileFolders& folders) {
    const std::vector<Aerial> set = aerial_set();
    const std::vector<fs::path> files = numbered_files(folders.input, set.size(), "tiff");
    parallel_for(set.size(), [&](std::size_t n) { write_plain_tiff(files[n], draw_aerial(set[n], n)); });

    const auto check = [=] {
        parallel_for(files.size(), [&](std::size_t n) {
            check_exposure(read_samples(files[n]), read_samples(folders.output / files[n].filename()));
        });
    };
    const Candidate copy = parallel_copy(files, folders.output);
    return {"exposure(1.5)", check, copy, copy};
}

FileWork heavy_work(const FileFolders& folders) {
    static constexpr pixweld::Size size = {3840, 2160};
    const std::vector<fs::path> files = numbered_files(folders.input, 96, "tif");
    const auto rasters = std::make_shared<std::vector<Raster>>(files.size());
    parallel_for(files.size(), [&](std::size_t n) {
        rasters->at(n) = draw_aerial({480, 3}, n);
        write_repeated_tiff(files[n], rasters->at(n), size.width, size.height);
    });

    const auto check = [=](bool is_peer) {
        parallel_for(files.size(), [&](std::size_t n) {
            const fs::path result = folders.output / files[n].filename();
            const ImageFunction expected =
                apply_steps(repeated_image(rasters->at(n), size), {bilateral(3, 2, 0.1 * 255)}, size);
            check_within(is_peer ? similar_filter : exact, expected,
                         image_function_of_tiff(result, size.width, size.height, 3), size, 3);
            // Check every 19th file more thoroughly. These span the batch, so that they cover both devices
            // under `auto`.
            if (is_peer || n % 19 != 0) return;
            const std::vector<std::uint8_t> samples = read_samples(result);
            check_against(expected,
                          {samples.data(), size.width, size.height, pixweld::Format::named("rgb24")});
        });
    };
    return {"bilateral(3, 2, 0.1)", std::bind_front(check, false), parallel_copy(files, folders.output),
            opencv_peer(folders, std::bind_front(check, true))};
}

FileWork compressed_work(const std::string& extension, const FileFolders& folders) {
    // Largest first, which is the best order for the peer's threads.
    std::vector<Aerial> set = aerial_set();
    std::ranges::reverse(set);
    const std::vector<fs::path> files = numbered_files(folders.input, set.size(), extension);
    const bool is_jpeg = extension == "jpg";
    const auto write = is_jpeg ? write_jpeg : extension == "png" ? write_png : write_deflate_tiff;
    const auto rasters = std::make_shared<std::vector<Raster>>(set.size());
    parallel_for(set.size(), [&](std::size_t n) {
        rasters->at(n) = draw_aerial(set[n], n);
        write(files[n], rasters->at(n));
        if (is_jpeg) rasters->at(n).samples = read_samples(decoded(files[n], folders.scratch));
    });

    const auto check = [=](Tolerance lossless) {
        parallel_for(set.size(), [&](std::size_t n) {
            const auto [side, channels] = set[n];
            const pixweld::Size halved = {side / 2, side / 2};
            const ImageFunction expected =
                apply_steps(repeated_image(rasters->at(n), {side, side}),
                            {resize({side, side}, halved, ResizeFilter::lanczos), sharpen()}, halved);
            fs::path result = folders.output / files[n].filename();
            if (extension != "tif") result = decoded(result, folders.scratch);
            check_within(is_jpeg ? lossy : lossless, expected,
                         image_function_of_tiff(result, side / 2, side / 2, channels), halved, channels);
        });
    };
    return {"resize(scale=0.5) | sharpen()", std::bind_front(check, exact), std::nullopt,
            vips_peer({"halve", core_count(), folders.output}, files, std::bind_front(check, rounded))};
}

FileWork huge_work(int threads, const FileFolders& folders) {
    static constexpr pixweld::Size size = {20'000, 20'000};
    const fs::path file = folders.input / "huge.tif";
    const Raster raster = draw_aerial({1000, 3}, 0);
    write_repeated_tiff(file, raster, size.width, size.height);

    const auto check = [=](Tolerance tolerance) {
        check_within(tolerance, apply_steps(repeated_image(raster, size), {gaussian(2, 6)}, size),
                     image_function_of_tiff(folders.output / file.filename(), size.width, size.height, 3),
                     size, 3);
    };
    return {"gaussian(2)", std::bind_front(check, exact), std::nullopt,
            vips_peer({"blur", std::to_string(threads), folders.output}, {file},
                      std::bind_front(check, rounded))};
}

}  // namespace bench
