// `pixweld explain`: what a run would do with one file, in words. It reads only the file's headers.
#include <fmt/format.h>

#include "core/spelling.hpp"
#include "files/policy/containers.hpp"
#include "files/policy/file_plan.hpp"
#include "files/policy/loss_policy.hpp"
#include "files/run/bands/device_dispatcher.hpp"
#include "pixweld/error.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld {
namespace {

/// The device that a run would choose for so many `pixels`, the reason, and that device's plan for one image
/// of `size`. If `is_one_frame`, the pixels are those of one frame of a stream whose length is unknown.
std::string explain_device(const Plan& plan, Size size, double pixels, bool is_one_frame,
                           const FileOptions& options) {
    const int threads = platform::thread_count(options.threads);
    const Estimate estimate = estimate_batch_times(plan, size, pixels, threads);
    DevicePolicy policy(options.device);
    std::string device_plan;
    const OpenDevice chosen = policy.run(wants_gpu(options.device, estimate), [&](const OpenDevice& device) {
        device_plan = device.backend->describe(plan, size);
    });

    std::string text = "device: " + chosen.backend->name();
    if (!chosen.is_gpu()) text += fmt::format(", {} thread{}", threads, threads == 1 ? "" : "s");
    if (!policy.is_automatic()) return text + ", as asked\n" + device_plan;

    if (chosen.is_gpu()) text += ", with the CPU working while it opens";
    text += fmt::format("\n  estimated: {:.3g} ms on the CPU, {:.0f} ms on a GPU with opening it\n",
                        1000 * estimate.cpu_seconds, 1000 * estimate.gpu_seconds);
    if (const std::optional<Fallback> fallback = policy.fallback())
        text += fmt::format("  but {}\n", fallback->reason);
    if (is_one_frame)
        text += "  that is for one frame; a GPU takes over once the frames so far would have paid for it\n";
    return text + device_plan;
}

/// `text` with each long matrix cut short, such as a kernel's 65,025 weights.
std::string abridged(std::string_view text) {
    constexpr std::size_t longest = 120;
    std::string result;
    for (std::size_t start = 0; (start = text.find("[[")) != std::string_view::npos;) {
        const std::size_t end = text.find("]]", start);
        result += text.substr(0, end - start <= longest ? end : text.rfind(", ", start + longest / 2));
        if (end - start > longest) result += ", ...";
        text.remove_prefix(end);
    }
    return result.append(text);
}

FilePlan open_named(const Pipeline& pipeline, const std::filesystem::path& input,
                    const FileOptions& options) {
    const std::optional<Container> container = chosen_container(options);
    try {
        const bool piped = platform::is_stream(input);
        // The output is assumed to be a file in an empty folder, so it can have sidecars.
        const FileContext context{piped ? "" : input, platform::scratch_path() / input.filename()};
        return {pipeline, open_input(input, piped, hints_of(options)), container, options, context};
    } catch (const Error& error) {
        throw FileError(fmt::format("{}: {}", input.string(), error.what()));
    }
}

}  // namespace

std::string explain(const Pipeline& pipeline, const std::filesystem::path& input,
                    const FileOptions& options) {
    const FilePlan file_plan =
        with_spelled_errors(options.spell_option, [&] { return open_named(pipeline, input, options); });
    const Page& page = file_plan.inputs().front();
    const Plan& plan = *file_plan.plans.front();
    const std::string steps = abridged(pipeline.text());

    std::string text =
        fmt::format("pipeline: {}\nimage: {}x{}", steps.empty() ? "(empty)" : steps, page.width, page.height);
    if (file_plan.outputs.size() > 1)
        text += fmt::format(", the first of {} pages", file_plan.outputs.size());
    if (file_plan.input.frames) text += ", each frame";
    if (const Page& result = file_plan.outputs.front(); result.size() != page.size())
        text += fmt::format("\nresult: {}x{}", result.width, result.height);
    const bool is_one_frame = file_plan.input.frames && !file_plan.input.contents().frames;
    const double pixels = is_one_frame ? area_of(page.size()) : static_cast<double>(file_plan.pixels);
    text += "\n" + explain_device(plan, page.size(), pixels, is_one_frame, options);
    for (const std::string& note : file_plan.notes) text += fmt::format("note: {}\n", note);
    for (const std::string& warning : warnings_of(file_plan.findings, file_plan.container))
        text += fmt::format("warning: {}\n", warning);
    return spelled(text, options.spell_option);
}

}  // namespace pixweld
