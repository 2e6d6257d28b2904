// A client's socket as a cpp-httplib Stream that limits the size and the duration of each request. The
// library's own stream would let a header line grow without bound. One thread uses a Connection, which owns
// the socket.
#pragma once

#include <httplib.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "platform/sockets.hpp"

namespace pixweld::cli::http {

class Connection final : public httplib::Stream {
public:
    explicit Connection(socket_t socket) : socket_(socket) {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    ~Connection() override {
        // Drain the input first. Closing with unread bytes would reset the connection, and the client would
        // lose the error response.
        socket_.finish_sending();
        deadline_ = Clock::now() + std::chrono::seconds(1);
        while (fill()) continue;
    }

    /// Waits for the next request and resets the limits for it. Returns false if the client stays idle.
    bool await_request() {
        bytes_allowed_ = max_header_bytes;
        deadline_ = Clock::now() + idle_time;
        if (!is_readable()) return false;
        deadline_ = Clock::now() + request_time;
        return true;
    }

    /// Lets the library read so many more bytes, once the headers have been accepted.
    void allow_body(std::size_t bytes) { bytes_allowed_ = bytes; }
    bool is_closed() const { return socket_.is_closed_by_peer(); }

    bool is_readable() const override {
        return !unread_.empty() || socket_.wait_until_readable(std::chrono::ceil<std::chrono::milliseconds>(
                                       deadline_ - Clock::now()));
    }
    bool is_writable() const override { return socket_.wait_until_writable(request_time); }

    ssize_t read(char* bytes, std::size_t size) override {
        if (bytes_allowed_ == 0 || (unread_.empty() && !fill())) return -1;
        size = unread_.copy(bytes, std::min(size, bytes_allowed_));
        unread_.remove_prefix(size);
        bytes_allowed_ -= size;
        return static_cast<ssize_t>(size);
    }

    ssize_t write(const char* bytes, std::size_t size) override {
        // Write everything, because the library mistakes a short write of a header for a complete one.
        std::size_t done = 0;
        while (done < size) {
            if (!is_writable()) return -1;
            const std::optional<std::size_t> count = socket_.send_some({bytes + done, size - done});
            if (!count) return -1;
            done += *count;
        }
        return static_cast<ssize_t>(size);
    }

    // Both ends are on this machine, and no handler needs the ports.
    void get_remote_ip_and_port(std::string& address, int& /*port*/) const override { address = "127.0.0.1"; }
    void get_local_ip_and_port(std::string& address, int& /*port*/) const override { address = "127.0.0.1"; }
    socket_t socket() const override { return static_cast<socket_t>(socket_.handle()); }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t max_header_bytes = 32 << 10;
    static constexpr std::chrono::seconds idle_time{5};
    static constexpr std::chrono::seconds request_time{10};

    /// Replaces the buffer's contents by newly received bytes. Returns false if none come before the
    /// deadline.
    bool fill() {
        unread_ = {};
        if (is_readable()) unread_ = {buffer_.data(), socket_.receive(buffer_)};
        return !unread_.empty();
    }

    const platform::ConnectedSocket socket_;
    std::array<char, 16 << 10> buffer_{};
    std::string_view unread_;  ///< The bytes of `buffer_` that have been received but not yet read.
    std::size_t bytes_allowed_ = 0;
    Clock::time_point deadline_;
};

}  // namespace pixweld::cli::http
