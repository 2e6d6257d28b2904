#include "files/policy/samples/cmyk.hpp"

#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <string>

#include "core/fork_safety.hpp"
#include "core/formats.hpp"
#include "core/recent_cache.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

/// A CMYK profile and a cache of its transforms, each of which takes tens of milliseconds to create.
class CmykProfile {
public:
    explicit CmykProfile(std::string_view bytes)
        : handle_(cmsOpenProfileFromMem(bytes.data(), static_cast<cmsUInt32Number>(bytes.size())),
                  cmsCloseProfile) {}

    /// The transform from sRGB to CMYK if `is_to_cmyk`, and otherwise the reverse, for 16-bit samples if
    /// `is_16_bit`. It lives as long as the profile. Null if the profile has no tables for that direction.
    cmsHTRANSFORM transform(bool is_to_cmyk, bool is_16_bit) const {
        const std::lock_guard lock(mutex_);
        const auto [entry, is_new] =
            transforms_.try_emplace({is_to_cmyk, is_16_bit}, nullptr, cmsDeleteTransform);
        if (!is_new || !handle_) return entry->second.get();
        const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
        std::pair<cmsHPROFILE, cmsUInt32Number> from{handle_.get(), is_16_bit ? TYPE_CMYK_16 : TYPE_CMYK_8};
        std::pair<cmsHPROFILE, cmsUInt32Number> to{srgb.get(), is_16_bit ? TYPE_RGB_16 : TYPE_RGB_8};
        if (is_to_cmyk) std::swap(from, to);
        // Disabling Little CMS's one-pixel cache lets several threads share the transform.
        entry->second.reset(cmsCreateTransform(from.first, from.second, to.first, to.second,
                                               INTENT_RELATIVE_COLORIMETRIC,
                                               cmsFLAGS_BLACKPOINTCOMPENSATION | cmsFLAGS_NOCACHE));
        return entry->second.get();
    }

private:
    using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
    using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

    Profile handle_;
    mutable ForkSafeMutex mutex_;
    mutable std::map<std::pair<bool, bool>, Transform> transforms_;
};

