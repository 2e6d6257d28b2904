// The rules for individual kinds of metadata from cameras, scanners, microscopes and photo editors.
// `update_tags` calls them.
#pragma once

#include "files/metadata/tags/page_change.hpp"

namespace pixweld {

/// Whether metadata that describes `subject` is still valid without any update.
bool stays_valid(Tag::Describes subject, const PageChange& change);

/// The cause to report when such metadata is dropped. A step that changes what values mean invalidates their
/// old meaning by definition, so that counts as requested.
Cause cause_of_drop(Tag::Describes subject);

// Each of these updates a tag, or returns false if the whole tag must be dropped. If it drops only parts of
// the tag, it reports them itself.
bool update_xmp(Tag& tag, const PageChange& change);
bool update_photoshop(Tag& tag, const PageChange& change);
bool update_micro_manager(Tag& tag, const PageChange& change);
bool update_png_chunk(Tag& tag, const PageChange& change);

void update_exif(Exif& exif, const PageChange& change);

}  // namespace pixweld
