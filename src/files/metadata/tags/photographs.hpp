// The rules for the metadata of cameras, scanners, microscopes and photo editors.
#pragma once

#include "files/metadata/tags/change.hpp"

namespace pixweld {

/// Whether metadata with this subject is still true as it stands.
bool stays_true(Tag::Describes subject, const PageChange& change);

/// Why such metadata goes when it is not. A step that gives values another meaning ends the old one by
/// definition.
Cause cause_of_ending(Tag::Describes subject);

// Each brings a tag up to date, or returns false if it cannot. Parts that it drops from a tag, it reports
// itself.
bool follow_xmp(Tag& tag, const PageChange& change);
bool follow_photoshop(Tag& tag, const PageChange& change);
bool follow_micro_manager(Tag& tag, const PageChange& change);
bool follow_png_chunk(Tag& tag, const PageChange& change);

void follow_exif(Exif& exif, const PageChange& change);

}  // namespace pixweld
