// The command line's grammar and exit status. What the commands do is in commands.hpp.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>

#include "commands.hpp"
#include "terminal.hpp"

namespace {

using namespace pixweld;
using namespace pixweld::cli;

/// Adds an option whose text is handed to `take`, which throws a UsageError if it is wrong.
template <class Take>
void add_choice(CLI::App& command, const std::string& name, const std::string& choices,
                const std::string& help, Take take) {
    const auto checked = [name, take](const std::string& text) {
        try {
            take(text);
        } catch (const UsageError& error) {
            throw UsageError(fmt::format("{}: {}", name, error.what()));
        }
    };
    command.add_option_function<std::string>(name, checked, help)->type_name(choices);
}

std::int64_t parse_count(const std::string& text, std::int64_t most, std::int64_t least = 1) {
    std::int64_t count = -1;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, count).ptr == end && count >= least && count <= most) return count;
    throw UsageError(fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text));
}

double parse_value(const std::string& text) {
    double value = 0;
    const char* const end = text.data() + text.size();
    const std::from_chars_result result =
        std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
    if (result.ptr == end && result.ec == std::errc()) return value;
    throw UsageError(fmt::format("expected a number or nan, not '{}'", text));
}

/// Bytes, or powers of 1024 of them: 512M, 512MiB, 1.5g.
std::uint64_t parse_amount(const std::string& text) {
    double number = 0;
    std::string unit(std::from_chars(text.data(), text.data() + text.size(), number).ptr,
                     text.data() + text.size());
    std::ranges::transform(unit, unit.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        const bool named =
            unit == prefix || unit == prefix + "b" || (!prefix.empty() && unit == prefix + "ib");
        if (named && number >= 1 && number < 0x1p62) return static_cast<std::uint64_t>(number);
        number *= 1024;
    }
    throw UsageError(fmt::format("expected an amount such as 512M or 2G, not '{}'", text));
}

Shard parse_shard(const std::string& text) {
    const auto take = [](std::string_view digits, std::size_t& number) {
        const std::from_chars_result result = std::from_chars(digits.begin(), digits.end(), number);
        return result.ec == std::errc() && result.ptr == digits.end();
    };
    const std::string_view both = text;
    const std::size_t slash = both.find('/');
    Shard shard;
    if (slash != std::string_view::npos && take(both.substr(0, slash), shard.index) &&
        take(both.substr(slash + 1), shard.count) && shard.index < shard.count)
        return shard;
    throw UsageError(fmt::format("expected K/N with K from 0 to N - 1, such as 0/4, not '{}'", text));
}

Compression parse_compression(const std::string& text) {
    if (text == "none") return Compression::none;
    if (text == "lzw") return Compression::lzw;
    if (text == "deflate") return Compression::deflate;
    if (text == "zstd") return Compression::zstd;
    throw UsageError(fmt::format("unknown compression '{}': use none, lzw, deflate or zstd", text));
}

void add_raw_option(CLI::App& command, FileOptions& options) {
    add_choice(command, "--raw", "FORMAT:WxH",
               "The inputs are frames without a header, such as nv12:1920x1080",
               [&](const std::string& text) { options.raw = RawFrames::parse(text); });
}

void add_video_options(CLI::App& command, FileOptions& options) {
    add_raw_option(command, options);
    add_choice(command, "--raw-out", "FORMAT", "Write frames of this format, without a header unless as Y4M",
               [&](const std::string& text) {
                   Format::named(text);
                   options.raw_out = text;
               });
    add_choice(command, "--matrix", "601|709|2020",
               "The input's YUV matrix, or for RGB input the output's (709)",
               [&](const std::string& text) { options.matrix = parse_yuv_matrix(text); });
    add_choice(command, "--range", "limited|full", "The same for the range (the stream's, else limited)",
               [&](const std::string& text) { options.range = parse_yuv_range(text); });
    add_choice(command, "--chroma", "linear|nearest", "How shared chroma is spread and gathered (linear)",
               [&](const std::string& text) { options.chroma = parse_chroma_filter(text); });
    add_choice(command, "--out-matrix", "601|709|2020", "The output's YUV matrix (as the input)",
               [&](const std::string& text) { options.out_matrix = parse_yuv_matrix(text); });
    add_choice(command, "--out-range", "limited|full", "The output's YUV range (as the input)",
               [&](const std::string& text) { options.out_range = parse_yuv_range(text); });
    command.add_flag("--progressive", options.progressive,
                     "Take frames as progressive, whatever the stream says");
}

