#include "preview/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/text.hpp"

namespace pixweld::cli {
namespace {

std::optional<std::string_view> only_value(const std::multimap<std::string, std::string>& values,
                                           const std::string& name) {
    if (values.count(name) != 1) return std::nullopt;
    return values.find(name)->second;
}

/// Guards against DNS rebinding: a site can point its own name at this machine, but cannot use one of these
/// names. Any port is accepted, because an SSH tunnel's local end may use another.
bool names_this_machine(std::string_view host) {
    const std::size_t colon = host.rfind(':');
    if (colon != std::string_view::npos && std::ranges::all_of(host.substr(colon + 1), is_digit))
        host = host.substr(0, colon);
    return host == "127.0.0.1" || lower_case(host) == "localhost" || host == "[::1]";
}

/// Compares in constant time, so that timing does not reveal how much of a guess is right.
bool is_token(std::string_view given, std::string_view token) {
    if (given.size() != token.size()) return false;
    int differences = 0;
    for (std::size_t n = 0; n < token.size(); ++n) differences |= given[n] ^ token[n];
    return differences == 0;
}

}  // namespace

std::string random_token() {
    std::random_device random("/dev/urandom");
    return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::optional<std::string_view> only_header(const http::Request& request, const std::string& name) {
    return only_value(request.headers, name);
}

std::optional<std::string_view> objection_to(const http::Request& request, std::string_view token) {
    const std::string_view host = only_header(request, "host").value_or("");
    if (!names_this_machine(host)) return "A preview answers only to the names 127.0.0.1 and localhost.";
    if (request.headers.contains("origin") &&
        only_header(request, "origin") != fmt::format("http://{}", host))
        return "A preview answers only to its own page.";
    if (!is_token(only_value(request.query, "token").value_or(""), token))
        return "Open the whole address that `pixweld preview` printed, with its token.";
    return std::nullopt;
}

}  // namespace pixweld::cli
