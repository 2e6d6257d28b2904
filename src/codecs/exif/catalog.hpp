// What is known of the tags in an image's own directory, and so what becomes of each.
#pragma once

#include <optional>

#include "codecs/tag.hpp"

namespace pixweld::exif {

/// Such as "Artist (315)", or "tag 65000".
std::string name_of_tag(std::uint32_t number);

/// Whether it says how the samples are stored, which a reader resolves and a writer says afresh.
bool is_about_storage(std::uint32_t number);

/// Whether it is known to be of no use in another file, so that it need not even be read.
bool is_bound_to_file(std::uint32_t number);

/// Unset if it is not safe to copy, as it may hold offsets into its file of `file_size` bytes.
std::optional<Tag::Describes> subject_of(const Tag& tag, std::uint64_t file_size);

/// Whether programs would look for it in an EXIF block.
bool suits_block(const Tag& tag);

}  // namespace pixweld::exif
