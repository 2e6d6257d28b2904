// The output side of a file job: opens the writer, attaches the sidecar files, and installs the checks that
// must pass before the finished output replaces anything.
#pragma once

#include "files/policy/file_plan.hpp"

namespace pixweld {

/// Adds the planned sidecars to `output`, and the checks that run just before it is committed. All three
/// arguments must outlive the commit.
void prepare_commit(Output& output, FilePlan& file_plan, const FileOptions& options);

/// Throws a FileError if the output would replace its input while the findings so far show a loss of content,
/// unless the options allow losses.
void check_losses(const FilePlan& file_plan, const FileOptions& options);

/// Opens the writer for the planned output pages. If the format cannot hold a mask, the mask is written to a
/// .msk sidecar.
std::unique_ptr<Writer> open_page_writer(Output& output, FilePlan& file_plan);

}  // namespace pixweld
