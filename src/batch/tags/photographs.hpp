// The rules for the metadata of cameras and photo editors.
#pragma once

#include "batch/tags/change.hpp"

namespace pixweld {

// Each brings a tag up to date, or returns false if it cannot.
bool follow_xmp(Tag& tag, const PageChange& change);
bool follow_photoshop(Tag& tag, const PageChange& change);

void follow_exif(Exif& exif, const PageChange& change);

}  // namespace pixweld
