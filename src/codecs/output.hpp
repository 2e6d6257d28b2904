// The destination of a writer's bytes: a file that appears atomically on `commit`, a pipe, or a callback. An
// Output that is destroyed before `commit` leaves existing files untouched. One thread at a time may use it,
// except for `check`.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "platform/streams.hpp"

namespace pixweld {

class Output {
public:
    /// A callback that receives the bytes in order, as a pipe does.
    using Sink = std::function<void(std::span<const std::byte>)>;

    /// Creates no file yet. `cancel_check` applies only to a pipe. With a `sink`, the path serves only as a
    /// name.
    Output(std::filesystem::path path, bool piped, platform::CancelCheck cancel_check, Sink sink = nullptr);

    const std::filesystem::path& path() const { return path_; }

    /// A path for a temporary NewFile that is never committed. It is on the output's disk, because the
    /// temporary folder may be in memory.
    std::filesystem::path scratch_path() const { return sink_ ? platform::scratch_path() : path_; }

    /// Appends bytes. A pipe or a sink receives them immediately.
    void append(std::span<const std::byte> bytes);

    /// Random access, for a writer that seeks and so cannot use `append`. A pipe or a sink receives the
    /// content on `commit`.
    platform::NewFile& file();

    /// Adds a file that is committed together with this one. The sidecar's own `commit` publishes nothing.
    Output& add_sidecar(std::filesystem::path path);

    /// Makes `commit` remove the file at `path`, unless a sidecar is added there.
    void remove_sidecar(std::filesystem::path path) { removed_.push_back(std::move(path)); }

    /// `commit` calls `check` just before the first file is put in place, and changes nothing if it throws.
    void check_before_commit(std::function<void()> check) { commit_check_ = std::move(check); }

    /// Puts the file and its sidecars in place. If the process is killed at any moment, they are all old or
    /// all new. A sidecar whose bytes stay the same is not touched. A pipe or a sink gets no sidecars.
    void commit();

    /// Throws OutputClosed if a pipe has lost its reader. It may be called while another thread writes.
    void check();

private:
    void commit_files();

    const std::filesystem::path path_;
    std::optional<platform::OutputStream> pipe_;
    Sink sink_;  ///< Set for a pipe too.
    std::optional<platform::NewFile> file_;
    const Output* owner_ = nullptr;  ///< For a sidecar: the output that it belongs to.
    std::vector<std::unique_ptr<Output>> sidecars_;
    std::vector<std::filesystem::path> removed_;
    std::function<void()> commit_check_;
};

}  // namespace pixweld
