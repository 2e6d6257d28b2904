// The rules for individual kinds of metadata from cameras, scanners, microscopes and photo editors.
// `update_tags` calls them.
#pragma once

#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// Whether metadata that describes `subject` is still valid without any update.
bool stays_true(Tag::Describes subject, const PageChange& change);

/// The cause to report when such metadata is dropped. A step that changes what values mean invalidates their
/// old meaning by definition, so that counts as requested.
Cause cause_of_ending(Tag::Describes subject);

// Each of these updates a tag, or returns false if the whole tag must be dropped. If it drops only parts of
// the tag, it reports them itself.
bool follow_xmp(Tag& tag, const PageChange& change);
bool follow_photoshop(Tag& tag, const PageChange& change);
bool follow_micro_manager(Tag& tag, const PageChange& change);
bool follow_png_chunk(Tag& tag, const PageChange& change);

void follow_exif(Exif& exif, const PageChange& change);

}  // namespace pixweld
