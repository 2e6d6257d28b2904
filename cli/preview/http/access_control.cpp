#include "preview/http/access_control.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "platform/system.hpp"

namespace pixweld::cli {
namespace {

std::optional<std::string_view> unique_value(const std::multimap<std::string, std::string>& values,
                                             const std::string& name) {
    if (values.count(name) != 1) return std::nullopt;
    return values.find(name)->second;
}

/// Guards against DNS rebinding: a site can point its own name at this machine, but cannot use one of these
/// names. Any port is accepted, because an SSH tunnel's local end may use another.
bool is_loopback_host(std::string_view host) {
    const std::size_t colon = host.rfind(':');
    if (colon != std::string_view::npos && std::ranges::all_of(host.substr(colon + 1), is_digit))
        host = host.substr(0, colon);
    return host == "127.0.0.1" || lower_case(host) == "localhost" || host == "[::1]";
}

/// Compares in constant time, so that timing does not reveal how much of a guess is right.
bool matches_token(std::string_view given, std::string_view token) {
    if (given.size() != token.size()) return false;
    int differences = 0;
    for (std::size_t n = 0; n < token.size(); ++n) differences |= given[n] ^ token[n];
    return differences == 0;
}

}  // namespace

std::string random_token() {
    const auto random = platform::secure_random_bits;
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::optional<std::string_view> unique_header(const http::Request& request, const std::string& name) {
    return unique_value(request.headers, name);
}

std::optional<std::string_view> rejection_reason(const http::Request& request, std::string_view token) {
    const std::string_view host = unique_header(request, "host").value_or("");
    if (!is_loopback_host(host)) return "A preview answers only to the names 127.0.0.1 and localhost.";
    if (request.headers.contains("origin") &&
        unique_header(request, "origin") != fmt::format("http://{}", host))
        return "A preview answers only to its own page.";
    if (!matches_token(unique_value(request.query, "token").value_or(""), token))
        return "Open the whole address that `pixweld preview` printed, with its token.";
    return std::nullopt;
}

}  // namespace pixweld::cli
