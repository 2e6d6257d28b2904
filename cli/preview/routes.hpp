// What the page can ask, once it has been let in. These routes are between the program and its own page, and
// are no public interface.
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
    /// Throws an Error if the command is wrong.
    explicit Routes(const Request& command);

    static bool has(std::string_view path);

    /// For a POST to a path that it has. Any number of threads may call this at once.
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
    /// One source at a time is in memory.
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
    Canvas canvas_;  ///< For the view whose turn it is.
    Held held_;
    std::atomic<std::size_t> wanted_ = 0;  ///< The file of the latest view that was asked for.
};

}  // namespace pixweld::cli
