// The program `pixweld-preview`, which `pixweld preview` executes. It serves the preview's page until it is
// interrupted.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "commands.hpp"
#include "embedded.hpp"
#include "pixweld/shutdown.hpp"
#include "platform/memory.hpp"
#include "platform/system.hpp"
#include "preview/gate.hpp"
#include "preview/limits.hpp"
#include "preview/routes.hpp"
#include "terminal.hpp"

namespace pixweld::cli {
namespace {

http::Serve& load_server() {
    const std::string_view module = embedded_file("libpixweld-http.so");
    if (module.empty())
        throw UsageError(
            "this pixweld was built without cpp-httplib: install libcpp-httplib-dev and build again");
    const platform::Library library(std::as_bytes(std::span(module)));
    if (!library)
        throw UsageError("a preview needs the cpp-httplib that pixweld was built with: " + library.error());
    return *reinterpret_cast<http::Serve*>(library.symbol(http::serve_symbol));
}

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
    explicit Site(const Request& command) : routes_(command) {}

    std::string address(int port) const { return fmt::format("http://127.0.0.1:{}/?token={}", port, token_); }

    std::optional<http::Response> screen(const http::Request& request) const {
        const auto refuse = [this](int status, std::string_view reason) {
            return guarded({status, "text/plain", fmt::format("{}\n", reason)});
        };
        if (const auto objection = objection_to(request, token_)) return refuse(403, *objection);
        const bool is_page = request.path == "/";
        if (!is_page && !Routes::has(request.path)) return refuse(404, "There is nothing here.");
        if (is_page ? request.method != "GET" && request.method != "HEAD" : request.method != "POST")
            return refuse(405, "That is the wrong method.");
        if (!is_page && only_header(request, "content-type") != "application/json")
            return refuse(415, "A body must be application/json.");
        return std::nullopt;
    }

    http::Response answer(const http::Request& request) {
        return guarded(request.path == "/" ? http::Response{200, "text/html; charset=utf-8", page_}
                                           : routes_.answer(request));
    }

private:
    http::Response guarded(http::Response response) const {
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

extern "C" void end_preview(int /*signal*/) {
    abandon_outputs();
    _exit(all_done);
}

}  // namespace

int preview(const Request& request) {
    // Otherwise each of the server's threads would keep the memory of the pictures that it has freed.
    platform::use_one_heap();
    Site site(request);
    http::Serve& serve = load_server();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle_signal(signal, end_preview);
    std::signal(SIGXFSZ, SIG_IGN);

    const auto announce = [&](int port) {
        const std::string address = site.address(port);
        std::fputs((address + "\n").c_str(), stdout);
        std::fflush(stdout);
        if (isatty(STDERR_FILENO) == 1) {
            std::fputs(
                fmt::format(
                    "Ctrl-C ends the preview. From another machine, first: ssh -L {0}:127.0.0.1:{0} HOST\n",
                    port)
                    .c_str(),
                stderr);
        }
        if (request.opens_browser) platform::open_in_browser(address);
    };
    const int error = serve({request.port, limits::request_bytes, announce,
                             [&](const http::Request& asked) { return site.screen(asked); },
                             [&](const http::Request& asked) { return site.answer(asked); }});
    throw UsageError(fmt::format("cannot listen on port {} of 127.0.0.1: {}{}", request.port,
                                 std::generic_category().message(error),
                                 request.port == 0 ? "" : "; without --port, a free one is taken"));
}

}  // namespace pixweld::cli
