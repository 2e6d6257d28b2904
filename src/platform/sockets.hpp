// The operations on TCP sockets that the preview's server needs. Its HTTP library creates and accepts the
// sockets. Nothing here throws or raises a signal.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <system_error>

namespace pixweld::platform {

using SocketHandle = std::intptr_t;

/// Lets the socket bind to a port that was closed a moment ago, but not to one that is being listened on.
void allow_rebinding(SocketHandle socket);

/// Gives a bound socket the longest queue of pending connections that the system allows. False on failure.
bool maximise_backlog(SocketHandle socket);

/// Why the calling thread's most recent socket operation failed.
std::error_code last_socket_error();

/// Owns a connected socket, and closes it on destruction.
class ConnectedSocket {
public:
    explicit ConnectedSocket(SocketHandle handle) : handle_(handle) {}
    ~ConnectedSocket();
    ConnectedSocket(const ConnectedSocket&) = delete;
    ConnectedSocket& operator=(const ConnectedSocket&) = delete;

    SocketHandle handle() const { return handle_; }

    // These return false if the time runs out first, or is negative.
    bool wait_until_readable(std::chrono::milliseconds time) const;
    bool wait_until_writable(std::chrono::milliseconds time) const;

    /// Does not wait.
    bool is_closed_by_peer() const;

    /// Waits for some bytes and returns their number, which is 0 at the end of the input or on failure.
    std::size_t receive(std::span<char> bytes) const;

    /// Sends as many bytes as it can without waiting, and returns their number. Unset on failure.
    std::optional<std::size_t> send_some(std::span<const char> bytes) const;

    /// Tells the peer that nothing more will be sent. Receiving still works.
    void finish_sending() const;

private:
    SocketHandle handle_;
};

}  // namespace pixweld::platform
