// The answer to the page's main request: before and after, where they are visible.
#pragma once

#include "display/stretch.hpp"
#include "preview/rendering.hpp"
#include "preview/steps.hpp"

namespace pixweld::cli {

struct ViewRequest {
    Pipeline pipeline;
    Viewport viewport;
    StretchRule rule;
    Bands bands;
    std::string source_key;  ///< Differs whenever the source does.
    std::string known;       ///< The key of the "before" that the page has, which is then not sent again.
};

/// Pictures as rgba, one after the other; then JSON that describes them; then the length of that in four bytes,
/// lowest first.
class Parcel {
public:
    /// Makes room, and gives it. `entry` gets its place.
    std::byte* add_picture(Size size, Json& entry);

    std::string close(const Json& description) &&;

private:
    std::string bytes_;
};

/// Valid even where a text in it is not UTF-8.
std::string dump(const Json& json);

/// If the steps cannot be run, it has their error and the source alone.
std::string make_view(const Source& source, const ViewRequest& request, Engine& engine, const Errand& errand);

}  // namespace pixweld::cli
