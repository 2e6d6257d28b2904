// The program `pixweld-preview`, which `pixweld preview` executes. It serves the preview's page until it is
// interrupted.
#include <fmt/format.h>

#include <cstdio>

#include "command_line.hpp"
#include "embedded.hpp"
#include "platform/memory.hpp"
#include "platform/signals.hpp"
#include "platform/streams.hpp"
#include "platform/system.hpp"
#include "preview/http/access_control.hpp"
#include "preview/limits.hpp"
#include "preview/routes/routes.hpp"

namespace pixweld::cli {
namespace {

/// index.html, with each {{name}} replaced by the embedded file of that name, and {{nonce}} by `nonce`.
std::string assemble_page(std::string_view nonce) {
    std::string_view rest = embedded_file("index.html");
    std::string page;
    for (std::size_t start = 0; (start = rest.find("{{")) != std::string_view::npos;) {
        const std::size_t end = rest.find("}}", start);
        const std::string_view name = rest.substr(start + 2, end - start - 2);
        page.append(rest.substr(0, start)).append(name == "nonce" ? nonce : embedded_file(name));
        rest.remove_prefix(end + 2);
    }
    return page.append(rest);
}

/// The preview's web site: the page, the routes behind it, and the checks that guard both.
class Site {
public:
    explicit Site(const Invocation& invocation) : routes_(invocation) {}

    std::string address(int port) const { return fmt::format("http://127.0.0.1:{}/?token={}", port, token_); }

    std::optional<http::Response> check_headers(const http::Request& request) const {
        const auto refuse = [this](int status, std::string_view reason) {
            return with_security_headers({status, "text/plain", fmt::format("{}\n", reason)});
        };
        if (const auto reason = rejection_reason(request, token_)) return refuse(403, *reason);
        const bool is_page = request.path == "/";
        if (!is_page && !Routes::has(request.path)) return refuse(404, "There is nothing here.");
        if (is_page ? request.method != "GET" && request.method != "HEAD" : request.method != "POST")
            return refuse(405, "That is the wrong method.");
        if (!is_page && unique_header(request, "content-type") != "application/json")
            return refuse(415, "A body must be application/json.");
        return std::nullopt;
    }

    http::Response answer(const http::Request& request) {
        return with_security_headers(request.path == "/"
                                         ? http::Response{200, "text/html; charset=utf-8", page_}
                                         : routes_.answer(request));
    }

private:
    http::Response with_security_headers(http::Response response) const {
        response.headers.insert(
            response.headers.end(),
            {{"Content-Security-Policy",
              fmt::format(
                  "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; connect-src 'self'; "
                  "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
                  nonce_)},
             {"Cache-Control", "no-store"},
             {"Referrer-Policy", "same-origin"},
             {"X-Content-Type-Options", "nosniff"}});
        return response;
    }

    Routes routes_;
    const std::string token_ = random_token();
    const std::string nonce_ = random_token();
    const std::string page_ = assemble_page(nonce_);
};

int serve_preview(const Invocation& invocation) {
    // Otherwise each of the server's threads would keep the memory of the pictures that it has freed.
    platform::use_one_heap();
    Site site(invocation);
    platform::exit_successfully_on_interruption();
    platform::survive_file_size_limit();

    const auto announce = [&](int port) {
        const std::string address = site.address(port);
        std::fputs((address + "\n").c_str(), stdout);
        std::fflush(stdout);
        if (platform::is_standard_error_a_terminal()) {
            const std::string hint = fmt::format(
                "Ctrl-C ends the preview. From another machine, first: ssh -L {0}:127.0.0.1:{0} HOST\n",
                port);
            std::fputs(hint.c_str(), stderr);
        }
        if (invocation.opens_browser) platform::open_in_browser(address);
    };
    const std::error_code error =
        http::serve({invocation.port, limits::request_bytes, announce,
                     [&](const http::Request& request) { return site.check_headers(request); },
                     [&](const http::Request& request) { return site.answer(request); }});
    throw UsageError(fmt::format("cannot listen on port {} of 127.0.0.1: {}{}", invocation.port,
                                 error.message(),
                                 invocation.port == 0 ? "" : "; without --port, a free one is taken"));
}

}  // namespace
}  // namespace pixweld::cli

/// Takes the arguments that follow `pixweld preview`.
int main(int count, char** values) {
    std::vector<std::string> arguments = {"preview"};
    arguments.insert(arguments.end(), values + 1, values + count);
    return pixweld::cli::run_command_line(std::move(arguments), pixweld::cli::serve_preview);
}
