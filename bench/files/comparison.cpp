#include "comparison.hpp"

#include <fstream>
#include <iterator>
#include <tuple>
#include <utility>

#include "../rows.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

// A long run varies less than a short one, so it needs fewer repeats. Times are in microseconds.
constexpr std::size_t max_runs = 15;
constexpr std::size_t enough_runs = 5;
constexpr double enough_time = 0.6e6;
constexpr double max_time = 2e6;

/// The runs of one candidate so far.
class RunHistory {
public:
    RunHistory(const Candidate& candidate, const fs::path& output) : candidate_(candidate), output_(output) {}

    bool is_complete() const {
        // Stop only at an odd count, so that the median is one of the runs.
        return !measurement_.error.empty() ||
               (runs_.size() % 2 == 1 && (runs_.size() >= max_runs || spent_ > max_time ||
                                          (runs_.size() >= enough_runs && spent_ > enough_time)));
    }

    void run_again() {
        try {
            std::exchange(is_first_, false) ? run_first() : keep(run(false));
        } catch (const std::exception& error) {
            measurement_.error = error.what();
        }
    }

    Measurement measurement() {
        if (!measurement_.error.empty()) return measurement_;
        std::ranges::sort(runs_);
        std::tie(measurement_.time, measurement_.printed) = runs_[runs_.size() / 2];
        return measurement_;
    }

private:
    using Run = std::pair<double, std::string>;

    Run run(bool measures_memory) {
        fs::remove_all(output_);
        fs::create_directory(output_);
        const fs::path log = output_.parent_path() / "printed";
        const double time = microseconds_of([&] {
            if (measures_memory) {
                measurement_.peak_memory = peak_memory_of(candidate_.commands.front(), log);
            } else {
                run_together(candidate_.commands, log);
            }
        });
        std::ifstream file(log);
        const std::string printed(std::istreambuf_iterator<char>(file), {});
        return {candidate_.times_itself ? std::stod(printed) : time, printed};
    }

    /// The first run is checked, and warms the caches. Its time counts only if it is so long that the caches
    /// do not matter.
    void run_first() {
        const Run first = run(candidate_.commands.size() == 1);
        for (const fs::directory_entry& file : fs::directory_iterator(output_))
            measurement_.written += file.file_size();
        if (candidate_.check) candidate_.check();
        if (first.first > 1.5 * max_time) keep(first);
    }

    void keep(const Run& run) {
        spent_ += run.first;
        runs_.push_back(run);
    }

    const Candidate& candidate_;
    const fs::path& output_;
    bool is_first_ = true;
    std::vector<Run> runs_;
    double spent_ = 0;
    Measurement measurement_;
};

}  // namespace

std::map<std::string, Measurement> compare_candidates(const std::vector<Candidate>& candidates,
                                                      const fs::path& output) {
    std::vector<RunHistory> records;
    records.reserve(candidates.size());
    for (const Candidate& candidate : candidates) records.emplace_back(candidate, output);
    // The candidates take turns, so that any other load on the machine slows them all alike.
    while (!std::ranges::all_of(records, &RunHistory::is_complete)) {
        for (RunHistory& record : records) {
            if (!record.is_complete()) record.run_again();
        }
    }
    std::map<std::string, Measurement> measurements;
    for (std::size_t n = 0; n < candidates.size(); ++n)
        measurements[candidates[n].name] = records[n].measurement();
    return measurements;
}

}  // namespace bench
