// Spells the options that a message names as its reader would type them: a flag, a keyword or a C++ member.
//
// A message marks an option by writing its flag in backticks: "choose `--type u8` or `--type u16`". The call
// that hands the message to a user replaces those marks. All other text stays, so a file may be named
// --type.tif.
//
// Advice that some callers cannot follow (pw.read has no `--raw`) must come after a semicolon. It is then
// left out for those callers.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "pixweld/error.hpp"

namespace pixweld {

/// The type of FileOptions::spell_option. An empty function stands for the spelling of the C++ API.
using OptionSpeller = std::function<std::string(std::string_view name, std::string_view value)>;

/// The command line's spelling, such as --type u8.
std::string spell_as_flag(std::string_view name, std::string_view value);

/// Whether `message` has an option in backticks that `spelled` would replace.
bool has_marked_option(std::string_view message);

/// `message` with its marks replaced.
std::string spelled(std::string_view message, const OptionSpeller& speller);

/// Returns `work()`, and replaces the marks in the message of any error that it throws.
template <class Work>
auto with_spelled_errors(const OptionSpeller& speller, const Work& work) {
    try {
        return work();
    } catch (const PipelineError&) {
        throw;  // Its message quotes the user's text and points at a column, so it must not change.
    } catch (const UsageError& error) {
        throw UsageError(spelled(error.what(), speller));
    } catch (const FileError& error) {
        throw FileError(spelled(error.what(), speller));
    }
}

}  // namespace pixweld
