// Compares whole processes that do the same work. Each is checked once, and then they are timed in turns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "../process.hpp"

namespace bench {

struct Candidate {
    std::string name;
    std::vector<Command> commands;  ///< These run at the same time.
    std::function<void()> check;    ///< If set, throws unless the output is right.
    bool times_itself = false;  ///< The command prints its own microseconds, which leave out its start-up.
};

struct Measurement {
    std::string error;              ///< If this is not empty, the other members are invalid.
    double time = 0;                ///< The median, in microseconds.
    std::string printed;            ///< The standard output of the median run.
    std::uint64_t written = 0;      ///< The bytes of the output files.
    std::uint64_t peak_memory = 0;  ///< In bytes. It is measured only for a single command.
};

/// Returns the measurements by name. The candidates write into the folder `output`, which is emptied before
/// each run. A candidate that fails does not stop the others.
std::map<std::string, Measurement> compare_candidates(const std::vector<Candidate>& candidates,
                                                      const std::filesystem::path& output);

}  // namespace bench
