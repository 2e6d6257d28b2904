// `pixweld run`: processes a batch of files, with a progress bar, a summary and an orderly stop on Ctrl-C.

#include <cstdio>

#include "commands.hpp"
#include "core/stopwatch.hpp"
#include "files/run/runner.hpp"
#include "platform/signals.hpp"
#include "platform/streams.hpp"
#include "report/html_report.hpp"
#include "summary.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

Report run_with_progress(const Invocation& invocation, const std::atomic<bool>& interrupted,
                         std::optional<HtmlReport>& html_report) {
    const Pipeline pipeline(invocation.pipeline);
    FileOptions options = invocation.options;
    options.cancel = &interrupted;
    ProgressBar bar;
    if (!invocation.quiet && ProgressBar::is_wanted()) {
        options.progress = [&bar](std::size_t done, std::size_t files, double fraction) {
            bar.show(done, files, fraction);
        };
    }
    const Stopwatch stopwatch;
    Listing listing = list_files(pipeline, {invocation.inputs.begin(), invocation.inputs.end()},
                                 invocation.output, options);
    if (invocation.report) html_report.emplace(*invocation.report, pipeline, invocation.inputs, listing);
    Report report = run_listed(pipeline, std::move(listing), options);
    report.seconds = stopwatch.milliseconds() / 1000;
    if (html_report) html_report->correct_times(report);
    return report;
}

void report_interruption(const Invocation& invocation, const Report& report) {
    // Without this list, the user could not tell the replaced inputs from those still to be processed.
    for (const FileResult& file : report.files) {
        if (invocation.options.in_place && file.status == FileResult::Status::ok)
            print_diagnostic("written", file.output.string());
    }
    print_diagnostic("interrupted",
                     std::to_string(report.images) + " files were written, each of them whole");
}

}  // namespace

int run(const Invocation& invocation) {
    if (invocation.output.empty() && !invocation.options.in_place)
        throw UsageError("the output has no name: give one with -o, or replace the inputs with --in-place");
    const bool takes_standard_output = platform::is_standard_output(invocation.output);
    if (invocation.json && takes_standard_output)
        throw UsageError(
            "--json and the output cannot both have standard output: write the output elsewhere");
    // A band or a compilation can be slow, so an interrupted batch has a deadline. With --in-place it has
    // none, as only the batch's report tells which inputs have been replaced.
    const std::atomic<bool>& interrupted = platform::catch_interruptions(
        invocation.options.in_place ? platform::StopDeadline::none : platform::StopDeadline::one_second);
    platform::survive_file_size_limit();
    std::optional<HtmlReport> html_report;
    const Report report = run_with_progress(invocation, interrupted, html_report);
    if (interrupted) {
        // Ctrl-C also ends the process that reads our messages through a pipe.
        platform::survive_broken_pipes();
        report_interruption(invocation, report);
        platform::exit_as_interrupted();
    }
    print_problems(report);
    if (invocation.json) {
        print_json(report);
    } else if (!invocation.quiet && !report.output_closed) {
        std::fputs(summary(report).c_str(), takes_standard_output ? stderr : stdout);
    }
    if (html_report) html_report->write(invocation.pipeline, report);
    return report.failed > 0 ? exit_file_failed : exit_success;
}

}  // namespace pixweld::cli
