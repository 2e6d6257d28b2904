// Decides which requests the preview accepts. Other users of the machine can reach its port, and so can any
// site that is open in the user's browser, so each request needs a secret token and the right Host and
// Origin.
#pragma once

#include "preview/http/server.hpp"

namespace pixweld::cli {

/// 128 secure random bits, in hexadecimal.
std::string random_token();

/// The reason to reject the request, or nothing if it is allowed.
std::optional<std::string_view> rejection_reason(const http::Request& request, std::string_view token);

/// The value of a header, unless it is missing or repeated.
std::optional<std::string_view> unique_header(const http::Request& request, const std::string& name);

}  // namespace pixweld::cli
