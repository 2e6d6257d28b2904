#include "command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "core/spelling.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

/// Adds an option whose value is parsed by FileOptions::set.
void add_file_option(CLI::App& command, FileOptions& options, const std::string& name,
                     const std::string& choices, const std::string& help) {
    const auto take = [&options, name](const std::string& text) { options.set(name.substr(2), text); };
    command.add_option_function<std::string>(name, take, help)->type_name(choices);
}

void add_raw_option(CLI::App& command, FileOptions& options) {
    add_file_option(command, options, "--raw", "FORMAT:WxH",
                    "The inputs are frames without a header, such as nv12:1920x1080");
}

void add_axes_option(CLI::App& command, FileOptions& options) {
    add_file_option(command, options, "--axes", "hwc|chw|pages",
                    "The order of a .npy array's axes, in and out (hwc, unless the shape is ambiguous)");
}

void add_video_options(CLI::App& command, FileOptions& options) {
    add_raw_option(command, options);
    add_file_option(command, options, "--raw-out", "FORMAT",
                    "Write frames of this format, without a header unless as Y4M");
    add_file_option(
        command, options, "--matrix", "601|709|2020",
        "The input's YUV matrix, or for RGB input the output's (601 if under 1280 wide and at most "
        "576 high, else 709)");
    add_file_option(command, options, "--range", "limited|full",
                    "The input's YUV range, or for RGB input the output's (the stream's, else limited)");
    add_file_option(command, options, "--chroma", "auto|linear|nearest",
                    "How subsampled chroma is upsampled and downsampled (auto: linear, but unfiltered where "
                    "the steps allow it)");
    add_file_option(command, options, "--out-matrix", "601|709|2020",
                    "The output's YUV matrix (as the input; for Y4M without --matrix, by its own size)");
    add_file_option(command, options, "--out-range", "limited|full", "The output's YUV range (as the input)");
    command.add_flag("--progressive", options.progressive,
                     "Write progressive JPEG; take frames as progressive, whatever the stream says");
}

/// The options that decide what is computed and where, which `run`, `preview` and `explain` share.
void add_processing_options(CLI::App& command, FileOptions& options) {
    add_file_option(command, options, "--type", "u8|u16|i16|f32|...",
                    "Output sample type (as the input; f32 after normalize); u8 255 becomes f32 1.0");
    add_file_option(command, options, "--device", "auto|cpu|gpu|gpu:N",
                    "Where to run (auto); the bytes out are the same");
    add_file_option(command, options, "--threads", "N",
                    "Threads to use (the cores that the process may use)");
    add_file_option(command, options, "--alpha", "none|straight|premultiplied",
                    "Override what the file says of alpha");
    add_file_option(command, options, "--palette", "indices|colors",
                    "What steps see of a palette (indices if they only copy)");
    add_file_option(command, options, "--background", "white|black|'#rrggbb'",
                    "The colour behind transparent pixels, if the output has no alpha (white)");
    command.add_flag("--keep-values", options.keep_values, "With --type, keep the numbers: 1500 stays 1500");
    command.add_flag("--rescale", options.rescale,
                     "With --type, map white to white, also for i8, i16, i32 and u32");
    add_file_option(command, options, "--nodata", "VALUE|nan|none", "Override what the file says of nodata");
    add_file_option(command, options, "--out-nodata", "VALUE|nan",
                    "The output's nodata, for files that have any (as the input)");
    add_axes_option(command, options);
    add_file_option(command, options, "--page", "N", "Only this page or frame, from 0 (all)");
    add_file_option(command, options, "--memory", "512M",
                    "A cap on pixel buffers, in K, M, G or T (most of the machine's)");
    add_file_option(command, options, "--max-pixels", "N", "Refuse a larger page, frame or result (2^36)");
    add_video_options(command, options);
}

void add_encoding_options(CLI::App& command, FileOptions& options) {
    add_file_option(command, options, "--format", "tif|cog|png|jpg|pnm|pam|npy|txt|csv|y4m|raw",
                    "Output format (as the input); cog is a Cloud-Optimised GeoTIFF");
    add_file_option(command, options, "--compress", "none|lzw|deflate|zstd|jpeg",
                    "TIFF compression (as the input; deflate for a lossy one)");
    add_file_option(command, options, "--quality", "N",
                    "Quality of JPEG and of --compress jpeg, from 1 to 100 (95)");
}

void add_run_options(CLI::App& command, Invocation& invocation) {
    FileOptions& options = invocation.options;
    command
        .add_option("PIPELINE", invocation.pipeline,
                    "Steps joined by |, such as \"exposure(1.5) | gamma(2.2)\"")
        ->required();
    command.add_option("INPUT", invocation.inputs, "Files, folders and pipes; - is standard input")
        ->required();
    command
        .add_option("-o,--output", invocation.output,
                    "A folder, or for one input a file or a pipe; - is standard output")
        ->check(
            CLI::Validator([](const std::string& name) { return name.empty() ? "it has no name" : ""; }, ""));
    command.add_option("--suffix", options.suffix, "Added to the stem of each file written into a folder");
    command.add_flag("--recursive", options.recursive, "Descend into folders, and mirror the tree");
    add_encoding_options(command, options);
    add_processing_options(command, options);
    command.add_flag("--skip-existing", options.skip_existing,
                     "Leave outputs that exist, unless empty or older than their input");
    add_file_option(command, options, "--shard", "K/N",
                    "Take the K-th of N disjoint parts of the inputs, from 0");
    command.add_flag("--in-place", options.in_place,
                     "Allow an output to replace its input; -o may then be left out");
    command.add_flag("--allow-loss", options.allow_loss,
                     "With --in-place, replace a file although content is lost");
    command.add_flag("--json", invocation.json, "Print the summary as JSON on standard output");
    command
        .add_option("--report", invocation.report,
                    "Write a page with thumbnails, failures, clipping and times")
        ->type_name("FILE.html");
    command.add_flag("--quiet", invocation.quiet, "Print no summary and no progress");
}

