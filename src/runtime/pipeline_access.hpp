// What the library's own parts may ask of a Pipeline.
#pragma once

#include "pixweld/pipeline.hpp"
#include "plan/plan.hpp"

namespace pixweld {

struct PipelineAccess {
    /// Lives as long as the pipeline. Throws a UsageError if the steps do not suit the formats.
    static const Plan& plan(const Pipeline& pipeline, const Format& input, const Format& output);
};

}  // namespace pixweld
