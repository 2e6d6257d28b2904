// The file/ rows, which time `pixweld run` as a whole process. The rows of one workload are measured
// together, so that they share its inputs and its peer, and `auto` can be compared with the faster device.
#include <fmt/format.h>

#include <array>
#include <memory>
#include <nlohmann/json.hpp>

#include "../rows.hpp"
#include "file_work.hpp"
#include "pixweld/pixweld.hpp"

namespace bench {
namespace {

struct Variant {
    std::string suffix;  ///< Appended to the row's name.
    std::string device;
    int threads = 0;  ///< 0 for all.
};

struct GroupOptions {
    std::string name;
    std::function<FileWork(const FileFolders&)> prepare;
    std::uintmax_t bytes = 512 << 20;  ///< The space that the inputs and outputs need.
    /// The peer is compared with the variants that have the same thread count as the first.
    std::vector<Variant> variants = {{"", "auto"}, {"-cpu", "cpu"}, {"-gpu", "gpu"}};
    bool shows_bytes = false;   ///< The first row reports the bytes written and the peak memory.
    bool shows_stages = false;  ///< The rows report the stage times from the run's summary.
};

bool has_usable_gpu() {
    try {
        return !pixweld::usable_gpus().empty();
    } catch (const pixweld::DeviceError&) {
        return false;
    }
}

void add_stage_notes(const std::string& printed, std::vector<std::string>& notes) {
    const nlohmann::json summary = nlohmann::json::parse(printed);
    std::vector<std::string> stages;
    double sum = 0;
    for (const char* stage : {"decode", "compute", "upload", "kernel", "download", "encode"}) {
        const nlohmann::json& time = summary.at("stage_ms").at(stage);
        if (time.is_null() || time == 0) continue;
        stages.push_back(fmt::format("{} {:.0f}", stage, time.get<double>()));
        sum += time.get<double>();
    }
    const double elapsed = 1000 * summary.at("seconds").get<double>();
    notes.push_back("on " + summary.at("device").get<std::string>());
    notes.push_back(
        fmt::format("{} ms: {:.1f}x the {:.0f} ms elapsed", fmt::join(stages, ", "), sum / elapsed, elapsed));
    for (const nlohmann::json& note : summary.at("notes")) notes.push_back(note.get<std::string>());
}

void add_choice_note(double automatic, double cpu, double gpu, std::vector<std::string>& notes) {
    notes.push_back(fmt::format("auto takes {:.2f}x as long as the better device, the {}",
                                automatic / std::min(cpu, gpu), gpu < cpu ? "GPU" : "CPU"));
}

/// The rows of one workload. All are measured when the first result is requested.
class Group {
public:
    explicit Group(GroupOptions options) : options_(std::move(options)) {}

    const GroupOptions& options() const { return options_; }

    Result result_of(const Variant& variant) {
        const Measurement& own = measurement_of(options_.name + variant.suffix);
        const Variant& first = options_.variants.front();
        Result result{own.time};
        if (!floor_.empty()) result.floor = measurement_of(floor_).time;
        if (options_.shows_bytes && variant.suffix == first.suffix) {
            result.written = {own.written};
            result.peak_memory = {own.peak_memory};
        }
        if (!peer_.empty() && variant.threads == first.threads) add_peer(result);
        if (options_.shows_stages) add_stage_notes(own.printed, result.notes);
        if (const auto cpu = time_on("cpu"), gpu = time_on("gpu"); cpu && gpu && variant.device == "auto")
            add_choice_note(own.time, *cpu, *gpu, result.notes);
        if (!in_memory_)
            result.notes.emplace_back("/dev/shm had no room, so the files may have been on a disk");
        return result;
    }

    /// The time on a device with all threads. Unset if that was not measured.
    std::optional<double> time_on(const std::string& device) const {
        const auto found = measurements_.find(options_.name + "-" + device);
        if (found == measurements_.end() || !found->second.error.empty()) return std::nullopt;
        return found->second.time;
    }

private:
    void add_peer(Result& result) const {
        const Measurement& peer = measurements_.at(peer_);
        if (!peer.error.empty()) {
            result.failure = fmt::format("from {}, {}", peer_, peer.error);
            return;
        }
        result.peer = peer.time;
        result.peer_name = peer_;
        if (result.written) result.written->peer = peer.written;
        if (result.peak_memory) result.peak_memory->peer = peer.peak_memory;
    }

