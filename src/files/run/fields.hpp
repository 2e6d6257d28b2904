// Interlaced frames, whose even and odd rows are two pictures taken at different times.
#pragma once

#include <array>
#include <functional>

#include "codecs/frames/tags.hpp"
#include "core/views.hpp"
#include "ir/plan.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

class Fields {
public:
    /// `plan` is for whole frames of `size`. Throws a FileError if the steps would mix the fields.
    Fields(const Pipeline& pipeline, const Plan& plan, Size size);

    /// Makes the tags of the header, or of one frame, say which field comes first in the result.
    void follow(StreamTags& tags) const;

    /// Rows of 4:2:0 chroma belong to the fields in turn, so there each field is an image of its own.
    /// Otherwise no step sees two rows, and a frame goes through whole.
    bool go_apart(const StreamTags& frame) const;

    /// Calls `run` with the steps and the task of each field of a frame that goes apart.
    void run_apart(const Task& frame, const std::function<void(const Pipeline&, const Task&)>& run) const;

    /// Whether ChromaFilter::automatic leaves the chroma of both fields unfiltered.
    bool skip_chroma_filters() const { return skip_chroma_filters_; }

private:
    /// For the field that has the input's row 0, and row 1. A field that a crop leaves no row of has none.
    std::array<std::optional<Pipeline>, 2> pipelines_;
    bool skip_chroma_filters_ = true;
    bool swapped_ = false;
    bool apart_ = false;
};

}  // namespace pixweld
