// The requests that the page can make once access control has accepted them. They are a private protocol
// between the program and its own page, not a public interface.
#pragma once

#include "commands.hpp"
#include "preview/http/server.hpp"
#include "preview/routes/input_files.hpp"
#include "preview/routes/query.hpp"
#include "preview/routes/step_json.hpp"
#include "preview/routes/view.hpp"

namespace pixweld::cli {

class Routes {
public:
    /// `invocation` must outlive this object. Throws an Error if its pipeline, input or options are wrong.
    explicit Routes(const Invocation& invocation);

    static bool has(std::string_view path);

    /// Answers a POST to a path for which `has` is true. Errors become responses. Any number of threads may
    /// call this at once.
    http::Response answer(const http::Request& request);

private:
    struct CachedSource {
        std::string key;
        std::shared_ptr<const SourcePage> source;
    };

    using Route = http::Response (Routes::*)(const Query&, const http::Request&);
    static const std::map<std::string_view, Route>& all();

    /// What the page needs once: the files' names, the steps' schemas and the limits.
    http::Response start(const Query& query, const http::Request& request);
    /// Parses a pipeline's text into its steps and their arguments.
    http::Response outline(const Query& query, const http::Request& request);
    /// The "before" and "after" pictures of the visible region.
    http::Response view(const Query& query, const http::Request& request);
    /// The samples of one pixel, before and after the steps.
    http::Response pixel(const Query& query, const http::Request& request);
    http::Response thumbnail(const Query& query, const http::Request& request);
    http::Response download(const Query& query, const http::Request& request);

    std::size_t file_of(const Query& query) const;
    std::size_t page_of(const Query& query) const;
    PageReader read(std::size_t file, std::size_t page, platform::CancelCheck cancel_check) const;
    /// The page that the query names, loaded if it is not the cached one. Only one page is cached at a time.
    CachedSource load_source(const Query& query, const RequestScope& scope);
    /// The `pixweld run` command line that the page offers for copying.
    std::string run_command(const std::string& pipeline) const;

    const Invocation& invocation_;
    const RestrictedParser parser_;
    const InputFiles files_;
    DeviceRunner runner_;

    RequestMutex outline_mutex_;
    RequestMutex view_mutex_;
    RequestMutex pixel_mutex_;
    RequestMutex thumbnail_mutex_;
    RequestMutex download_mutex_;
    RequestMutex cache_mutex_;
    RenderBuffers buffers_;                     ///< Guarded by `view_mutex_`.
    CachedSource cached_;                       ///< Guarded by `cache_mutex_`.
    std::atomic<std::size_t> wanted_file_ = 0;  ///< The file of the most recently requested view.
};

}  // namespace pixweld::cli
