// The rules for descriptions, which may speak of all pages of a file, and for ImageJ's tags beside them.
#pragma once

#include <span>

#include "batch/file_context.hpp"
#include "batch/tags/change.hpp"

namespace pixweld {

/// Whether `follow_descriptions` is the rule for `tag`.
inline bool is_description(const Tag& tag) {
    return tag.number == Tag::description || tag.number == Tag::imagej_sizes ||
           tag.number == Tag::imagej_metadata;
}

/// `changes` has one for each of `outputs`. Their inputs are consecutive pages of `stored`, which has all of
/// the file's.
void follow_descriptions(std::span<const Page> stored, std::span<const PageChange> changes,
                         std::span<Page> outputs, const FileContext& context, SidecarChanges& sidecars);

}  // namespace pixweld
