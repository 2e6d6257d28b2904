// The requests that the page can make once access control has accepted them. They are a private protocol
// between the program and its own page, not a public interface.
#pragma once

#include "commands.hpp"
#include "http/service.hpp"
#include "preview/gallery.hpp"
#include "preview/query.hpp"
#include "preview/steps.hpp"
#include "preview/view.hpp"

namespace pixweld::cli {

class Routes {
public:
    /// `invocation` must outlive this object. Throws an Error if its pipeline, input or options are wrong.
    explicit Routes(const Request& command);

    static bool has(std::string_view path);

    /// Answers a POST to a path for which `has` is true. Errors become responses. Any number of threads may
    /// call this at once.
    http::Response answer(const http::Request& request);

private:
    struct Held {
        std::string key;
        std::shared_ptr<const Source> source;
    };

    using Route = http::Response (Routes::*)(const Query&, const http::Request&);
    static const std::map<std::string_view, Route>& all();

    http::Response start(const Query& query, const http::Request& request);
    http::Response outline(const Query& query, const http::Request& request);
    http::Response view(const Query& query, const http::Request& request);
    http::Response pixel(const Query& query, const http::Request& request);
    http::Response thumbnail(const Query& query, const http::Request& request);
    http::Response download(const Query& query, const http::Request& request);

    std::size_t file_of(const Query& query) const;
    std::size_t page_of(const Query& query) const;
    PageReader read(std::size_t file, std::size_t page, platform::Watch watch) const;
    /// The page that the query names, loaded if it is not the cached one. Only one page is cached at a time.
    Held hold(const Query& query, const RequestScope& errand);
    std::string run_command(const std::string& pipeline) const;

    const Request& command_;
    const PageParser parser_;
    const Gallery gallery_;
    Engine engine_;

    Lane parsing_;
    Lane viewing_;
    Lane probing_;
    Lane browsing_;
    Lane downloading_;
    Lane loading_;
    Canvas canvas_;  ///< Guarded by `viewing_`.
    Held held_;
    std::atomic<std::size_t> wanted_ = 0;  ///< The file of the most recently requested view.
};

}  // namespace pixweld::cli
