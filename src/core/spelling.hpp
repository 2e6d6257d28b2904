// Options in messages, as each caller would type them.
//
// A message marks an option by writing its flag in backticks: "choose `--type u8` or `--type u16`". The calls
// that hand a message to a user replace the marks. All other text stays, so a file may be named --type.tif.
//
// Advice that a caller may be unable to follow, as pw.read has no `--raw`, goes after a semicolon. It is left
// out for such a caller.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "pixweld/error.hpp"

namespace pixweld {

/// As FileOptions::spell_option, which is C++'s spelling if it is not set.
using OptionSpeller = std::function<std::string(std::string_view name, std::string_view value)>;

/// The command line's spelling, such as --type u8.
std::string spell_as_flag(std::string_view name, std::string_view value);

bool has_marked_option(std::string_view message);

/// `message` with its marks replaced.
std::string spelled(std::string_view message, const OptionSpeller& speller);

/// Returns what `work` does, and replaces the marks in what it throws.
template <class Work>
auto with_spelled_errors(const OptionSpeller& speller, const Work& work) {
    try {
        return work();
    } catch (const PipelineError&) {
        throw;  // It quotes the pipeline, and has a column.
    } catch (const UsageError& error) {
        throw UsageError(spelled(error.what(), speller));
    } catch (const FileError& error) {
        throw FileError(spelled(error.what(), speller));
    }
}

}  // namespace pixweld
