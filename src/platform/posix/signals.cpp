#include "platform/signals.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>

#include "pixweld/shutdown.hpp"

namespace pixweld::platform {
namespace {

/// `timeout`, and a terminal that is closed, send their signal twice. A repeat within this time is ignored.
constexpr std::chrono::milliseconds duplicate_signal_time(100);

std::atomic<bool> is_interrupted = false;
std::atomic<int> first_signal = 0;
std::atomic<std::chrono::steady_clock::time_point> first_signal_time;
std::atomic<bool> has_stop_deadline = false;

void handle_unless_ignored(int signal, void (*handler)(int)) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
}

/// Removes the unfinished outputs, and lets the signal's default action end the process.
[[noreturn]] void exit_by_signal(int signal) {
    abandon_outputs();
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
    // The first process of a container cannot be killed by a signal that it sends itself.
    std::_Exit(128 + signal);
}

void on_fatal_signal(int signal) { exit_by_signal(is_interrupted ? first_signal.load() : signal); }

void on_interruption(int signal) {
    const auto now = std::chrono::steady_clock::now();
    if (is_interrupted) {
        if (now - first_signal_time.load() > duplicate_signal_time) exit_by_signal(signal);
        return;
    }
    first_signal_time = now;
    first_signal = signal;
    is_interrupted = true;
    if (has_stop_deadline) alarm(1);  // SIGALRM goes to on_fatal_signal.
}

void exit_successfully(int /*signal*/) {
    abandon_outputs();
    std::_Exit(EXIT_SUCCESS);
}

}  // namespace

const std::atomic<bool>& catch_interruptions(StopDeadline deadline) {
    has_stop_deadline = deadline == StopDeadline::one_second;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2})
        handle_unless_ignored(signal, on_interruption);
    for (const int signal : {SIGQUIT, SIGALRM}) handle_unless_ignored(signal, on_fatal_signal);
    return is_interrupted;
}

void exit_as_interrupted() { exit_by_signal(first_signal); }

void exit_successfully_on_interruption() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle_unless_ignored(signal, exit_successfully);
}

void survive_file_size_limit() { std::signal(SIGXFSZ, SIG_IGN); }

void survive_broken_pipes() { std::signal(SIGPIPE, SIG_IGN); }

}  // namespace pixweld::platform
