// The rules for descriptions, which may speak of all pages of a file, and for ImageJ's tags beside them.
#pragma once

#include <span>

#include "codecs/codec.hpp"
#include "files/metadata/tags/change.hpp"
#include "files/policy/file_context.hpp"

namespace pixweld {

/// Whether `follow_descriptions` is the rule for `tag`.
inline bool is_description(const Tag& tag) {
    return tag.number == Tag::description || tag.number == Tag::imagej_sizes ||
           tag.number == Tag::imagej_metadata;
}

/// Where a result goes, for descriptions that name other files or depend on the output's format.
struct Destination {
    std::vector<Resample> resamples;  ///< Of the steps, which the other files of a set go through too.
    Container container;
    const FileContext& context;
    SidecarChanges& sidecars;
};

/// `changes` has one for each of `outputs`. Their inputs are consecutive pages of `stored`, which has all of
/// the file's.
void follow_descriptions(std::span<const Page> stored, std::span<const PageChange> changes,
                         std::span<Page> outputs, const Destination& destination);

/// Whether `input` has an OME companion, while its existing `output` has neither one nor that XML of its own.
bool lacks_companion(const std::filesystem::path& input, const std::filesystem::path& output,
                     SidecarFinder& finder);

}  // namespace pixweld
