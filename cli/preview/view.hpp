// Answers the page's main request: the visible region of the image, before and after the steps.
#pragma once

#include "display/stretch.hpp"
#include "preview/rendering.hpp"

namespace pixweld::cli {

struct ViewRequest {
    Pipeline pipeline;
    Viewport viewport;
    StretchRule rule;
    Bands bands;
    std::string source_key;  ///< Changes whenever the source does.
    /// The key of the "before" picture that the page already has, which is then not sent again.
    std::string known;
};

/// Returns the bytes of a ResponseBody. If the steps cannot be run, it holds their error and only the
/// source's picture.
std::string make_view(const Source& source, const ViewRequest& request, Engine& engine, RequestScope& errand,
                      Canvas& canvas);

}  // namespace pixweld::cli
