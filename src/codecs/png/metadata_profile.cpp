#include "codecs/png/metadata_profile.hpp"

#include <lcms2.h>

#include "codecs/photo/tags.hpp"
#include "codecs/png/metadata.hpp"
#include "core/fork_safety.hpp"

namespace pixweld::png {
namespace {

using photo::number_at;

/// The x and y of white, red, green and blue, in the order of cHRM.
using Chromaticities = std::array<double, 8>;

/// The exponent, a, b, c and d of ICC's parametric curve: (a x + b)^exponent for x >= d, and c x below.
using CurveParameters = std::array<double, 5>;

constexpr Chromaticities bt709_primaries = {0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06};
constexpr CurveParameters srgb_curve = {2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};

constexpr CurveParameters power_curve(double exponent) { return {exponent, 1, 0, 0, 0}; }

// This function and the next take the code points of ITU-T H.273.
std::optional<Chromaticities> primaries_of_code(unsigned code) {
    switch (code) {
        case 1: return bt709_primaries;
        case 4: return {{0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08}};
        case 5: return {{0.3127, 0.329, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06}};
        case 6:
        case 7: return {{0.3127, 0.329, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07}};
        case 9: return {{0.3127, 0.329, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046}};
        case 11: return {{0.314, 0.351, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};
        case 12: return {{0.3127, 0.329, 0.68, 0.32, 0.265, 0.69, 0.15, 0.06}};
        default: return std::nullopt;
    }
}

std::optional<CurveParameters> curve_of_code(unsigned code) {
    switch (code) {
        case 1:
        case 6:
        case 14:
        case 15: return {{1 / 0.45, 1 / 1.099, 0.099 / 1.099, 1 / 4.5, 0.081}};
        case 4: return power_curve(2.2);
        case 5: return power_curve(2.8);
        case 8: return power_curve(1);
        case 13: return srgb_curve;
        case 17: return power_curve(2.6);
        default: return std::nullopt;
    }
}

/// Empty if the numbers describe no colour space.
std::string profile_of(const Chromaticities& points, const CurveParameters& parameters, bool is_grey) {
    for (std::size_t n = 0; n < points.size(); ++n) {
        if (points.at(n) > 1 || (n < 2 && points.at(n) < 0.1)) return "";
    }
    const ForkDelay delay;  // Little CMS takes a global lock for each new profile.
    const bool is_power = parameters[4] == 0;
    const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
        cmsBuildParametricToneCurve(nullptr, is_power ? 1 : 4, parameters.data()), cmsFreeToneCurve);
    if (!curve) throw std::bad_alloc();
    const auto point = [&](std::size_t n) { return cmsCIExyY{points.at(2 * n), points.at(2 * n + 1), 1}; };
    const cmsCIExyY white = point(0);
    const cmsCIExyYTRIPLE primaries{point(1), point(2), point(3)};
    const std::array curves = {curve.get(), curve.get(), curve.get()};
    const std::unique_ptr<void, decltype(&cmsCloseProfile)> profile(
        is_grey ? cmsCreateGrayProfile(cmsD50_xyY(), curve.get())
                : cmsCreateRGBProfile(&white, &primaries, curves.data()),
        cmsCloseProfile);
    cmsUInt32Number size = 0;
    if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return "";
    std::string bytes(size, '\0');
    if (cmsSaveProfileToMem(profile.get(), bytes.data(), &size) == 0) return "";
    // A fixed date of creation keeps the output the same from run to run.
    constexpr std::size_t date = 24;
    return bytes.replace(date, 12,
                         photo::big_endian(2000, 2) + photo::big_endian(0x10001, 4) + std::string(6, '\0'));
}

}  // namespace

void convert_to_icc_profile(Page& page) {
    const auto data_of = [&](std::string_view type) {
        const auto found = std::ranges::find(page.png_chunks, chunk_number(type), &Tag::number);
        return found == page.png_chunks.end() ? "" : found->string();
    };
    const bool is_grey = !page.rgb && !page.palette;
    const std::string_view code_points = data_of("cICP");
    const std::string_view stated = data_of("cHRM");
    const double gamma = number_at(data_of("gAMA"), 0, 4) / 1e5;
    const bool has_profile = photo::find_tag(page, Tag::icc_profile) != nullptr;

    // The order of precedence is cICP, an ICC profile, sRGB, and then gAMA and cHRM. An image with none of
    // them is assumed to be sRGB.
    std::string profile;
    if (!code_points.empty()) {
        const std::optional primaries = primaries_of_code(number_at(code_points, 0, 1));
        const std::optional curve = curve_of_code(number_at(code_points, 1, 1));
        // The last two bytes are the matrix, which is 0 for RGB, and the flag for full range.
        const bool is_full_range_rgb = number_at(code_points, 2, 2) == 1;
        if (primaries && curve && is_full_range_rgb) profile = profile_of(*primaries, *curve, is_grey);
    }
    const bool keeps_cicp = profile.empty();
    if (profile.empty() && !has_profile && data_of("sRGB").empty() && (gamma > 0 || stated.size() == 32)) {
        Chromaticities points = bt709_primaries;
        for (std::size_t n = 0; n < points.size() && stated.size() == 32; ++n)
            points.at(n) = number_at(stated, 4 * n, 4) / 1e5;
        if (gamma == 0 || gamma >= 0.01)
            profile = profile_of(points, gamma > 0 ? power_curve(1 / gamma) : srgb_curve, is_grey);
        if (profile.empty()) return;
    }
    std::erase_if(page.png_chunks, [&](const Tag& tag) {
        const std::string type = photo::big_endian(tag.number, 4);
        return type == "gAMA" || type == "cHRM" || type == "sRGB" || (type == "cICP" && !keeps_cicp);
    });
    photo::put_tag(page, Tag::icc_profile, profile);
}

}  // namespace pixweld::png
