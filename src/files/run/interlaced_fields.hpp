// Runs a pipeline on interlaced frames. Their even and odd rows (the two fields) were captured at different
// times, so no step may mix them.
#pragma once

#include <array>
#include <functional>

#include "codecs/frames/tags.hpp"
#include "core/views.hpp"
#include "ir/plan.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

class InterlacedFields {
public:
    /// `plan` is the plan for whole frames of `size`. Throws a FileError if the steps would mix the fields.
    InterlacedFields(const Pipeline& pipeline, const Plan& plan, Size size);

    /// Updates the interlacing tag of the stream header, or of one frame, if the steps swap the two fields.
    void update_field_order(StreamTags& tags) const;

    /// Whether each field of a frame with these tags must be processed as an image of its own. That is so for
    /// 4:2:0, whose chroma rows alternate between the fields. In other formats no permitted step combines two
    /// rows, so the frame is processed whole.
    bool needs_separate_fields(const StreamTags& frame) const;

    /// Calls `run` once for each field of `frame`, with that field's pipeline and task.
    void run_fields_separately(const Task& frame,
                               const std::function<void(const Pipeline&, const Task&)>& run) const;

    /// Whether ChromaFilter::automatic leaves the chroma of both fields unfiltered.
    bool skips_chroma_filters() const { return skips_chroma_filters_; }

private:
    /// The pipelines for the fields that contain input row 0 and input row 1. A pipeline is unset if a crop
    /// removes every row of its field.
    std::array<std::optional<Pipeline>, 2> pipelines_;
    bool skips_chroma_filters_ = true;
    bool swapped_ = false;  ///< A crop or a flip moves the input's even rows to odd rows of the result.
    bool separates_fields_ = false;  ///< The format is 4:2:0 on either side, and the chain is not empty.
};

}  // namespace pixweld
