#include "calls.hpp"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>

namespace emulator {
namespace {

std::map<std::string, long>& tallies() {
    static auto* const calls = new std::map<std::string, long>;
    return *calls;
}

__attribute__((destructor)) void write_tallies() {
    const char* path = std::getenv("PIXWELD_EMULATOR_TALLY");
    if (path == nullptr) return;
    std::ofstream file(path);
    for (const auto& [function, calls] : tallies()) file << function << ':' << calls << '\n';
}

}  // namespace

long count(const char* function, long more) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return tallies()[function] += more;
}

bool should_fail(const char* function) {
    const long call = count(function, 1);
    const char* request = std::getenv("PIXWELD_EMULATOR_FAIL");
    const std::string prefix = std::string(function) + ":";
    return request != nullptr && std::string(request).starts_with(prefix) &&
           call >= std::stol(request + prefix.size());
}

std::optional<int> requested_error() {
    const char* request = std::getenv("PIXWELD_EMULATOR_FAIL");
    const std::string text = request != nullptr ? request : "";
    if (text.find(':') == text.rfind(':')) return std::nullopt;
    return std::stoi(text.substr(text.rfind(':') + 1));
}

void die(const std::string& reason) {
    std::fprintf(stderr, "emulator: %s\n", reason.c_str());
    std::abort();
}

}  // namespace emulator

long pixweld_emulator_calls(const char* function) { return emulator::count(function, 0); }
