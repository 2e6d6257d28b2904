// Where a writer's bytes go: into a file that appears whole or not at all, down a pipe, or to a function.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "platform/streams.hpp"

namespace pixweld {

class Output {
public:
    /// Is given the bytes in order, as a pipe is.
    using Sink = std::function<void(std::span<const std::byte>)>;

    /// Creates no file yet. `watch` is for a pipe. With a `sink`, the path is only a name.
    Output(std::filesystem::path path, bool piped, platform::Watch watch, Sink sink = nullptr);

    const std::filesystem::path& path() const { return path_; }

    /// For a NewFile that is never committed. It is on the output's disk, as the temporary folder may be
    /// memory.
    std::filesystem::path scratch_path() const { return sink_ ? platform::scratch_path() : path_; }

    /// A pipe gets them at once.
    void append(std::span<const std::byte> bytes);

    /// For a writer that goes back and forth, in place of `append`. A pipe gets its content on `commit`.
    platform::NewFile& file();

    /// A file beside this one, which appears with it. The `commit` of the sidecar itself only finishes it.
    Output& add_sidecar(std::filesystem::path path);

    /// Has `commit` remove the file at `path`, unless a sidecar is added there.
    void remove_sidecar(std::filesystem::path path) { removed_.push_back(std::move(path)); }

    /// `commit` calls `check` just before the first file is put in place, and changes nothing if it throws.
    void check_before_commit(std::function<void()> check) { last_check_ = std::move(check); }

    /// A kill at any moment leaves the file and its sidecars all old or all new. A sidecar whose bytes stay
    /// the same is not touched. A pipe or a sink gets no sidecars.
    void commit();

    /// Throws OutputClosed if a pipe has lost its reader. Another thread may be writing.
    void check();

private:
    void commit_files();

    const std::filesystem::path path_;
    std::optional<platform::OutputStream> pipe_;
    Sink sink_;  ///< Set for a pipe too.
    std::optional<platform::NewFile> file_;
    const Output* image_ = nullptr;  ///< Set if this is a sidecar.
    std::vector<std::unique_ptr<Output>> sidecars_;
    std::vector<std::filesystem::path> removed_;
    std::function<void()> last_check_;
};

}  // namespace pixweld
