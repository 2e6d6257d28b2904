// What stands between a file's finished pixels and their place: its writer, its sidecars, and the last
// checks.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Gives `output` its sidecars, and the checks that must pass before it takes its place. All three arguments
/// must outlive its commit.
void arrange_commit(Output& output, FilePlan& conversion, const FileOptions& options);

/// Throws a FileError if the result would replace its input and lacks some of its content, as far as is
/// known.
void check_losses(const FilePlan& conversion, const FileOptions& options);

/// Opens the writer of the conversion's pages, with the mask in a sidecar where the format has no place for
/// it.
std::unique_ptr<Writer> open_page_writer(Output& output, FilePlan& conversion);

}  // namespace pixweld
