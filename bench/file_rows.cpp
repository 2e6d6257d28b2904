// Files to files, as whole processes.
#include <fmt/format.h>

#include "aerial_set.hpp"
#include "pixweld/pixweld.hpp"
#include "process.hpp"
#include "rows.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// One `cp` for each core, with the bytes shared out evenly. `files` are smallest first.
std::vector<Command> parallel_copy(const std::vector<fs::path>& files, const fs::path& target) {
    const std::size_t cores = std::min<std::size_t>(pixweld::cpu_info().threads, files.size());
    std::vector<Command> commands(cores, {"cp", "-t", target});
    std::vector<std::uintmax_t> loads(cores);
    for (auto file = files.rbegin(); file != files.rend(); ++file) {
        const auto lightest = std::min_element(loads.begin(), loads.end());
        *lightest += fs::file_size(*file);
        commands[lightest - loads.begin()].push_back(*file);
    }
    return commands;
}

Result aerials(const std::string& device) {
    const ScratchFolder scratch;
    const fs::path input = scratch.path / "input";
    const fs::path output = scratch.path / "output";
    fs::create_directory(input);
    std::vector<fs::path> files;
    for (const Aerial& aerial : aerial_set()) {
        files.push_back(input / fmt::format("{:02}.tiff", files.size()));
        write_plain_tiff(files.back(), paint(aerial, files.size()));
    }

    const auto timed = [&](const std::vector<Command>& commands) {
        fs::remove_all(output);
        fs::create_directory(output);
        return microseconds_of([&] { run_together(commands); });
    };
    const Command ours = {this_program().replace_filename("pixweld"),
                          "run",
                          "exposure(1.5)",
                          input,
                          "-o",
                          output,
                          "--quiet",
                          "--device",
                          device};
    timed({ours});
    for (const fs::path& file : files)
        check_exposure(read_samples(file), read_samples(output / file.filename()));

    const std::vector<Command> copies = parallel_copy(files, output);
    const double time = median_of(device == "gpu" ? 3 : 15, [&] { return timed({ours}); });
    const double copy = median_of(15, [&] { return timed(copies); });
    return {time, copy, copy, "parallel cp"};
}

}  // namespace

std::vector<Row> file_rows() {
    return {{"file/aerials", false, [] { return aerials("auto"); }},
            {"file/aerials-cpu", false, [] { return aerials("cpu"); }},
            {"file/aerials-gpu", true, [] { return aerials("gpu"); }}};
}

}  // namespace bench
