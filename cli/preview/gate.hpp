// Who may talk to a preview. Other users of the machine can reach its port, and so can any site that is open
// in the user's browser.
#pragma once

#include "http/service.hpp"

namespace pixweld::cli {

/// 128 bits from the system, in hexadecimal.
std::string random_token();

/// Why a request may not pass, or nothing.
std::optional<std::string_view> objection_to(const http::Request& request, std::string_view token);

/// The value of a header that occurs once.
std::optional<std::string_view> only_header(const http::Request& request, const std::string& name);

}  // namespace pixweld::cli
