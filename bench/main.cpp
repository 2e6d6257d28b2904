// pixweld-bench [ROW...] [--json]
#include <fmt/format.h>

#include <CLI/CLI.hpp>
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
    std::ranges::move(vips_rows(), std::back_inserter(rows));
    return rows;
}

/// Says on standard error what the figures are measured on, and returns whether that includes a GPU.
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
    fmt::print("  {:<24}{:>12.1f}", fmt::format("{}, MiB", label), own / (1 << 20));
    if (bytes->peer) {
        const auto peer = static_cast<double>(*bytes->peer);
        fmt::print("{:>24.1f}  {:.2f}x as much", peer / (1 << 20), own / peer);
    }
    fmt::print("\n");
}

void print_line(const std::string& name, const Result& result) {
    const auto cell = [](std::optional<double> value) { return value ? fmt::format("{:.1f}", *value) : "-"; };
    const std::string ratio =
        result.peer ? fmt::format("{:.2f}x as fast as {}", *result.peer / result.time, result.peer_name) : "";
    fmt::print("{:<26}{:>12}{:>12}{:>12}  {}\n", name, cell(result.time), cell(result.floor),
               cell(result.peer), ratio);
    print_bytes("written", result.written);
    print_bytes("peak memory", result.peak_memory);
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
    add("output_bytes", result.written);
    add("peak_bytes", result.peak_memory);
    return json;
}

int run(int count, char** arguments) {
    const std::vector<Row> rows = all_rows();
    std::vector<std::string> names;
    names.reserve(rows.size());
    for (const Row& row : rows) names.push_back(row.name);

    CLI::App app("Times pixweld beside its peers, in microseconds.", "pixweld-bench");
    std::vector<std::string> wanted;
    bool json = false;
    app.add_option("ROW", wanted, "Only these rows")->check(CLI::IsMember(names));
    app.add_flag("--json", json, "Print [{name, time, floor, peer, peer_name}] instead of a table");
#if defined(PIXWELD_BENCH_GPU)
    const CLI::Option* first_call = app.add_flag("--first-call")->group("");
#endif
    CLI11_PARSE(app, count, arguments);
#if defined(PIXWELD_BENCH_GPU)
    if (*first_call) {
        print_first_call();
        return 0;
    }
#endif

    const bool has_gpu = announce_machine();
    if (!json) fmt::print("{:<26}{:>12}{:>12}{:>12}\n", "row", "time us", "floor us", "peer us");
    Json results = Json::array();
    int status = 0;
    for (const Row& row : rows) {
        if ((row.needs_gpu && !has_gpu) || (!wanted.empty() && std::ranges::count(wanted, row.name) == 0))
            continue;
        try {
            const Result result = row.measure();
            results.push_back(to_json(row.name, result));
            if (!json) print_line(row.name, result);
        } catch (const std::exception& error) {
            fmt::print(stderr, "{} failed: {}\n", row.name, error.what());
            status = 1;
        }
    }
    if (json) fmt::print("{}\n", results.dump(2));
    return status;
}

}  // namespace

int main(int count, char** arguments) try {
    return run(count, arguments);
} catch (const std::exception& error) {
    std::fprintf(stderr, "pixweld-bench: %s\n", error.what());
    return 1;
}
