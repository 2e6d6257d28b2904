#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>

#include "core/text.hpp"
#include "platform/posix/descriptors.hpp"
#include "platform/streams.hpp"

namespace pixweld::platform {
namespace {

constexpr int poll_milliseconds = 50;
constexpr std::size_t look_ahead_bytes = 4096;

/// The inherited descriptor that `path` names, or -1. Opening such a path again would lose the file's
/// position.
int inherited_descriptor(const std::filesystem::path& path, Direction direction) {
    const std::string_view name = path.native();
    if (name == "-") return direction == Direction::in ? STDIN_FILENO : STDOUT_FILENO;
    if (name == "/dev/stdin") return STDIN_FILENO;
    if (name == "/dev/stdout") return STDOUT_FILENO;
    if (name == "/dev/stderr") return STDERR_FILENO;
    for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
        if (name.starts_with(folder)) return parse_exactly<int>(name.substr(folder.size())).value_or(-1);
    }
    return -1;
}

/// A pipe holds 64 KiB by default, which makes its two ends switch hundreds of times for each frame.
void enlarge_pipe(int pipe) {
    constexpr int size = 1 << 20;
    if (fcntl(pipe, F_GETPIPE_SZ) < size) fcntl(pipe, F_SETPIPE_SZ, size);
}

/// Waits until `file` is ready for the poll `event`, and checks for cancellation meanwhile.
void wait_until_ready(int file, short event, const CancelCheck& cancel_check) {
    pollfd request{file, event, 0};
    do {
        if (cancel_check) cancel_check();
    } while (poll(&request, 1, poll_milliseconds) <= 0);
}

/// Writes with SIGPIPE blocked and then discards it, since a library must not change how the process handles
/// that signal.
ssize_t write_without_signal(int file, std::span<const std::byte> bytes) {
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    const ssize_t count = write(file, bytes.data(), bytes.size());
    const int code = errno;
    const timespec at_once{};
    if (count != std::ssize(bytes)) sigtimedwait(&broken_pipe, nullptr, &at_once);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    errno = code;
    return count;
}

}  // namespace

bool is_stream(const std::filesystem::path& path) {
    if (inherited_descriptor(path, Direction::in) >= 0) return true;
    const std::optional<FileStatus> status = status_of(path);
    return status && (status->kind == FileStatus::Kind::pipe || status->kind == FileStatus::Kind::device);
}

std::optional<FileStatus> status_of(const std::filesystem::path& path, Direction direction) {
    const int inherited = inherited_descriptor(path, direction);
    if (inherited < 0) return status_of(path);
    struct stat status {};
    return fstat(inherited, &status) == 0 ? std::optional(status_from(status)) : std::nullopt;
}

