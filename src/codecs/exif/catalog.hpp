// The catalogue of the tags in an image's own IFD. For each it gives a name in the user's terms, whether the
// tag is content or derived, and what must stay the same for it to stay true. Private tags are judged by
// their type and content.
#pragma once

#include <optional>

#include "codecs/tag.hpp"

namespace pixweld::exif {

// Tags that need special handling, besides those that Tag names.
inline constexpr std::uint32_t camera_make = 271, min_sample_value = 280, max_sample_value = 281,
                               transfer_function = 301, photoshop_layers = 37724, micro_manager = 51123;

/// The name for Findings::drop, such as "black level" or "private tag 65000".
std::string name_of_tag(std::uint32_t number);

/// An unknown tag counts as content.
Role role_of_tag(std::uint32_t number);

/// Whether the tag says how the samples are stored. Readers consume such tags, and writers generate their
/// own.
bool is_storage_tag(std::uint32_t number);

/// Whether the tag is known to be useless in another file, so that its value need not even be read.
bool is_bound_to_file(std::uint32_t number);

/// Whether the tag is private and of type LONG, as offsets are. UsedBytes decides whether it really holds
/// any.
bool may_hold_offsets(const Tag& tag);

/// What the tag describes. Unset if it is not safe to copy, as opaque bytes may contain file offsets.
std::optional<Tag::Describes> subject_of(const Tag& tag);

/// Like `subject_of`, for a tag of an EXIF block. Private tags there are a camera's settings rather than
/// measurements.
std::optional<Tag::Describes> subject_in_block(const Tag& tag);

/// Whether other programs would look for the tag in an EXIF block.
bool belongs_in_exif_block(const Tag& tag);

}  // namespace pixweld::exif
