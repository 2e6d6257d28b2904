// Sequential input and output, which also works on pipes and devices. The path "-" means standard input or
// output. Failures are FileErrors that give the cause.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string_view>
#include <vector>

#include "pixweld/error.hpp"
#include "platform/files.hpp"

namespace pixweld::platform {

enum class Direction { in, out };

/// Whether `path` is a pipe or a device, or names a file that the process inherited open, such as /dev/stdin.
bool is_stream(const std::filesystem::path& path);

/// As `status_of(path)`, but it also accepts "-", whose meaning depends on `direction`.
std::optional<FileStatus> status_of(const std::filesystem::path& path, Direction direction);

/// Whether text printed on standard output would end up in the file or pipe `path`.
bool is_standard_output(const std::filesystem::path& path);

bool is_standard_error_a_terminal();

/// A callback that is called several times a second during a long wait, and cancels it by throwing. May be
/// empty.
using CancelCheck = std::function<void()>;

/// The process that was reading the output has closed it.
class OutputClosed : public FileError {
public:
    OutputClosed() : FileError("the output was closed") {}
};

/// Never waits for more bytes than the caller has requested.
class InputStream {
public:
    InputStream(const std::filesystem::path& path, CancelCheck cancel_check);
    ~InputStream();
    InputStream(const InputStream&) = delete;
    InputStream& operator=(const InputStream&) = delete;

    /// The number of unread bytes, which is known only for a regular file.
    std::optional<std::uint64_t> remaining() const;

    /// The bytes that have arrived but are not yet read: at least `count`, unless the stream ends first.
    std::string_view peek(std::size_t count);

    // These return the number of bytes read or skipped, which is short only at the end of the stream.
    std::size_t read(std::span<std::byte> bytes);
    std::uint64_t skip(std::uint64_t count);

private:
    /// Reads up to `room` bytes, bypassing `ahead_`. Waits for at least one, and returns 0 at the end.
    std::size_t read_some(void* bytes, std::size_t room);

    std::intptr_t handle_ = -1;
    CancelCheck cancel_check_;
    std::optional<std::uint64_t> unread_;  ///< For a regular file, the bytes left beyond `ahead_`.
    std::vector<char> buffer_;
    std::string_view ahead_;  ///< The bytes of `buffer_` that were peeked at but not yet read.
};

class OutputStream {
public:
    /// Does not wait for a named pipe to have a reader.
    OutputStream(std::filesystem::path path, CancelCheck cancel_check);
    ~OutputStream();
    OutputStream(const OutputStream&) = delete;
    OutputStream& operator=(const OutputStream&) = delete;

    /// Throws OutputClosed, and raises no signal, if the reader has gone.
    void write(std::span<const std::byte> bytes);

    /// Throws OutputClosed if the reader has gone. It may be called while another thread is writing.
    void check();

private:
    /// Opens the output unless it is open already. Returns false while a named pipe has no reader.
    bool try_to_open();

    const std::filesystem::path path_;
    CancelCheck cancel_check_;
    std::mutex opening_;
    std::atomic<std::intptr_t> handle_ = -1;
    bool is_socket_ = false;
    /// The handle is in blocking mode, so a long write could wait for the reader with no way to cancel it.
    bool is_blocking_ = false;
};

}  // namespace pixweld::platform
