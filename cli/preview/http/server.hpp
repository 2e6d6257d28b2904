// A small HTTP server on 127.0.0.1. This interface keeps cpp-httplib out of the rest of the preview.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

namespace pixweld::cli::http {

struct Request {
    std::string method;
    std::string path;
    std::multimap<std::string, std::string> query;
    std::multimap<std::string, std::string> headers;  ///< The names are in lower case.
    std::string_view body;

    /// Whether the client has closed the connection, which the page does when a newer request supersedes this
    /// one.
    std::function<bool()> is_abandoned;
};

struct Response {
    int status = 200;
    std::string type;
    std::string body;
    std::vector<std::pair<std::string, std::string>> headers = {};

    /// If set, it replaces `body`. It returns the next piece of a body of `size` bytes, starting at the given
    /// offset, or an empty piece on failure.
    std::function<std::string_view(std::uint64_t)> read = nullptr;
    std::uint64_t size = 0;
};

struct ServerOptions {
    int port = 0;  ///< On 127.0.0.1. With 0, the system chooses a free one.
    std::size_t max_body_bytes = 0;
    std::function<void(int port)> on_listening;  ///< Called once, with the port that was bound.

    // Several threads call the handlers below at once.
    /// Sees the headers before the body is read. Returns a response to reject the request.
    std::function<std::optional<Response>(const Request&)> check_headers;
    std::function<Response(const Request&)> answer;
};

/// Serves requests until the process ends. Returns only on failure, with the cause.
std::error_code serve(const ServerOptions& options);

}  // namespace pixweld::cli::http