bool is_standard_output(const std::filesystem::path& path) {
    if (path.native() == "-" || path.native() == "/dev/stdout") return true;
    struct stat named {};
    struct stat standard {};
    // A character device such as /dev/null can take both the text and the output.
    return stat(path.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
           !S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev && named.st_ino == standard.st_ino;
}

bool is_standard_error_a_terminal() { return isatty(STDERR_FILENO) == 1; }

InputStream::InputStream(const std::filesystem::path& path, CancelCheck cancel_check)
    : cancel_check_(std::move(cancel_check)) {
    const int inherited = inherited_descriptor(path, Direction::in);
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    handle_ = inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                             : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status {};
    if (handle_ < 0 || fstat(descriptor(handle_), &status) != 0) fail("open");
    if (S_ISFIFO(status.st_mode)) enlarge_pipe(descriptor(handle_));
    if (S_ISREG(status.st_mode))
        unread_ = std::max<off_t>(status.st_size - lseek(descriptor(handle_), 0, SEEK_CUR), 0);
}

InputStream::~InputStream() { close(descriptor(handle_)); }

std::optional<std::uint64_t> InputStream::remaining() const {
    return unread_ ? std::optional(*unread_ + ahead_.size()) : std::nullopt;
}

std::size_t InputStream::read_some(void* bytes, std::size_t room) {
    if (unread_) room = std::min<std::uint64_t>(room, *unread_);
    while (true) {
        if (!unread_) wait_until_ready(descriptor(handle_), POLLIN, cancel_check_);
        const ssize_t count = ::read(descriptor(handle_), bytes, room);
        if (count < 0 && (errno == EINTR || errno == EAGAIN)) continue;
        if (count < 0) fail("read");
        if (unread_) *unread_ -= static_cast<std::uint64_t>(count);
        return static_cast<std::size_t>(count);
    }
}

std::string_view InputStream::peek(std::size_t count) {
    if (ahead_.size() >= count) return ahead_;
    std::size_t size = ahead_.size();
    if (size > 0) std::memmove(buffer_.data(), ahead_.data(), size);
    buffer_.resize(std::max({buffer_.size(), count, look_ahead_bytes}));
    ahead_ = {};
    for (std::size_t more = 1; size < count && more > 0; size += more)
        more = read_some(&buffer_[size], buffer_.size() - size);
    return ahead_ = {buffer_.data(), size};
}

std::size_t InputStream::read(std::span<std::byte> bytes) {
    std::size_t done = ahead_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
    ahead_.remove_prefix(done);
    for (std::size_t more = 1; done < bytes.size() && more > 0; done += more)
        more = read_some(&bytes[done], bytes.size() - done);
    return done;
}

std::uint64_t InputStream::skip(std::uint64_t count) {
    std::uint64_t done = 0;
    while (done < count && (!ahead_.empty() || (!unread_ && !peek(1).empty()))) {
        const std::size_t part = std::min<std::uint64_t>(ahead_.size(), count - done);
        ahead_.remove_prefix(part);
        done += part;
    }
    const std::uint64_t rest = std::min(count - done, unread_.value_or(0));
    if (rest == 0) return done;
    if (lseek(descriptor(handle_), static_cast<off_t>(rest), SEEK_CUR) < 0) fail("read");
    unread_ = unread_.value_or(0) - rest;
    return done + rest;
}

OutputStream::OutputStream(std::filesystem::path path, CancelCheck cancel_check)
    : path_(std::move(path)), cancel_check_(std::move(cancel_check)) {
    try_to_open();
}

OutputStream::~OutputStream() {
    if (handle_ >= 0) close(descriptor(handle_));
}

bool OutputStream::try_to_open() {
    const std::lock_guard lock(opening_);
    if (handle_ >= 0) return true;
    constexpr int flags = O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    const int inherited = inherited_descriptor(path_, Direction::out);
    struct stat status {};
    if ((inherited >= 0 ? fstat(inherited, &status) : stat(path_.c_str(), &status)) != 0)
        fail("open the output");
    const bool is_pipe = S_ISFIFO(status.st_mode);

    int file = -1;
    if (inherited < 0) {
        file = open(path_.c_str(), flags);
        if (file < 0 && is_pipe && errno == ENXIO) return false;
    } else {
        // The inherited descriptor's flags are shared with other processes, so the pipe is reopened to get
        // O_NONBLOCK.
        if (is_pipe && (fcntl(inherited, F_GETFL) & O_ACCMODE) != O_RDONLY)
            file = open(fmt::format("/proc/self/fd/{}", inherited).c_str(), flags);
        is_blocking_ = is_pipe && file < 0;
        if (file < 0) file = fcntl(inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    if (file < 0) fail("open the output");
    if (is_pipe) enlarge_pipe(file);
    is_socket_ = S_ISSOCK(status.st_mode);
    handle_ = file;
    return true;
}

void OutputStream::write(std::span<const std::byte> bytes) {
    while (!try_to_open()) {
        if (cancel_check_) cancel_check_();
        poll(nullptr, 0, poll_milliseconds);
    }
    while (!bytes.empty()) {
        wait_until_ready(descriptor(handle_), POLLOUT, cancel_check_);
        const auto part = is_blocking_ ? bytes.first(std::min<std::size_t>(bytes.size(), PIPE_BUF)) : bytes;
        const ssize_t count =
            is_socket_ ? send(descriptor(handle_), part.data(), part.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                       : write_without_signal(descriptor(handle_), part);
        if (count < 0 && (errno == EPIPE || errno == ECONNRESET)) throw OutputClosed();
        if (count < 0 && errno != EINTR && errno != EAGAIN) fail("write the output");
        if (count > 0) bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
}

void OutputStream::check() {
    if (!try_to_open()) return;
    pollfd request{descriptor(handle_), POLLOUT, 0};
    if (poll(&request, 1, 0) > 0 && (request.revents & (POLLERR | POLLHUP)) != 0) throw OutputClosed();
}

}  // namespace pixweld::platform
