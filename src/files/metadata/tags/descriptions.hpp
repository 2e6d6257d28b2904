// Updates image descriptions and ImageJ's related tags. Unlike other tags, one description may cover all
// pages of a file, or several files.
#pragma once

#include <span>

#include "codecs/codec.hpp"
#include "files/metadata/tags/page_change.hpp"
#include "files/policy/file_context.hpp"

namespace pixweld {

/// Whether `tag` is handled by `update_descriptions`.
inline bool is_description(const Tag& tag) {
    return tag.number == Tag::description || tag.number == Tag::imagej_sizes ||
           tag.number == Tag::imagej_metadata;
}

/// Where the result is written, for descriptions that refer to other files or depend on the output's format.
struct Destination {
    std::vector<Resample> resamples;  ///< The pipeline's resamples, which also apply to a set's other files.
    Container container;
    const FileContext& context;
    SidecarChanges& sidecars;
};

/// `changes` has one element for each of `outputs`. `stored` has all pages of the file, and the inputs of
/// `changes` must be consecutive elements of it.
void update_descriptions(std::span<const Page> stored, std::span<const PageChange> changes,
                         std::span<Page> outputs, const Destination& destination);

/// Whether `input` has an OME companion file, while its existing `output` has neither a companion nor
/// complete OME-XML of its own.
bool lacks_companion(const std::filesystem::path& input, const std::filesystem::path& output,
                     SidecarFinder& finder);

}  // namespace pixweld
