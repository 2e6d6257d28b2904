// The answer to the page's main request: before and after, where they are visible.
#pragma once

#include "display/stretch.hpp"
#include "preview/rendering.hpp"

namespace pixweld::cli {

struct ViewRequest {
    Pipeline pipeline;
    Viewport viewport;
    StretchRule rule;
    Bands bands;
    std::string source_key;  ///< Differs whenever the source does.
    std::string known;       ///< The key of the "before" that the page has, which is then not sent again.
};

/// A Parcel. If the steps cannot be run, it has their error and the source alone.
std::string make_view(const Source& source, const ViewRequest& request, Engine& engine, RequestScope& errand,
                      Canvas& canvas);

}  // namespace pixweld::cli