namespace {

/// Converts a number of pixels that have only colour channels, scaled from 0 to 1.
using ColorFunction = std::function<void(const double*, double*, std::size_t)>;

void cmyk_to_rgb_without_profile(const double* cmyk, double* rgb, std::size_t count) {
    for (; count > 0; --count, cmyk += 4, rgb += 3) {
        for (int color = 0; color < 3; ++color) rgb[color] = (1 - cmyk[color]) * (1 - cmyk[3]);
    }
}

void rgb_to_cmyk_without_profile(const double* rgb, double* cmyk, std::size_t count) {
    for (; count > 0; --count, rgb += 3, cmyk += 4) {
        const double lightest = std::clamp(std::max({rgb[0], rgb[1], rgb[2]}), 0.0, 1.0);
        for (int color = 0; color < 3; ++color)
            cmyk[color] = lightest > 0 ? 1 - std::clamp(rgb[color] / lightest, 0.0, 1.0) : 0;
        cmyk[3] = 1 - lightest;
    }
}

/// A converter that applies `function` to the leading colour channels of any format. Premultiplied alpha is
/// divided out first, and multiplied in again afterwards.
PixelConverter color_converter(const Format& from, const Format& to, ColorFunction function) {
    const std::size_t source_colors = from.cmyk ? 4 : 3;
    const std::size_t target_colors = to.cmyk ? 4 : 3;
    const int alpha = from.alpha == Alpha::premultiplied ? alpha_index(from) : -1;
    const double white = white_of(from);
    return numeric_converter(
        from, to,
        [=, function = std::move(function)](const double* source, double* target, const PixelSpan& pixels) {
            std::vector<double> before(source_colors * pixels.count);
            std::vector<double> after(target_colors * pixels.count);
            const auto full_at = [&](std::size_t n) {
                return alpha < 0 ? white : source[n * from.channels + alpha];
            };
            for (std::size_t n = 0; n < pixels.count; ++n) {
                const double scale = full_at(n) == 0 ? 0 : 1 / full_at(n);
                for (std::size_t color = 0; color < source_colors; ++color)
                    before[n * source_colors + color] = source[n * from.channels + color] * scale;
            }
            function(before.data(), after.data(), pixels.count);
            for (std::size_t n = 0; n < pixels.count; ++n) {
                for (std::size_t color = 0; color < target_colors; ++color)
                    *target++ = after[n * target_colors + color] * full_at(n);
                target = std::copy(source + n * from.channels + source_colors,
                                   source + (n + 1) * from.channels, target);
            }
        });
}

PixelConverter profile_converter(const Format& from, const Format& to,
                                 const std::shared_ptr<const CmykProfile>& profile) {
    // Little CMS can take the pixels as they are if they have only the 4 and 3 colours, in full-range u8 or
    // u16.
    const bool is_direct = from.channels + to.channels == 7 && white_of(from) == white_of(from.type) &&
                           (from.type == SampleType::u8 || from.type == SampleType::u16);
    cmsHTRANSFORM transform = profile->transform(to.cmyk, !is_direct || from.type == SampleType::u16);
    if (transform == nullptr) throw FileError("its CMYK profile is damaged");
    const auto apply = [profile, transform](const void* source, void* target, std::size_t count) {
        cmsDoTransform(transform, source, target, static_cast<cmsUInt32Number>(count));
    };
    if (is_direct)
        return {from, to, [apply](const PixelSpan& pixels) { apply(pixels.from, pixels.to, pixels.count); }};
    return color_converter(
        from, to, [apply, is_to_cmyk = to.cmyk](const double* source, double* target, std::size_t count) {
            std::vector<std::uint16_t> before((is_to_cmyk ? 3 : 4) * count);
            std::vector<std::uint16_t> after((is_to_cmyk ? 4 : 3) * count);
            std::transform(source, source + before.size(), before.begin(), [](double fraction) {
                return static_cast<std::uint16_t>(fraction > 0 ? std::lround(std::min(fraction, 1.0) * 65535)
                                                               : 0);
            });
            apply(before.data(), after.data(), count);
            std::ranges::transform(after, target, [](int code_value) { return code_value / 65535.0; });
        });
}

Format with_color_model(Format format, bool is_cmyk) {
    const int added = is_cmyk ? 1 : -1;
    format.cmyk = is_cmyk;
    format.channels += added;
    if (format.alpha_channel >= 0) format.alpha_channel += added;
    return format;
}

}  // namespace

CmykModel::CmykModel(std::string_view profile) {
    constexpr std::size_t color_space_offset = 16;
    if (profile.size() < color_space_offset || profile.substr(color_space_offset, 4) != "CMYK") return;
    // The files of a batch usually share a profile, so profiles are cached.
    auto& recent = fork_safe_static([] { return RecentCache<std::string, CmykProfile>(16 << 20); });
    profile_ = recent.get(std::string(profile), [&] {
        const ForkDelay delay;  // Little CMS takes a global lock for each new profile.
        return std::pair(std::make_shared<const CmykProfile>(profile), 3 * profile.size());
    });
    is_damaged_ = profile_->transform(/*is_to_cmyk=*/false, /*is_16_bit=*/false) == nullptr;
    if (is_damaged_) profile_.reset();
}

bool CmykModel::can_separate() const {
    return !profile_ || profile_->transform(/*is_to_cmyk=*/true, /*is_16_bit=*/false) != nullptr;
}

PixelConverter CmykModel::to_rgb(const Format& cmyk) const {
    const Format rgb = with_color_model(cmyk, /*is_cmyk=*/false);
    return profile_ ? profile_converter(cmyk, rgb, profile_)
                    : color_converter(cmyk, rgb, cmyk_to_rgb_without_profile);
}

PixelConverter CmykModel::to_cmyk(const Format& rgb) const {
    const Format cmyk = with_color_model(rgb, /*is_cmyk=*/true);
    return profile_ ? profile_converter(rgb, cmyk, profile_)
                    : color_converter(rgb, cmyk, rgb_to_cmyk_without_profile);
}

}  // namespace pixweld
