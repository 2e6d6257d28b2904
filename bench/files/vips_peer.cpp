// pixweld-vips-peer halve|blur THREADS OUTPUT-FOLDER FILE...: the peer of file/compressed and file/huge.
//
// libvips is set to stream, keep no cache and filter in 8-bit integers, which is its fastest mode though not
// exact.
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <future>
#include <vector>
#include <vips/vips8>

namespace {

namespace fs = std::filesystem;
using vips::VImage;

VImage halve_and_sharpen(const VImage& image) {
    const VImage mask = VImage::new_matrixv(3, 3, 0.0, -1.0, 0.0, -1.0, 5.0, -1.0, 0.0, -1.0, 0.0);
    return image.reduce(2, 2, VImage::option()->set("kernel", VIPS_KERNEL_LANCZOS3))
        .conv(mask, VImage::option()->set("precision", VIPS_PRECISION_INTEGER));
}

/// This `min_ampl` gives a window of 13 pixels, the same as gaussian(2).
VImage blur(const VImage& image) { return image.gaussblur(2, VImage::option()->set("min_ampl", 0.01)); }

void convert(const fs::path& input, const fs::path& folder, bool halves) {
    const VImage image =
        VImage::new_from_file(input.c_str(), VImage::option()->set("access", VIPS_ACCESS_SEQUENTIAL));
    vips::VOption* const options = VImage::option();
    if (input.extension() == ".jpg") options->set("Q", 95);
    if (input.extension() == ".tif" && halves)
        options->set("compression", VIPS_FOREIGN_TIFF_COMPRESSION_DEFLATE);
    (halves ? halve_and_sharpen(image) : blur(image))
        .write_to_file((folder / input.filename()).c_str(), options);
}

}  // namespace

int main(int count, char** arguments) try {
    if (count < 5)
        throw std::runtime_error("usage: pixweld-vips-peer halve|blur THREADS OUTPUT-FOLDER FILE...");
    if (vips_init(arguments[0]) != 0) throw vips::VError();
    const bool halves = std::string_view(arguments[1]) == "halve";
    const int threads = std::stoi(arguments[2]);
    const int files_at_once = std::min(threads, count - 4);
    vips_cache_set_max(0);
    vips_concurrency_set(threads / files_at_once);

    std::atomic<int> next = 4;
    std::vector<std::future<void>> workers(files_at_once);
    for (std::future<void>& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (int n = next++; n < count; n = next++) convert(arguments[n], arguments[3], halves);
        });
    }
    for (std::future<void>& worker : workers) worker.get();
} catch (const std::exception& error) {
    std::fprintf(stderr, "pixweld-vips-peer: %s\n", error.what());
    return 1;
}
