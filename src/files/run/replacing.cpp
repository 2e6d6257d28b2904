#include "files/run/replacing.hpp"

#include <fmt/format.h>

#include "codecs/unsupported_formats.hpp"
#include "pixweld/error.hpp"
#include "platform/access.hpp"
#include "platform/joint_commit.hpp"

namespace pixweld {

void finish_interrupted_commits(const std::filesystem::path& input,
                                const std::filesystem::path& destination) {
    if (!destination.empty()) platform::finish_interrupted_commit(destination);
    try {
        if (!input.empty()) platform::finish_interrupted_commit(input);
    } catch (const FileError&) {
        // The input's folder may be read-only for this process.
    }
}

void check_may_replace(const std::filesystem::path& output, const std::filesystem::path& destination,
                       const platform::FileStatus& existing) {
    const auto refuse = [&](std::string_view reason) {
        throw FileError(fmt::format("the output {} {}", output.string(), reason));
    };
    if (existing.kind != platform::FileStatus::Kind::file) refuse("exists and is not a regular file");
    if (is_camera_raw_name(destination)) refuse("is a camera raw file, which is never overwritten");
    if (platform::is_write_protected(destination)) refuse("is write-protected");
}

}  // namespace pixweld
