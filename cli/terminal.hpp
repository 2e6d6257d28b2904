// Terminal output: messages that are safe to print whatever a file's name or tags contain, and the progress
// bar.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

namespace pixweld::cli {

/// Whether line breaks are escaped like other control characters, or kept.
enum class Lines { escape, keep };

/// Escapes, as \xNN, whatever a terminal might act on: control characters, text direction marks and invalid
/// UTF-8.
std::string printable(std::string_view text, Lines lines = Lines::escape);

/// Prints "pixweld: `kind`: `text`" on standard error.
void print_diagnostic(std::string_view kind, std::string_view text, Lines lines = Lines::escape);

/// A progress bar on one line of standard error. The destructor erases it.
class ProgressBar {
public:
    /// Whether standard error is a terminal that can redraw a line.
    static bool is_wanted();

    ProgressBar() = default;
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    void show(std::size_t files_done, std::size_t files, double fraction);

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point start_ = Clock::now();
    Clock::time_point next_drawing_ = start_;
    bool drawn_ = false;
};

}  // namespace pixweld::cli
