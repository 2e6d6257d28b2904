// The subcommands that only print information: info, steps, formats, explain and devices.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

void print_file(const std::string& path, const FileInfo& file) {
    fmt::print("{}\n", printable(path));
    const auto line = [](std::string_view label, const auto& value) {
        fmt::print("  {:<16}{}\n", label, value);
    };
    line("format:", fmt::format("{}, {}, compression {}", file.container, file.layout, file.compression));
    line("size:", fmt::format("{}x{}", file.width, file.height));
    if (file.orientation != 1)
        line("orientation:", fmt::format("{}, which is applied on reading", file.orientation));
    line("channels:", file.channels);
    line("type:", file.type);
    line(file.container == "Y4M" || file.container == "raw frames" ? "frames:" : "pages:", file.pages);
    if (!file.stream_tags.empty())
        line("tags:", printable(fmt::format("{}", fmt::join(file.stream_tags, " "))));
    line("alpha:", to_string(file.alpha));
    line("nodata:", printable(file.nodata.value_or("none")));
    line("georeferencing:", file.georeferencing.empty()
                                ? "none"
                                : printable(fmt::format("{}", fmt::join(file.georeferencing, ", "))));
    if (!file.unsupported.empty()) line("cannot be run:", file.unsupported);
}

void print_step(const StepInfo& step) {
    fmt::print("{}\n  {}\n", step.signature, step.help);
    for (const ParameterInfo& parameter : step.parameters) {
        fmt::print("  {}: {}; {}\n", parameter.name, parameter.accepts, parameter.help);
    }
    fmt::print("  example: {}\n", step.example);
}

void print_as_json(const std::vector<StepInfo>& steps) {
    using Json = nlohmann::ordered_json;
    Json all = Json::array();
    for (const StepInfo& step : steps) {
        Json parameters = Json::array();
        for (const ParameterInfo& parameter : step.parameters) {
            parameters.push_back(
                {{"name", parameter.name},
                 {"accepts", parameter.accepts},
                 {"default", parameter.default_value.empty() ? Json() : Json(parameter.default_value)},
                 {"help", parameter.help},
                 {"kind", parameter.kind},
                 {"choices", parameter.choices},
                 {"level", parameter.is_level}});
        }
        all.push_back({{"name", step.name},
                       {"signature", step.signature},
                       {"help", step.help},
                       {"example", step.example},
                       {"parameters", std::move(parameters)}});
    }
    fmt::print("{}\n", all.dump(2));
}

}  // namespace

int info(const Invocation& invocation) {
    int status = exit_success;
    for (const std::string& path : invocation.inputs) {
        try {
            print_file(path, inspect_with(path, invocation.options));
        } catch (const FileError& error) {
            print_diagnostic("error", error.what());
            status = exit_file_failed;
        }
    }
    return status;
}

int list_steps(const Invocation& invocation) {
    const std::vector<StepInfo> chosen =
        invocation.step.empty() ? steps() : std::vector{step(invocation.step)};
    if (invocation.json) {
        print_as_json(chosen);
        return exit_success;
    }
    const char* separator = "";
    for (const StepInfo& each : chosen) {
        fmt::print("{}", separator);
        print_step(each);
        separator = "\n";
    }
    return exit_success;
}

int list_formats(const Invocation& /*invocation*/) {
    fmt::print("{}", describe_formats());
    return exit_success;
}

int explain_file(const Invocation& invocation) {
    fmt::print("{}", printable(explain(Pipeline(invocation.pipeline), invocation.file, invocation.options),
                               Lines::keep));
    return exit_success;
}

int list_devices(const Invocation& /*invocation*/) {
    const CpuInfo cpu = cpu_info();
    fmt::print("cpu: {}, {} thread{}, using {} (of {})\n", cpu.name, cpu.threads, cpu.threads == 1 ? "" : "s",
               cpu.instruction_set, fmt::join(cpu.instruction_sets, ", "));
    try {
        for (const GpuInfo& gpu : usable_gpus()) {
            fmt::print("gpu:{}: {}, compute capability {:.1f}, {} MiB\n", gpu.index, gpu.name,
                       gpu.compute_capability / 10.0, gpu.memory >> 20);
        }
    } catch (const DeviceError& error) {
        fmt::print("{}\n", printable(error.what()));
    }
    return exit_success;
}

}  // namespace pixweld::cli