/// The options that decide what is computed and where, which `run` and `explain` share.
void add_processing_options(CLI::App& command, FileOptions& options) {
    add_choice(command, "--type", "u8|u16|i16|f32|...",
               "Output sample type (as the input); u8 255 becomes f32 1.0",
               [&](const std::string& text) { options.type = parse_sample_type(text); });
    add_choice(command, "--device", "auto|cpu|gpu|gpu:N", "Where to run (auto); the bytes out are the same",
               [&](const std::string& text) { options.device = Device::parse(text); });
    add_choice(command, "--threads", "N", "Threads to use (the cores that the process may use)",
               [&](const std::string& text) { options.threads = static_cast<int>(parse_count(text, 1024)); });
    add_choice(command, "--alpha", "none|straight|premultiplied", "Override what the file says of alpha",
               [&](const std::string& text) { options.alpha = parse_alpha(text); });
    command.add_flag("--keep-values", options.keep_values, "With --type, keep the numbers: 1500 stays 1500");
    add_choice(command, "--nodata", "VALUE|nan|none", "Override what the file says of nodata",
               [&](const std::string& text) {
                   options.ignore_nodata = text == "none";
                   if (text != "none") options.nodata = parse_value(text);
               });
    add_choice(command, "--out-nodata", "VALUE|nan",
               "The output's nodata, for files that have any (as the input)",
               [&](const std::string& text) { options.out_nodata = parse_value(text); });
    add_choice(command, "--page", "N", "Only this page or frame, from 0 (all)", [&](const std::string& text) {
        options.page = static_cast<std::size_t>(parse_count(text, std::int64_t{1} << 48, 0));
    });
    add_choice(command, "--memory", "512M", "A cap on pixel buffers, in K, M, G or T (most of the machine's)",
               [&](const std::string& text) { options.memory = parse_amount(text); });
    add_choice(
        command, "--max-pixels", "N", "Refuse a larger page, frame or result (2^36)",
        [&](const std::string& text) { options.max_pixels = parse_count(text, std::int64_t{1} << 48); });
    add_video_options(command, options);
}

void add_run_options(CLI::App& command, Request& request) {
    FileOptions& options = request.options;
    command
        .add_option("PIPELINE", request.pipeline, "Steps joined by |, such as \"exposure(1.5) | gamma(2.2)\"")
        ->required();
    command.add_option("INPUT", request.inputs, "Files, folders and pipes; - is standard input")->required();
    command
        .add_option("-o,--output", request.output,
                    "A folder, or for one input a file or a pipe; - is standard output")
        ->required();
    command.add_option("--suffix", options.suffix, "Added to the stem of each file written into a folder");
    command.add_flag("--recursive", options.recursive, "Descend into folders, and mirror the tree");
    add_choice(command, "--format", "tif|png|jpg|pnm|pam|npy|txt|csv|y4m|raw", "Output format (as the input)",
               [&](const std::string& text) { options.format = text; });
    add_choice(command, "--compress", "none|lzw|deflate|zstd",
               "TIFF compression (as the input; deflate for a lossy one)",
               [&](const std::string& text) { options.compression = parse_compression(text); });
    add_choice(command, "--quality", "N", "JPEG quality, from 1 to 100 (95)",
               [&](const std::string& text) { options.quality = static_cast<int>(parse_count(text, 100)); });
    add_processing_options(command, options);
    command.add_flag("--skip-existing", options.skip_existing, "Leave outputs that exist, to resume a batch");
    add_choice(command, "--shard", "K/N", "Take the K-th of N disjoint parts of the sorted inputs, from 0",
               [&](const std::string& text) { options.shard = parse_shard(text); });
    command.add_flag("--in-place", options.in_place, "Allow an output to replace its input");
    command.add_flag("--json", request.json, "Print the report as JSON on standard output");
    command.add_flag("--quiet", request.quiet, "Print no summary and no progress");
}

/// The arguments as CLI11 wants them, last first. It would read a path such as "[2024]" as a list.
std::vector<std::string> arguments_for_parser(int count, char** values) {
    std::vector<std::string> arguments(values + 1, values + count);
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

int dispatch(int count, char** values) {
    CLI::App app(
        "pixweld welds image-processing steps into one pass, on a GPU or the CPU, with the same bytes out.",
        "pixweld");
    app.set_version_flag("--version", fmt::format("pixweld {}", version()));
    app.require_subcommand(0, 1);
    app.footer(
        "Example:\n  pixweld run \"exposure(1.5)\" aerials -o output --suffix _exposure\n\n"
        "Exit status: 0 all done, 1 a file failed, 2 the command was wrong and nothing was written.");

    Request request;
    int status = wrong_command;
    const auto add_command = [&](const std::string& name, const std::string& help,
                                 int (*command)(const Request&)) {
        return app.add_subcommand(name, help)->callback([&, command] { status = command(request); });
    };
    add_run_options(*add_command("run", "Run a pipeline on files and folders", run), request);
    CLI::App& description = *add_command("info", "Describe files", info);
    description.add_option("FILE", request.inputs)->required();
    add_raw_option(description, request.options);
    CLI::App& listing =
        *add_command("steps", "List the steps, with their parameters and examples", list_steps);
    listing.add_option("NAME", request.step, "Only this step");
    listing.add_flag("--json", request.json, "Print the list as JSON");
    add_command("formats", "List the file formats and the memory formats", list_formats);
    CLI::App& explanation =
        *add_command("explain", "Show the kernels, bytes moved and device for a file", explain_file);
    explanation.add_option("PIPELINE", request.pipeline)->required();
    explanation.add_option("FILE", request.file)->required();
    add_processing_options(explanation, request.options);
    add_command("devices", "List the CPU and GPUs, or say why no GPU is usable", list_devices);

    try {
        app.parse(arguments_for_parser(count, values));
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

int main(int count, char** values) {
    try {
        const int status = dispatch(count, values);
        if (std::fflush(stdout) != 0) throw FileError("cannot write to standard output");
        return status;
    } catch (const PipelineError& error) {
        complain("error", error.what(), Lines::keep);
        return wrong_command;
    } catch (const std::exception& error) {
        complain("error", error.what());
        const bool nothing_written = dynamic_cast<const UsageError*>(&error) != nullptr ||
                                     dynamic_cast<const DeviceError*>(&error) != nullptr;
        return nothing_written ? wrong_command : file_failed;
    }
}
