// What is known of the tags in an image's own directory: the name of each in a user's words, whether it is
// content, and what must stay the same for it to stay true.
#pragma once

#include <optional>

#include "codecs/tag.hpp"

namespace pixweld::exif {

// Tags that have rules of their own, beside those that Tag names.
inline constexpr std::uint32_t camera_make = 271, min_sample_value = 280, max_sample_value = 281,
                               transfer_function = 301, photoshop_layers = 37724, micro_manager = 51123;

/// As Findings::drop takes it, such as "black level" or "private tag 65000".
std::string name_of_tag(std::uint32_t number);

Role role_of_tag(std::uint32_t number);

/// Whether it says how the samples are stored, which a reader resolves and a writer says afresh.
bool is_about_storage(std::uint32_t number);

/// Whether it is known to be of no use in another file, so that it need not even be read.
bool is_bound_to_file(std::uint32_t number);

/// Whether it is private and has the type of offsets. Coverage tells whether its values are any.
bool may_hold_offsets(const Tag& tag);

/// Unset if it is not safe to copy, as opaque bytes may have offsets among them.
std::optional<Tag::Describes> subject_of(const Tag& tag);

/// The same for a tag of an EXIF block, where private tags are a camera's settings rather than measurements.
std::optional<Tag::Describes> subject_in_block(const Tag& tag);

/// Whether programs would look for it in an EXIF block.
bool suits_block(const Tag& tag);

}  // namespace pixweld::exif
