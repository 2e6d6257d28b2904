// A client's socket as a cpp-httplib Stream that limits the size and the duration of each request. The
// library's own stream would let a header line grow without bound. One thread uses a Connection, which owns
// the socket.
#pragma once

#include <httplib.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <chrono>

namespace pixweld::cli::http {

class Connection final : public httplib::Stream {
public:
    explicit Connection(socket_t socket) : socket_(socket) {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    ~Connection() override {
        // Drain the input first. Closing with unread bytes would reset the connection, and the client would
        // lose the error response.
        shutdown(socket_, SHUT_WR);
        deadline_ = Clock::now() + std::chrono::seconds(1);
        while (fill()) continue;
        close(socket_);
    }

    /// Waits for the next request and resets the limits for it. Returns false if the client stays idle.
    bool await_request() {
        allowed_ = most_head_bytes;
        deadline_ = Clock::now() + idle_time;
        if (!is_readable()) return false;
        deadline_ = Clock::now() + request_time;
        return true;
    }

    void allow_body(std::size_t bytes) { allowed_ = bytes; }
    bool is_closed() const { return await(POLLRDHUP, {}); }

    bool is_readable() const override { return !ahead_.empty() || await(POLLIN, deadline_ - Clock::now()); }
    bool is_writable() const override { return await(POLLOUT, request_time); }

    ssize_t read(char* bytes, std::size_t size) override {
        if (allowed_ == 0 || (ahead_.empty() && !fill())) return -1;
        size = ahead_.copy(bytes, std::min(size, allowed_));
        ahead_.remove_prefix(size);
        allowed_ -= size;
        return static_cast<ssize_t>(size);
    }

    ssize_t write(const char* bytes, std::size_t size) override {
        // Write everything, because the library mistakes a short write of a header for a complete one.
        std::size_t done = 0;
        while (done < size) {
            if (!is_writable()) return -1;
            const ssize_t count = send(socket_, bytes + done, size - done, MSG_NOSIGNAL | MSG_DONTWAIT);
            if (count < 0 && errno != EAGAIN && errno != EINTR) return -1;
            done += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
        }
        return static_cast<ssize_t>(size);
    }

    // Both ends are on this machine, and no handler needs the ports.
    void get_remote_ip_and_port(std::string& address, int& /*port*/) const override { address = "127.0.0.1"; }
    void get_local_ip_and_port(std::string& address, int& /*port*/) const override { address = "127.0.0.1"; }
    socket_t socket() const override { return socket_; }

private:
    using Clock = std::chrono::steady_clock;

    static constexpr std::size_t most_head_bytes = 32 << 10;
    static constexpr std::chrono::seconds idle_time{5};
    static constexpr std::chrono::seconds request_time{10};

    bool await(short events, Clock::duration time) const {
        const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(time).count();
        pollfd entry{socket_, events, 0};
        return milliseconds >= 0 && poll(&entry, 1, static_cast<int>(milliseconds)) > 0;
    }

    bool fill() {
        ahead_ = {};
        const ssize_t count = is_readable() ? recv(socket_, buffer_.data(), buffer_.size(), 0) : 0;
        if (count > 0) ahead_ = {buffer_.data(), static_cast<std::size_t>(count)};
        return count > 0;
    }

    const socket_t socket_;
    std::array<char, 16 << 10> buffer_{};
    std::string_view ahead_;  ///< The bytes of `buffer_` that have been received but not yet read.
    std::size_t allowed_ = 0;
    Clock::time_point deadline_;
};

}  // namespace pixweld::cli::http
