// Whole processes that do the same work, each checked once and then timed by turns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "process.hpp"

namespace bench {

struct Entrant {
    std::string name;
    std::vector<Command> commands;  ///< They run at once.
    std::function<void()> check;    ///< If set, throws unless the output is right.
    bool times_itself = false;      ///< It prints its microseconds, to leave out its start.
};

struct Showing {
    std::string error;              ///< If there is one, the rest means nothing.
    double time = 0;                ///< The median, in microseconds.
    std::string printed;            ///< By the run that took that time.
    std::uint64_t written = 0;      ///< In bytes.
    std::uint64_t peak_memory = 0;  ///< In bytes, if it is a single command.
};

/// The entrants write into `output`, which is emptied before each run. One that fails stops no other.
std::map<std::string, Showing> hold_contest(const std::vector<Entrant>& entrants,
                                            const std::filesystem::path& output);

}  // namespace bench
