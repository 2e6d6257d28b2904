// `pixweld run`: processes a batch of files, with a progress bar, a summary and an orderly stop on Ctrl-C.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "commands.hpp"
#include "core/stopwatch.hpp"
#include "files/run/runner.hpp"
#include "pixweld/shutdown.hpp"
#include "report.hpp"
#include "sheet/contact_sheet.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

/// How long an interrupted batch may take to stop by itself, as a band or a compilation can be slow.
constexpr unsigned stopping_seconds = 1;
/// `timeout` and a terminal that is closed send their one signal twice.
constexpr std::chrono::milliseconds echo_time(100);

std::atomic<bool> interrupted = false;
std::atomic<int> interrupting_signal = 0;
std::atomic<std::chrono::steady_clock::time_point> first_signal_time;
std::atomic<bool> waits_for_batch = false;

/// Dying of the signal tells a shell to stop the script that it is running too.
[[noreturn]] void die_of(int signal) {
    abandon_outputs();
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
    // The first process of a container cannot die of a signal of its own.
    std::_Exit(128 + signal);
}

extern "C" void on_last_signal(int signal) { die_of(interrupted ? interrupting_signal.load() : signal); }

extern "C" void on_interrupt(int signal) {
    const auto now = std::chrono::steady_clock::now();
    if (interrupted) {
        if (now - first_signal_time.load() > echo_time) die_of(signal);
        return;
    }
    first_signal_time = now;
    interrupting_signal = signal;
    interrupted = true;
    if (!waits_for_batch) alarm(stopping_seconds);
}

/// The first interruption lets the batch stop and report, and a second ends the process at once.
void handle_signals(const Request& request) {
    // Only the batch's report tells which inputs have been replaced.
    waits_for_batch = request.options.in_place;
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2})
        handle_signal(signal, on_interrupt);
    for (const int signal : {SIGQUIT, SIGALRM}) handle_signal(signal, on_last_signal);
    // A file past `ulimit -f` then fails by itself, as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
}

Report run_with_progress(const Request& request, std::optional<ContactSheet>& sheet) {
    const Pipeline pipeline(request.pipeline);
    FileOptions options = request.options;
    options.cancel = &interrupted;
    ProgressBar bar;
    if (!request.quiet && ProgressBar::is_wanted()) {
        options.progress = [&bar](std::size_t done, std::size_t files, double fraction) {
            bar.show(done, files, fraction);
        };
    }
    const Stopwatch stopwatch;
    Listing listing =
        list_files(pipeline, {request.inputs.begin(), request.inputs.end()}, request.output, options);
    if (request.report) sheet.emplace(*request.report, pipeline, request.inputs, listing);
    Report report = run_listed(pipeline, std::move(listing), options);
    report.seconds = stopwatch.milliseconds() / 1000;
    if (sheet) sheet->correct_times(report);
    return report;
}

void report_interruption(const Request& request, const Report& report) {
    // Without this list, the user could not tell the replaced inputs from those still to be processed.
    for (const FileResult& file : report.files) {
        if (request.options.in_place && file.status == FileResult::Status::ok)
            complain("written", file.output.string());
    }
    complain("interrupted", std::to_string(report.images) + " files were written, each of them whole");
}

}  // namespace

int run(const Request& request) {
    if (request.output.empty() && !request.options.in_place)
        throw UsageError("the output has no name: give one with -o, or replace the inputs with --in-place");
    const bool takes_standard_output = is_standard_output(request.output);
    if (request.json && takes_standard_output)
        throw UsageError(
            "--json and the output cannot both have standard output: write the output elsewhere");
    handle_signals(request);
    std::optional<ContactSheet> sheet;
    const Report report = run_with_progress(request, sheet);
    if (interrupted) {
        // Ctrl-C also ends the process that reads our messages through a pipe.
        std::signal(SIGPIPE, SIG_IGN);
        report_interruption(request, report);
        die_of(interrupting_signal);
    }
    print_problems(report);
    if (request.json) {
        print_json(report);
    } else if (!request.quiet && !report.output_closed) {
        std::fputs(summary(report).c_str(), takes_standard_output ? stderr : stdout);
    }
    if (sheet) sheet->write(request.pipeline, report);
    return report.failed > 0 ? file_failed : all_done;
}

}  // namespace pixweld::cli
