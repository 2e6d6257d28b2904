#include "preview/http/server.hpp"

#include <charconv>
#include <memory>

#include "core/text.hpp"
#include "preview/http/connection.hpp"

namespace pixweld::cli::http {
namespace {

/// Each connection occupies a thread, and a browser opens six.
constexpr std::size_t max_connections = 32;

/// The state of the request that this thread is serving. The library calls a connection's handlers on that
/// connection's thread, and has no other way to pass state to them.
struct Exchange {
    Connection& connection;
    bool is_complete = false;  ///< The request was read to its end, so another can follow.
};
thread_local Exchange* exchange = nullptr;

Request to_request(const httplib::Request& given) {
    Request request{given.method, given.path, given.params, {}, given.body};
    for (const auto& [name, value] : given.headers) request.headers.emplace(lower_case(name), value);
    request.is_abandoned = [&connection = exchange->connection] { return connection.is_closed(); };
    return request;
}

void fill_response(Response response, httplib::Response& sent) {
    sent.status = response.status;
    for (const auto& [name, value] : response.headers) sent.set_header(name, value);
    // Always use a content provider. The library would compress a plain text body, which takes longer than
    // sending it.
    if (!response.read) {
        response.size = response.body.size();
        response.read = [body = std::make_shared<std::string>(std::move(response.body))](
                            std::uint64_t offset) { return std::string_view(*body).substr(offset); };
    }
    if (response.size == 0) return;
    sent.set_content_provider(
        response.size, response.type,
        [read = std::move(response.read)](std::size_t offset, std::size_t /*size*/, httplib::DataSink& sink) {
            const std::string_view bytes = read(offset);
            return !bytes.empty() && sink.write(bytes.data(), bytes.size());
        });
}

class Server final : public httplib::Server {
public:
    explicit Server(const ServerOptions& options) : options_(options) {
        new_task_queue = [] { return new httplib::ThreadPool(max_connections); };
        set_tcp_nodelay(true);
        // The library's default socket options would let a second program listen on the same port.
        set_socket_options([](socket_t socket) { platform::allow_rebinding(socket); });
        set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
            std::optional<Response> early_response = answer_from_headers(request);
            if (!early_response) return HandlerResponse::Unhandled;
            fill_response(std::move(*early_response), response);
            return HandlerResponse::Handled;
        });
        Post(".*", [this](const httplib::Request& request, httplib::Response& response) {
            exchange->is_complete = true;
            fill_response(options_.answer(to_request(request)), response);
        });
        // Without this, the library would advertise keep-alive on a connection that is about to be closed.
        set_post_routing_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
            response.headers.erase("Keep-Alive");
            if (!exchange->is_complete && !response.has_header("Connection"))
                response.set_header("Connection", "close");
        });
    }

    std::error_code serve() {
        int port = options_.port;
        if (port == 0) {
            port = bind_to_any_port("127.0.0.1");
        } else if (!bind_to_port("127.0.0.1", port)) {
            port = -1;
        }
        // The library's backlog of five connections is too short for the page's first burst of requests.
        if (port < 0 || !platform::maximise_backlog(svr_sock_)) return platform::last_socket_error();
        options_.on_listening(port);
        listen_after_bind();
        return platform::last_socket_error();
    }

private:
    /// Answers a request from its headers alone where possible. Returns nothing if the body must be read
    /// first.
    std::optional<Response> answer_from_headers(const httplib::Request& given) const {
        const Request request = to_request(given);
        if (std::optional<Response> refusal = options_.check_headers(request)) return refusal;
        if (given.has_header("Transfer-Encoding") || given.has_header("Content-Encoding"))
            return Response{400, "text/plain", "A body must be sent as it is, with its length.\n"};
        if (request.method != "POST") {
            exchange->is_complete = !given.has_header("Content-Length");
            return options_.answer(request);
        }
        const std::string text = given.get_header_value("Content-Length");
        std::size_t length = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
        if (text.empty() || end != text.data() + text.size())
            return Response{411, "text/plain", "A body must have a length.\n"};
        if (error != std::errc() || length > options_.max_body_bytes) {
            return Response{413, "text/plain",
                            "A request has at most " + std::to_string(options_.max_body_bytes) + " bytes.\n"};
        }
        exchange->connection.allow_body(length);
        return std::nullopt;
    }

    /// Serves one request. It is a template so that `requires` can test for the library's version.
    template <class Self>
    static bool process_one(Self& self, Connection& connection, bool& closed) {
        const auto ignore_ranges = [](httplib::Request& request) { request.ranges.clear(); };
        // Later versions of the library take the addresses too.
        if constexpr (requires {
                          self.process_request(connection, /*close_connection=*/false, closed, ignore_ranges);
                      }) {
            return self.process_request(connection, /*close_connection=*/false, closed, ignore_ranges);
        } else {
            return self.process_request(connection, "", 0, "", 0, /*close_connection=*/false, closed,
                                        ignore_ranges);
        }
    }

    bool process_and_close_socket(socket_t socket) override {
        Connection connection(socket);
        for (bool closed = false; !closed && connection.await_request();) {
            Exchange current{connection};
            exchange = &current;
            if (!process_one(*this, connection, closed) || !current.is_complete) closed = true;
            exchange = nullptr;
        }
        return true;
    }

    const ServerOptions& options_;
};

}  // namespace

std::error_code serve(const ServerOptions& options) {
    try {
        return Server(options).serve();
    } catch (const std::system_error& error) {
        return error.code();
    }
}

}  // namespace pixweld::cli::http
