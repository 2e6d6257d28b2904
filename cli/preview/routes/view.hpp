// Answers the page's main request: the visible region of the image, before and after the steps.
#pragma once

#include "display/stretch.hpp"
#include "preview/render/rendering.hpp"

namespace pixweld::cli {

struct ViewRequest {
    Pipeline pipeline;
    Viewport viewport;
    StretchRule rule;
    DisplayChannels channels;
    std::string source_key;  ///< Changes whenever the source does.
    /// The key of the "before" picture that the page already has, which is then not sent again.
    std::string known_before_key;
};

/// Returns the bytes of a ResponseBody. If the steps cannot be run, it holds their error and only the
/// source's picture.
std::string make_view(const SourcePage& source, const ViewRequest& request, DeviceRunner& runner,
                      RequestScope& scope, RenderBuffers& buffers);

}  // namespace pixweld::cli
