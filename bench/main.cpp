// pixweld-bench [ROW...] [--json] [--save FILE]: measures the rows, and prints them as a table or as JSON.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "pixweld/pixweld.hpp"
#include "rows.hpp"

namespace {

using namespace bench;
using Json = nlohmann::ordered_json;

std::vector<Row> all_rows() {
    std::vector<Row> rows;
#if defined(PIXWELD_BENCH_GPU)
    rows = kernel_rows();
    std::ranges::move(frame_rows(), std::back_inserter(rows));
#endif
    std::ranges::move(cpu_rows(), std::back_inserter(rows));
    std::ranges::move(file_rows(), std::back_inserter(rows));
#if defined(PIXWELD_BENCH_GPU)
    std::ranges::move(sweep_rows(), std::back_inserter(rows));
#endif
    return rows;
}

/// Whether `name` selects `row`. A name that ends with a slash selects all rows that start with it.
bool selects(const std::string& name, const Row& row) {
    return name.ends_with('/') ? row.name.starts_with(name) : row.name == name;
}

/// With no names, returns all rows except the sweep, which takes long.
std::vector<Row> rows_named(const std::vector<std::string>& wanted) {
    std::vector<Row> rows = all_rows();
    for (const std::string& name : wanted) {
        if (std::ranges::none_of(rows, std::bind_front(selects, name)))
            throw CLI::ValidationError("ROW", fmt::format("there is no row '{}'", name));
    }
    std::erase_if(rows, [&](const Row& row) {
        const auto selects_row = [&](const std::string& name) { return selects(name, row); };
        return wanted.empty() ? selects_row("sweep/") : std::ranges::none_of(wanted, selects_row);
    });
    return rows;
}

/// Prints the CPU and the GPU on standard error, and returns whether there is a GPU.
bool announce_machine() {
    const pixweld::CpuInfo cpu = pixweld::cpu_info();
    fmt::print(stderr, "{}, {} threads, {}\n", cpu.name, cpu.threads, cpu.instruction_set);
    try {
        fmt::print(stderr, "{}\n", pixweld::usable_gpus().front().name);
        return true;
    } catch (const pixweld::DeviceError& error) {
        fmt::print(stderr, "GPU rows are skipped: {}\n", error.what());
        return false;
    }
}

void print_bytes(const char* label, const std::optional<Bytes>& bytes) {
    if (!bytes) return;
    const auto own = static_cast<double>(bytes->own);
    fmt::print("  {:<28}{:>12.1f}", fmt::format("{}, MiB", label), own / (1 << 20));
    if (bytes->peer) {
        const auto peer = static_cast<double>(*bytes->peer);
        fmt::print("{:>24.1f}  {:.2f}x as much", peer / (1 << 20), own / peer);
    }
    fmt::print("\n");
}

std::string remarks_on(const Result& result) {
    constexpr double cliff_ratio = 2;
    /// A smaller ratio than this is within the noise of the measurements.
    constexpr double slower = 1.03;
    std::string remarks;
    if (result.arithmetic) remarks += fmt::format("; arithmetic {:.1f}", *result.arithmetic);
    if (result.apart)
        remarks += fmt::format("; apart {:.1f}, or {:.1f} rounding", *result.apart, *result.apart_rounded);
    if (!result.neighbour) return remarks;
    remarks += fmt::format("; {:.2f}x its neighbour", result.time / *result.neighbour);
    if (result.time > cliff_ratio * *result.neighbour) remarks += "; CLIFF";
    if (result.peer && result.time > slower * *result.peer) remarks += "; SLOWER THAN THE PEER";
    if (result.apart && result.time > slower * *result.apart) remarks += "; SLOWER THAN APART";
    return remarks;
}

void print_line(const std::string& name, const Result& result) {
    const auto cell = [](std::optional<double> value) { return value ? fmt::format("{:.1f}", *value) : "-"; };
    const std::string ratio =
        result.peer ? fmt::format("{:.2f}x as fast as {}", *result.peer / result.time, result.peer_name) : "";
    fmt::print("{:<30}{:>12}{:>12}{:>12}  {}{}\n", name, cell(result.time), cell(result.floor),
               cell(result.peer), ratio, remarks_on(result));
    print_bytes("written", result.written);
    print_bytes("peak memory", result.peak_memory);
    for (const std::string& note : result.notes) fmt::print("  {}\n", note);
    std::fflush(stdout);
}

Json to_json(const std::string& name, const Result& result) {
    const auto cell = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
    Json json = {{"name", name},
                 {"time", result.time},
                 {"floor", cell(result.floor)},
                 {"peer", cell(result.peer)},
                 {"peer_name", result.peer ? Json(result.peer_name) : Json()}};
    const auto add = [&](const std::string& key, const std::optional<Bytes>& bytes) {
        if (!bytes) return;
        json[key] = bytes->own;
        json["peer_" + key] = bytes->peer ? Json(*bytes->peer) : Json();
    };
    for (const auto& [key, value] : {std::pair{"arithmetic", result.arithmetic},
                                     {"neighbour", result.neighbour},
                                     {"apart", result.apart},
                                     {"apart_rounded", result.apart_rounded}}) {
        if (value) json[key] = *value;
    }
    add("output_bytes", result.written);
    add("peak_bytes", result.peak_memory);
    if (!result.notes.empty()) json["notes"] = result.notes;
    return json;
}

int run(int count, char** arguments) {
    CLI::App app("Times pixweld beside its peers, in microseconds.", "pixweld-bench");
    std::vector<std::string> wanted;
    bool json = false;
    app.add_option("ROW", wanted, "Only these rows, or all that start with a name such as cpu/ or sweep/");
    app.add_flag("--json", json, "Print [{name, time, floor, peer, peer_name}] instead of a table");
    std::string saved;
    app.add_option("--save", saved, "Write that JSON to this file too");
#if defined(PIXWELD_BENCH_GPU)
    const CLI::Option* first_call = app.add_flag("--first-call")->group("");
    const CLI::Option* all_kernels = app.add_flag("--launch-all-kernels")->group("");
#endif
    std::vector<Row> rows;
    app.callback([&] { rows = rows_named(wanted); });
    CLI11_PARSE(app, count, arguments);
#if defined(PIXWELD_BENCH_GPU)
    if (*first_call) {
        print_first_call();
        return 0;
    }
    if (*all_kernels) {
        launch_all_kernels();
        return 0;
    }
#endif

    if (!announce_machine()) std::erase_if(rows, std::mem_fn(&Row::needs_gpu));
    parallel_for(rows.size(), [&](std::size_t n) {
        try {
            if (rows[n].prepare) rows[n].prepare();
        } catch (const std::exception& error) {
            fmt::print(stderr, "{} could not be prepared: {}\n", rows[n].name, error.what());
        }
    });
    if (!json) fmt::print("{:<30}{:>12}{:>12}{:>12}\n", "row", "time us", "floor us", "peer us");
    Json results = Json::array();
    int status = 0;
    for (const Row& row : rows) {
        try {
            const Result result = row.measure();
            results.push_back(to_json(row.name, result));
            if (!json) print_line(row.name, result);
            if (!result.failure.empty()) throw std::runtime_error(result.failure);
        } catch (const std::exception& error) {
            fmt::print(stderr, "{} failed: {}\n", row.name, error.what());
            status = 1;
        }
    }
    if (json) fmt::print("{}\n", results.dump(2));
    if (!saved.empty() && !(std::ofstream(saved) << results.dump(2) << '\n' << std::flush))
        throw std::runtime_error(fmt::format("{} could not be written", saved));
    return status;
}

}  // namespace

int main(int count, char** arguments) try {
    return run(count, arguments);
} catch (const std::exception& error) {
    std::fprintf(stderr, "pixweld-bench: %s\n", error.what());
    return 1;
}
