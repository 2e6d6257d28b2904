// Converts between CMYK and sRGB, through the image's ICC profile if it has one. The rendering intent is
// relative colorimetric, with black-point compensation. Without a profile, red is (1 - C)(1 - K), and in the
// other direction all grey goes into K.
#pragma once

#include <memory>
#include <string_view>

#include "files/policy/samples/converters.hpp"

namespace pixweld {

class CmykProfile;

class CmykModel {
public:
    /// `profile` is the image's ICC profile, or empty. A profile for another colour model is ignored.
    explicit CmykModel(std::string_view profile);

    bool has_profile() const { return profile_ != nullptr; }

    /// Whether the profile claims to be for CMYK, but Little CMS cannot use it.
    bool is_damaged() const { return is_damaged_; }

    /// Whether `to_cmyk` is possible. Some profiles have tables only for the direction from CMYK.
    bool can_separate() const;

    // Both converters copy any channels after the colours, such as alpha, unchanged.
    PixelConverter to_rgb(const Format& cmyk) const;
    PixelConverter to_cmyk(const Format& rgb) const;

private:
    std::shared_ptr<const CmykProfile> profile_;
    bool is_damaged_ = false;
};

}  // namespace pixweld
