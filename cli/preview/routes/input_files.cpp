#include "preview/routes/input_files.hpp"

#include <fmt/format.h>

#include "files/facade/page_reader.hpp"

namespace pixweld::cli {
namespace {

std::string resolved_name(const std::filesystem::path& path) {
    std::error_code ignored;
    return std::filesystem::canonical(path, ignored).native();
}

/// A name for an output folder that does not exist yet. The trailing slash makes `run` treat it as a folder
/// even for raw frames.
std::string unused_folder() {
    for (int n = 1;; ++n) {
        std::string name = n == 1 ? "output" : fmt::format("output-{}", n);
        std::error_code ignored;
        if (!exists(std::filesystem::symlink_status(name, ignored))) return name + "/";
    }
}

}  // namespace

InputFiles::InputFiles(const std::filesystem::path& input, const FileOptions& options)
    : input_(input), output_(unused_folder()) {
    if (platform::is_stream(input))
        throw UsageError(fmt::format(
            "{} is a pipe, but a preview reads its input many times: save it to a file", input.string()));
    std::error_code ignored;
    is_folder_ = std::filesystem::is_directory(input, ignored);
    for (const ListedFile& file : list_files({input}, output_, {}, options).files) {
        const FileResult& result = file.result;
        files_.push_back(
            {result.input, resolved_name(result.input), result.output, result.error, file.container});
    }
    if (is_folder_) return;
    try {
        check_headers(listed(0), options);
    } catch (const FileError& error) {
        throw FileError(fmt::format("{}: {}", input.string(), error.what()));
    }
}

std::string InputFiles::name(std::size_t file) const {
    const std::filesystem::path path = files_.at(file).input;
    return is_folder_ ? path.lexically_relative(input_) : path.filename();
}

ListedFile InputFiles::listed(std::size_t file) const {
    const File& known = files_.at(file);
    if (!known.error.empty()) throw FileError(known.error);
    const std::uint64_t size = platform::File(known.input).size();
    if (resolved_name(known.input) != known.resolved)
        throw FileError("it now leads to another file than when the preview was started");
    return {.result = {known.input, known.output},
            .destination = known.output,
            .size = size,
            .container = known.container};
}

std::string InputFiles::stamp(std::size_t file) const {
    std::error_code ignored;
    const std::filesystem::path path = files_.at(file).input;
    return fmt::format("{} {}", file_size(path, ignored),
                       last_write_time(path, ignored).time_since_epoch().count());
}

}  // namespace pixweld::cli