    const Measurement& measurement_of(const std::string& candidate) {
        if (measurements_.empty()) measure();
        const Measurement& measurement = measurements_.at(candidate);
        if (!measurement.error.empty()) throw std::runtime_error(measurement.error);
        return measurement;
    }

    void measure() {
        const ScratchFolder scratch(options_.bytes);
        in_memory_ = scratch.in_memory;
        const FileFolders folders{scratch.path / "input", scratch.path / "output", scratch.path};
        std::filesystem::create_directory(folders.input);
        const FileWork work = options_.prepare(folders);

        std::vector<Candidate> candidates;
        for (const Variant& variant : options_.variants) {
            if (variant.device == "gpu" && !has_usable_gpu()) continue;
            Command command = {this_program().replace_filename("pixweld"), "run", work.pipeline,
                               folders.input};
            command.insert(command.end(), {"-o", folders.output, "--quiet", "--device", variant.device});
            if (variant.threads > 0)
                command.insert(command.end(), {"--threads", std::to_string(variant.threads)});
            if (options_.shows_stages) command.emplace_back("--json");
            candidates.push_back({options_.name + variant.suffix, {command}, work.check});
        }
        if (work.floor) floor_ = candidates.emplace_back(*work.floor).name;
        if (work.peer) peer_ = work.peer->name;
        if (work.peer && peer_ != floor_) candidates.push_back(*work.peer);
        measurements_ = compare_candidates(candidates, folders.output);
    }

    GroupOptions options_;
    std::map<std::string, Measurement> measurements_;
    std::string floor_;  ///< The names of the candidates that are the floor and the peer, or empty.
    std::string peer_;
    bool in_memory_ = true;
};

using Groups = std::vector<std::shared_ptr<Group>>;

Result sum_of(const Groups& groups, const Variant& variant) {
    Result sum{.peer = 0, .written = {{0, 0}}};
    std::array<std::optional<double>, 2> devices = {0, 0};
    const auto add = [](auto& total, const auto& part) {
        total = total && part ? std::optional(*total + *part) : std::nullopt;
    };
    for (const std::shared_ptr<Group>& group : groups) {
        const Result part = group->result_of(variant);
        sum.time += part.time;
        add(sum.peer, part.peer);
        sum.peer_name = part.peer_name;
        if (!part.failure.empty()) sum.failure = part.failure;
        if (!part.written) sum.written.reset();
        if (part.written && sum.written) {
            sum.written->own += part.written->own;
            add(sum.written->peer, part.written->peer);
        }
        add(devices[0], group->time_on("cpu"));
        add(devices[1], group->time_on("gpu"));
    }
    if (const auto [cpu, gpu] = devices; cpu && gpu && variant.device == "auto")
        add_choice_note(sum.time, *cpu, *gpu, sum.notes);
    return sum;
}

}  // namespace

std::vector<Row> file_rows() {
    std::vector<Row> rows;
    const auto add_group = [&](GroupOptions options) {
        auto group = std::make_shared<Group>(std::move(options));
        for (const Variant& variant : group->options().variants) {
            rows.push_back({group->options().name + variant.suffix, variant.device == "gpu",
                            [=] { return group->result_of(variant); }});
        }
        return group;
    };
    constexpr std::uintmax_t gibibyte = 1 << 30;
    add_group({"file/aerials", aerial_work});
    add_group({.name = "file/heavy", .prepare = heavy_work, .bytes = 5 * gibibyte, .shows_stages = true});

    Groups compressed;
    for (const auto& [name, extension] : {std::pair{"tiff", "tif"}, {"png", "png"}, {"jpeg", "jpg"}}) {
        compressed.push_back(add_group({.name = fmt::format("file/compressed-{}", name),
                                        .prepare = std::bind_front(compressed_work, extension),
                                        .shows_bytes = true}));
    }
    for (const Variant& variant : compressed.front()->options().variants) {
        rows.push_back({"file/compressed" + variant.suffix, variant.device == "gpu",
                        [=] { return sum_of(compressed, variant); }});
    }

    constexpr int huge_threads = 2;
    add_group({.name = "file/huge",
               .prepare = std::bind_front(huge_work, huge_threads),
               .bytes = 3 * gibibyte,
               .variants = {{"", "cpu", huge_threads}, {"-auto", "auto"}, {"-cpu", "cpu"}, {"-gpu", "gpu"}},
               .shows_bytes = true});
    return rows;
}

}  // namespace bench
