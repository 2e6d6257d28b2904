// Where a writer's bytes go: into a file that appears whole or not at all, down a pipe, or to a function.
#pragma once

#include <optional>

#include "platform/streams.hpp"

namespace pixweld {

class Output {
public:
    /// Is given the bytes in order, as a pipe is.
    using Sink = std::function<void(std::span<const std::byte>)>;

    /// Creates no file yet. `watch` is for a pipe. With a `sink`, the path is only a name.
    Output(std::filesystem::path path, bool piped, platform::Watch watch, Sink sink = nullptr);

    const std::filesystem::path& path() const { return path_; }

    /// A pipe gets them at once.
    void append(std::span<const std::byte> bytes);

    /// For a writer that goes back and forth, in place of `append`. A pipe gets its content on `commit`.
    platform::NewFile& file();

    void commit();

    /// Throws OutputClosed if a pipe has lost its reader. Another thread may be writing.
    void check();

private:
    const std::filesystem::path path_;
    std::optional<platform::OutputStream> pipe_;
    Sink sink_;  ///< Set for a pipe too.
    std::optional<platform::NewFile> file_;
};

}  // namespace pixweld
