// Interlaced frames, whose even and odd rows are two pictures taken at different times.
#pragma once

#include <array>

#include "codecs/findings.hpp"
#include "codecs/frames/tags.hpp"
#include "core/views.hpp"
#include "pixweld/pipeline.hpp"
#include "plan/plan.hpp"

namespace pixweld {

class Fields {
public:
    /// `plan` is for whole frames of `size`. Throws a FileError if the steps would mix the fields.
    Fields(const Pipeline& pipeline, const Plan& plan, Size size, Findings& findings);

    /// Makes the tags of the header, or of one frame, say which field comes first in the result.
    void follow(StreamTags& tags) const;

    /// Rows of 4:2:0 chroma belong to the fields in turn, so there each field is an image of its own.
    /// Otherwise no step sees two rows, and a frame goes through whole.
    bool go_apart(const StreamTags& frame) const;

    // For the field that has the input's row `parity`.
    const Pipeline& pipeline(int parity) const { return pipelines_.at(static_cast<std::size_t>(parity)); }
    Task task(const Task& frame, int parity) const;

private:
    std::array<Pipeline, 2> pipelines_;
    bool swapped_ = false;
    bool apart_ = false;
};

}  // namespace pixweld
