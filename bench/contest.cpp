#include "contest.hpp"

#include <fstream>
#include <iterator>
#include <tuple>
#include <utility>

#include "rows.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

// The longer a run, the less it varies, and the fewer are needed. Times are in microseconds.
constexpr std::size_t most_runs = 15;
constexpr std::size_t ample_runs = 5;
constexpr double ample_time = 0.6e6;
constexpr double longest_time = 2e6;

/// The runs of one entrant.
class Record {
public:
    Record(const Entrant& entrant, const fs::path& output) : entrant_(entrant), output_(output) {}

    bool is_complete() const {
        // An odd number has a median among them.
        return !showing_.error.empty() ||
               (runs_.size() % 2 == 1 && (runs_.size() >= most_runs || spent_ > longest_time ||
                                          (runs_.size() >= ample_runs && spent_ > ample_time)));
    }

    void run_again() {
        try {
            std::exchange(is_first_, false) ? run_first() : keep(run(false));
        } catch (const std::exception& error) {
            showing_.error = error.what();
        }
    }

    Showing showing() {
        if (!showing_.error.empty()) return showing_;
        std::ranges::sort(runs_);
        std::tie(showing_.time, showing_.printed) = runs_[runs_.size() / 2];
        return showing_;
    }

private:
    using Run = std::pair<double, std::string>;

    Run run(bool weighs_memory) {
        fs::remove_all(output_);
        fs::create_directory(output_);
        const fs::path log = output_.parent_path() / "printed";
        const double time = microseconds_of([&] {
            if (weighs_memory) {
                showing_.peak_memory = peak_memory_of(entrant_.commands.front(), log);
            } else {
                run_together(entrant_.commands, log);
            }
        });
        std::ifstream file(log);
        const std::string printed(std::istreambuf_iterator<char>(file), {});
        return {entrant_.times_itself ? std::stod(printed) : time, printed};
    }

    /// It fills the caches, so its time counts only where that is too long for them to matter.
    void run_first() {
        const Run first = run(entrant_.commands.size() == 1);
        for (const fs::directory_entry& file : fs::directory_iterator(output_))
            showing_.written += file.file_size();
        if (entrant_.check) entrant_.check();
        if (first.first > 1.5 * longest_time) keep(first);
    }

    void keep(const Run& run) {
        spent_ += run.first;
        runs_.push_back(run);
    }

    const Entrant& entrant_;
    const fs::path& output_;
    bool is_first_ = true;
    std::vector<Run> runs_;
    double spent_ = 0;
    Showing showing_;
};

}  // namespace

std::map<std::string, Showing> hold_contest(const std::vector<Entrant>& entrants, const fs::path& output) {
    std::vector<Record> records;
    records.reserve(entrants.size());
    for (const Entrant& entrant : entrants) records.emplace_back(entrant, output);
    // By turns, so that whatever else the machine does slows all alike.
    while (!std::ranges::all_of(records, &Record::is_complete)) {
        for (Record& record : records) {
            if (!record.is_complete()) record.run_again();
        }
    }
    std::map<std::string, Showing> showings;
    for (std::size_t n = 0; n < entrants.size(); ++n) showings[entrants[n].name] = records[n].showing();
    return showings;
}

}  // namespace bench
