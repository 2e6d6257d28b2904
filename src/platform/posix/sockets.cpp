#include "platform/sockets.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "platform/posix/descriptors.hpp"

namespace pixweld::platform {
namespace {

bool wait_for_socket(SocketHandle socket, short events, std::chrono::milliseconds time) {
    pollfd entry{descriptor(socket), events, 0};
    return time.count() >= 0 && poll(&entry, 1, static_cast<int>(time.count())) > 0;
}

}  // namespace

void allow_rebinding(SocketHandle socket) {
    const int on = 1;
    setsockopt(descriptor(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

bool maximise_backlog(SocketHandle socket) { return listen(descriptor(socket), SOMAXCONN) == 0; }

std::error_code last_socket_error() { return {errno, std::generic_category()}; }

ConnectedSocket::~ConnectedSocket() { close(descriptor(handle_)); }

bool ConnectedSocket::wait_until_readable(std::chrono::milliseconds time) const {
    return wait_for_socket(handle_, POLLIN, time);
}

bool ConnectedSocket::wait_until_writable(std::chrono::milliseconds time) const {
    return wait_for_socket(handle_, POLLOUT, time);
}

bool ConnectedSocket::is_closed_by_peer() const { return wait_for_socket(handle_, POLLRDHUP, {}); }

std::size_t ConnectedSocket::receive(std::span<char> bytes) const {
    const ssize_t count = recv(descriptor(handle_), bytes.data(), bytes.size(), 0);
    return count > 0 ? static_cast<std::size_t>(count) : 0;
}

std::optional<std::size_t> ConnectedSocket::send_some(std::span<const char> bytes) const {
    const ssize_t count = send(descriptor(handle_), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno == EAGAIN || errno == EINTR) return 0;
    return std::nullopt;
}

void ConnectedSocket::finish_sending() const { shutdown(descriptor(handle_), SHUT_WR); }

}  // namespace pixweld::platform
