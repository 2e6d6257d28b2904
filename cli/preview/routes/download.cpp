#include "preview/routes/download.hpp"

#include <fmt/format.h>

#include "files/run/runner.hpp"
#include "preview/limits.hpp"

namespace pixweld::cli {
namespace {

/// The estimated cost of processing a whole file.
struct DownloadCost {
    Estimate estimate{0, 0};
    double bytes = 0;  ///< The output's size before compression.
};

DownloadCost download_cost(const FilePlan& file_plan, int threads) {
    const auto frames =
        static_cast<double>(file_plan.only_page ? 1 : file_plan.input.contents().frames.value_or(1));
    DownloadCost cost;
    for (std::size_t n = 0; n < file_plan.plans.size(); ++n) {
        const Size size = file_plan.inputs()[n].size();
        const Page& output = file_plan.outputs[n];
        const Estimate page =
            estimate_times(*file_plan.plans[n], frames * area_of(size), threads, /*pinned=*/true, size);
        cost.estimate.cpu_seconds += page.cpu_seconds;
        cost.estimate.gpu_seconds += page.gpu_seconds;
        cost.bytes += frames * static_cast<double>(output.format.size_in_bytes(output.width, output.height));
    }
    return cost;
}

constexpr std::string_view download_advice = "copy the command and run that instead";

void check_download_size(double bytes) {
    if (bytes <= limits::download_bytes) return;
    throw UsageError(fmt::format("the result is past a download's limit of {} GiB: {}",
                                 limits::download_bytes >> 30, download_advice));
}

}  // namespace

std::shared_ptr<const platform::File> make_download(const Pipeline& pipeline, ListedFile file,
                                                    FileOptions options, DeviceRunner& runner,
                                                    const RequestScope& scope) {
    const auto result = std::make_shared<platform::NewFile>(platform::scratch_path());
    file.sink = [&](std::span<const std::byte> bytes) {
        check_download_size(static_cast<double>(result->size() + bytes.size()));
        result->write(result->size(), bytes);
    };
    const DownloadCost cost =
        download_cost(file.opened.emplace(file.open(pipeline, options)), runner.threads());
    check_download_size(cost.bytes);
    // This only checks the time limit. The batch chooses its own device, and would also choose a GPU for any
    // work near the limit.
    runner.run(cost.estimate, [&](const RunOptions& device) {
        limits::check_time(seconds_on(device, cost.estimate), limits::download_estimated_seconds,
                           download_advice);
    });

    std::atomic<bool> cancel = false;
    options.cancel = &cancel;
    options.progress = [&](std::size_t /*done*/, std::size_t /*files*/, double /*fraction*/) {
        cancel = scope.should_stop();
    };
    Listing listing;
    listing.files.push_back(std::move(file));
    const Report report = run_listed(pipeline, std::move(listing), options);
    if (report.failed == 0) return result;
    scope.check();
    throw FileError(report.files.front().error);
}

}  // namespace pixweld::cli
