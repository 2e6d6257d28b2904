// Decides what ChromaFilter::automatic means for one image.
//
// A chroma group is the pixels that share a sample of chroma. If each group of the result comes from one
// group of the input, chroma can go through at its own resolution, and interpolating it would only soften it.
#pragma once

#include <optional>

#include "ir/plan.hpp"

namespace pixweld {

/// Whether the plan's formats leave the chroma filter automatic, and its steps keep the chroma groups of an
/// input of `size` together. Without a size, any step that moves pixels counts as breaking them.
bool can_skip_chroma_filters(const Plan& plan, std::optional<Size> size);

}  // namespace pixweld
