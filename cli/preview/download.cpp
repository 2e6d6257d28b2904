#include "preview/download.hpp"

#include <fmt/format.h>

#include "files/run/runner.hpp"
#include "preview/limits.hpp"

namespace pixweld::cli {
namespace {

/// The estimated cost of processing a whole file.
struct DownloadLoad {
    Estimate estimate{0, 0};
    double bytes = 0;  ///< The output's size before compression.
};

DownloadLoad load_of(const FilePlan& conversion, int threads) {
    const auto frames =
        static_cast<double>(conversion.only_page ? 1 : conversion.input.contents().frames.value_or(1));
    DownloadLoad load;
    for (std::size_t n = 0; n < conversion.plans.size(); ++n) {
        const Size size = conversion.inputs()[n].size();
        const Page& output = conversion.outputs[n];
        const Estimate page =
            estimate_times(*conversion.plans[n], frames * area_of(size), threads, true, size);
        load.estimate.cpu_seconds += page.cpu_seconds;
        load.estimate.gpu_seconds += page.gpu_seconds;
        load.bytes += frames * static_cast<double>(output.format.size_in_bytes(output.width, output.height));
    }
    return load;
}

constexpr std::string_view download_advice = "copy the command and run that instead";

void check_download_size(double bytes) {
    if (bytes <= limits::download_bytes) return;
    throw UsageError(fmt::format("the result is past a download's limit of {} GiB: {}",
                                 limits::download_bytes >> 30, download_advice));
}

}  // namespace

std::shared_ptr<const platform::File> make_download(const Pipeline& pipeline, ListedFile file,
                                                    FileOptions options, Engine& engine,
                                                    const RequestScope& errand) {
    const auto result = std::make_shared<platform::NewFile>(platform::scratch_path());
    file.sink = [&](std::span<const std::byte> bytes) {
        check_download_size(static_cast<double>(result->size() + bytes.size()));
        result->write(result->size(), bytes);
    };
    const DownloadLoad load = load_of(file.opened.emplace(file.open(pipeline, options)), engine.threads());
    check_download_size(load.bytes);
    // This only checks the time limit. The batch chooses its own device, and would also choose a GPU for any
    // work near the limit.
    engine.run(load.estimate, [&](const RunOptions& device) {
        limits::check_time(seconds_on(device, load.estimate), limits::download_estimate, download_advice);
    });

    std::atomic<bool> cancel = false;
    options.cancel = &cancel;
    options.progress = [&](std::size_t /*done*/, std::size_t /*files*/, double /*fraction*/) {
        cancel = errand.is_over();
    };
    Listing listing;
    listing.files.push_back(std::move(file));
    const Report report = run_listed(pipeline, std::move(listing), options);
    if (report.failed == 0) return result;
    errand.check();
    throw FileError(report.files.front().error);
}

}  // namespace pixweld::cli
