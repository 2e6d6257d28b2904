// Between CMYK and sRGB, through the image's profile where it has one. The intent is relative colorimetric,
// with black-point compensation. Without a profile, red is (1 - C)(1 - K), and black takes all the grey.
#pragma once

#include <memory>
#include <string_view>

#include "files/policy/samples/stages.hpp"

namespace pixweld {

class InkProfile;

class InkModel {
public:
    /// `profile` is the image's own, or empty. One for another colour model is ignored.
    explicit InkModel(std::string_view profile);

    bool has_profile() const { return profile_ != nullptr; }

    /// Whether the profile says that it is for CMYK, but Little CMS cannot use it.
    bool is_damaged() const { return is_damaged_; }

    /// False for a profile that has tables only from inks to colours.
    bool can_separate() const;

    // Channels after the colours, such as alpha, pass through both.
    PixelStage to_rgb(const Format& inks) const;
    PixelStage to_inks(const Format& rgb) const;

private:
    std::shared_ptr<const InkProfile> profile_;
    bool is_damaged_ = false;
};

}  // namespace pixweld