void add_preview_options(CLI::App& command, Invocation& invocation) {
    command.add_option("INPUT", invocation.file, "A file or a folder")->required();
    command.add_option("PIPELINE", invocation.pipeline,
                       "The steps to start with, and any kernel files to allow");
    command.add_option("--port", invocation.port, "The port on 127.0.0.1 (any that is free)")
        ->check(CLI::Range(0, 65535));
    command.add_flag_callback(
        "--no-open", [&] { invocation.opens_browser = false; }, "Only print the address");

    CLI::App& shared = *command.add_option_group("As for run");
    shared.add_flag("--recursive", invocation.options.recursive, "Descend into folders");
    add_encoding_options(shared, invocation.options);
    add_processing_options(shared, invocation.options);
    // Record the options as they were given, for the `run` command that the page offers.
    shared.callback([&] {
        for (const CLI::Option* option : shared.get_options()) {
            if (option->count() == 0) continue;
            const bool is_flag = option->get_expected_max() == 0;
            if (!is_flag || option->as<bool>()) invocation.option_arguments.push_back(option->get_name());
            if (!is_flag) invocation.option_arguments.push_back(option->results().back());
        }
    });
}

/// The arguments in reverse order, as CLI11 expects them. An existing path such as "[2024]" gets the prefix
/// "./", because CLI11 would otherwise parse it as a list.
std::vector<std::string> arguments_for_parser(std::vector<std::string> arguments) {
    for (std::size_t n = 1; n < arguments.size(); ++n) {
        std::string& argument = arguments[n];
        std::error_code ignored;
        if (argument.starts_with('[') && argument.ends_with(']') && arguments[n - 1] != "--suffix" &&
            std::filesystem::exists(argument, ignored)) {
            argument.insert(0, "./");
        }
    }
    std::reverse(arguments.begin(), arguments.end());
    return arguments;
}

std::string footer_with(const std::string& example) {
    return fmt::format(
        "Example:\n  pixweld {}\n\n"
        "Exit status: 0 all done, 1 a file failed, 2 the command was wrong and nothing was written.",
        example);
}

/// Defines the subcommands, runs the one that `arguments` select, and returns its exit status.
int dispatch(std::vector<std::string> arguments, const Subcommand& preview) {
    const std::string run_example = "\"exposure(1.5)\" aerials -o output --suffix _exposure";
    CLI::App app(
        "pixweld welds image-processing steps into one pass, on a GPU or the CPU, with the same bytes out.",
        "pixweld");
    app.set_version_flag("--version", fmt::format("pixweld {}", version()));
    app.require_subcommand(0, 1);
    app.footer(footer_with("run " + run_example));

    Invocation invocation;
    invocation.options.spell_option = spell_as_flag;
    int status = exit_usage_error;
    const auto add_command = [&](const std::string& name, const std::string& help, const std::string& example,
                                 const Subcommand& command) {
        return app.add_subcommand(name, help)
            ->footer(footer_with(example.empty() ? name : name + " " + example))
            ->callback([&, command] { status = command(invocation); });
    };
    add_run_options(*add_command("run", "Run a pipeline on files and folders", run_example, run), invocation);
    add_preview_options(
        *add_command("preview", "Try steps on an image in the browser", "aerials \"median(3)\"", preview),
        invocation);
    CLI::App& description = *add_command("info", "Describe files", "scan.tif", info);
    description.add_option("FILE", invocation.inputs, "Files and pipes; - is standard input")->required();
    add_raw_option(description, invocation.options);
    add_axes_option(description, invocation.options);
    CLI::App& listing =
        *add_command("steps", "List the steps, with their parameters and examples", "gaussian", list_steps);
    listing.add_option("NAME", invocation.step, "Only this step");
    listing.add_flag("--json", invocation.json, "Print the list as JSON");
    add_command("formats", "List the file formats and the memory formats", "", list_formats);
    CLI::App& explanation = *add_command("explain", "Show the device and its plan for a file",
                                         "\"median(3) | sharpen()\" scan.tif", explain_file);
    explanation.add_option("PIPELINE", invocation.pipeline, "Steps joined by |")->required();
    explanation.add_option("FILE", invocation.file, "The input file; no pixel is computed")->required();
    add_processing_options(explanation, invocation.options);
    add_command("devices", "List the CPU and GPUs, or say why no GPU is usable", "", list_devices);

    try {
        app.parse(arguments_for_parser(std::move(arguments)));
    } catch (const CLI::Success& help) {
        return app.exit(help);
    } catch (const CLI::ParseError& error) {
        const std::string command =
            app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
        throw UsageError(fmt::format("{}; see `pixweld {}--help`", error.what(), command));
    }
    if (app.get_subcommands().empty()) std::fputs(app.help().c_str(), stderr);
    return status;
}

}  // namespace

int run_command_line(std::vector<std::string> arguments, const Subcommand& preview) {
    try {
        const int status = dispatch(std::move(arguments), preview);
        if (std::fflush(stdout) != 0) throw FileError("cannot write to standard output");
        return status;
    } catch (const PipelineError& error) {
        print_diagnostic("error", error.what(), Lines::keep);
        return exit_usage_error;
    } catch (const std::exception& error) {
        print_diagnostic("error", spelled(error.what(), spell_as_flag));
        const bool nothing_written = dynamic_cast<const UsageError*>(&error) != nullptr ||
                                     dynamic_cast<const DeviceError*>(&error) != nullptr;
        return nothing_written ? exit_usage_error : exit_file_failed;
    }
}

}  // namespace pixweld::cli
