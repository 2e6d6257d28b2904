#include <fmt/format.h>

#include "core/spelling.hpp"
#include "cpu/backend.hpp"
#include "files/policy/containers.hpp"
#include "files/policy/file_plan.hpp"
#include "files/policy/loss_policy.hpp"
#include "gpu/backend.hpp"
#include "gpu/plan/partition.hpp"
#include "pixweld/error.hpp"
#include "platform/thread_pool.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/gpu_policy.hpp"

namespace pixweld {
namespace {

/// Sets `machine` to the limits of the GPU that would run, if any would.
std::string explain_device(const Plan& plan, Size size, double pixels, const FileOptions& options,
                           GpuLimits& machine) {
    const int threads = platform::thread_count(options.threads);
    const Device& device = options.device;
    const auto open_gpu = [&] {
        const int gpu = GpuPolicy(device).gpu();

        return cuda::backend(gpu).name();
    };
    if (device.kind == Device::Kind::gpu) return open_gpu() + ", as asked\n";
    std::string cpu = fmt::format("{}, {} thread{}", cpu::backend().name(), threads, threads == 1 ? "" : "s");
    if (device.kind == Device::Kind::cpu) return cpu + ", as asked\n";

    const Estimate estimate = estimate_times(plan, pixels, threads, true, size);
    const std::string reason =
        fmt::format("  estimated: {:.3g} ms on the CPU, {:.0f} ms on a GPU with opening it\n",
                    1000 * estimate.cpu_seconds, 1000 * estimate.gpu_seconds);
    if (!estimate.favours_gpu()) return fmt::format("{}\n{}", cpu, reason);
    try {
        return fmt::format("{}, with the CPU working while it opens\n{}", open_gpu(), reason);
    } catch (const DeviceError& error) {
        return fmt::format("{}\n{}  but {}\n", cpu, reason, error.what());
    }
}

/// Without the rest of any long list, such as a kernel's 65,025 weights.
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
        // The output is taken for a file in an empty folder, which can have sidecars.
        const FileContext context{piped ? "" : input, platform::scratch_path() / input.filename()};
        return {pipeline, open_input(input, piped, hints_of(options)), container, options, context};
    } catch (const Error& error) {
        throw FileError(fmt::format("{}: {}", input.string(), error.what()));
    }
}

}  // namespace

std::string explain(const Pipeline& pipeline, const std::filesystem::path& input,
                    const FileOptions& options) {
    const FilePlan conversion =
        with_spelled_errors(options.spell_option, [&] { return open_named(pipeline, input, options); });
    const Page& page = conversion.inputs().front();
    const Plan& plan = *conversion.plans.front();
    const std::string steps = abridged(pipeline.text());

    std::string text =
        fmt::format("pipeline: {}\nimage: {}x{}", steps.empty() ? "(empty)" : steps, page.width, page.height);
    if (conversion.outputs.size() > 1)
        text += fmt::format(", the first of {} pages", conversion.outputs.size());
    if (conversion.input.frames) text += ", each frame";
    if (const Page& result = conversion.outputs.front(); result.size() != page.size())
        text += fmt::format("\nresult: {}x{}", result.width, result.height);
    const bool endless = conversion.input.frames && !conversion.input.contents().frames;
    GpuLimits machine;
    std::string device = explain_device(
        plan, page.size(), static_cast<double>(endless ? page.width * page.height : conversion.pixels),
        options, machine);
    if (endless && options.device.kind == Device::Kind::automatic)
        device += "  that is for one frame; a GPU takes over once the frames so far would have paid for it\n";
    text += "\n" + describe_kernels(plan, {page.width, page.height}, machine);
    text += "device: " + device;
    if (!plan.chain.is_pointwise() && device.starts_with("cpu")) {
        text += "  the kernels above are a GPU's; the CPU takes the steps through rings of rows\n";
    }
    for (const std::string& note : conversion.notes) text += fmt::format("note: {}\n", note);
    for (const std::string& warning : warnings_of(conversion.findings, conversion.container))
        text += fmt::format("warning: {}\n", warning);
    return spelled(text, options.spell_option);
}

}  // namespace pixweld
