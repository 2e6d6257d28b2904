#include "files/facade/report_file.hpp"

#include <fmt/format.h>

#include "codecs/extensions.hpp"
#include "codecs/output.hpp"
#include "core/text.hpp"
#include "files/discover/search.hpp"
#include "files/discover/skipped_files.hpp"
#include "platform/access.hpp"
#include "runtime/kernel_file.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {
namespace {

namespace fs = std::filesystem;

bool has_html_extension(const fs::path& path) {
    const std::string extension = lower_case(path.extension().native());
    return extension == ".html" || extension == ".htm";
}

/// Throws a UsageError if the `existing` file is one that the batch reads.
void check_not_read(const platform::FileStatus& existing, const Pipeline& pipeline,
                    const std::vector<std::string>& inputs, const Listing& listing) {
    const auto check = [&](const fs::path& other, std::string_view what) {
        const auto status = platform::status_of(other, platform::Direction::in);
        if (status && status->identity == existing.identity)
            throw UsageError(fmt::format("it would replace the {} {}", what, other.string()));
    };
    // The listing has only the inputs of one shard, so the named ones are checked too.
    for (const std::string& input : inputs) check(input, "input");
    for (const ListedFile& file : listing.files) check(file.result.input, "input");
    for (const fs::path& kernel : kernel_files(PipelineAccess::steps(pipeline))) check(kernel, "kernel file");
}

/// Throws a UsageError if the report's path, `resolved`, is an output, lies below one or contains one.
void check_not_written(const fs::path& resolved, const std::optional<platform::FileStatus>& existing,
                       const Listing& listing) {
    for (const ListedFile& file : listing.files) {
        if (file.destination.empty()) continue;
        const auto status = existing && file.piped_output
                                ? platform::status_of(file.destination, platform::Direction::out)
                                : std::nullopt;
        if (lies_within(file.destination, resolved) || lies_within(resolved, file.destination) ||
            (status && status->identity == existing->identity))
            throw UsageError(fmt::format("it is in the way of the output {}", file.result.output.string()));
    }
}

/// Throws a FileError if `path` cannot be created. It leaves nothing behind, so where folders are still
/// missing it tests the nearest one that exists.
void check_can_create(fs::path path) {
    while (!platform::status_of(path.parent_path()) && path.has_relative_path()) path = path.parent_path();
    const platform::NewFile trial(path);
}

}  // namespace

fs::path checked_report_path(const fs::path& path, const Pipeline& pipeline,
                             const std::vector<std::string>& inputs, const Listing& listing) {
    if (!path.has_filename() || platform::is_stream(path))
        throw UsageError("it must name a file, such as report.html");
    const fs::path resolved = resolve_output(path);
    // This catches `--report *.tif`, where the shell's first match becomes the option's value.
    if (extension_of(path) != Extension::unknown || extension_of(resolved) != Extension::unknown)
        throw UsageError("that is the name of an image, but the report is a page: end it in .html");
    const std::optional<platform::FileStatus> existing = platform::status_of(resolved);
    if (existing && existing->kind != platform::FileStatus::Kind::file)
        throw UsageError("it exists and is not a regular file");
    if (existing) check_not_read(*existing, pipeline, inputs, listing);
    check_not_written(resolved, existing, listing);
    if (existing && !has_html_extension(resolved))
        throw UsageError("it would replace a file that does not end in .html");
    if (platform::is_write_protected(resolved)) throw UsageError("it is write-protected");
    check_can_create(resolved);
    return resolved;
}

void write_report_file(const fs::path& path, std::string_view html) {
    Output output(path, /*piped=*/false, {});
    output.append(std::as_bytes(std::span(html)));
    output.commit();
}

std::string describe_files_passed_over(const Report& report) { return describe(report.passed_over); }

}  // namespace pixweld
