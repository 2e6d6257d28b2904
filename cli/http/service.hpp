// Between the program and its module that speaks HTTP. No exception crosses from one to the other.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pixweld::cli::http {

struct Request {
    std::string method;
    std::string path;
    std::multimap<std::string, std::string> query;
    std::multimap<std::string, std::string> headers;  ///< By their names in lower case.
    std::string_view body;

    /// Whether the client has closed the connection, as a page does when it wants something else by now.
    std::function<bool()> is_abandoned;
};

struct Response {
    int status = 200;
    std::string type;
    std::string body;
    std::vector<std::pair<std::string, std::string>> headers = {};

    /// In place of `body`, if it is set: gives some of `size` bytes from an offset on, or none if it fails.
    std::function<std::string_view(std::uint64_t)> read = nullptr;
    std::uint64_t size = 0;
};

struct Service {
    int port = 0;  ///< Of 127.0.0.1; 0 for any that is free.
    std::size_t most_body_bytes = 0;
    std::function<void(int port)> listening;

    // Several threads call these at once.
    /// Gives a refusal, if any, before the body is read.
    std::function<std::optional<Response>(const Request&)> screen;
    std::function<Response(const Request&)> answer;
};

/// The module's one function. It returns only if it fails, with the `errno`.
using Serve = int(const Service&);
inline constexpr const char* serve_symbol = "pixweld_serve_http";

}  // namespace pixweld::cli::http
