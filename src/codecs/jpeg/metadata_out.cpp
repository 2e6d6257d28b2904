// Turns a page's metadata into a JPEG's APPn and COM segments.
#include <cmath>

#include "codecs/codec.hpp"
#include "codecs/jpeg/extended_xmp.hpp"
#include "codecs/jpeg/metadata.hpp"
#include "codecs/photo/tags.hpp"
#include "core/numbers.hpp"

namespace pixweld::jpeg {
namespace {

using photo::big_endian;
using photo::Resolution;

/// A resolution as JFIF can store it.
struct Density {
    Resolution whole;   ///< Rounded to integers.
    bool exact = true;  ///< The rounding has changed it by less than one part in 10,000.
};

/// JFIF stores the density as 16-bit integers, per inch or per centimetre.
Density density_for(const Resolution& wanted) {
    using Unit = Resolution::Unit;
    if (wanted.unit == Unit::none) return {wanted.shape()};
    std::optional<Resolution> closest;
    for (const Unit unit : {wanted.unit, Unit::inch, Unit::centimeter}) {
        const double factor = wanted.per_meter() / Resolution{.unit = unit}.per_meter();
        const std::optional whole = wanted.rounded(factor, unit, 65535);
        if (!whole) continue;
        const auto is_close = [factor](double from, double to) {
            return std::abs(from * factor / to - 1) < 1e-4;
        };
        if (is_close(wanted.x, whole->x) && is_close(wanted.y, whole->y)) return {*whole};
        if (!closest || whole->x > closest->x) closest = whole;
    }
    return {closest.value_or(wanted.shape()), /*exact=*/false};
}

std::string take_jfif_and_exif(Page& page, Findings& findings) {
    const std::optional wanted = photo::resolution_of(page);
    const auto [whole, exact] = density_for(wanted.value_or(Resolution{}));
    // A JFIF segment would declare the image to be grey or YCbCr, so CMYK gets none.
    const bool has_jfif = page.format.channels != 4;
    std::string segments;
    if (has_jfif) {
        segments = make_segment(app0_marker, std::string(identifier::jfif) + "\1\1" +
                                                 big_endian(static_cast<unsigned>(whole.unit) - 1, 1) +
                                                 big_endian(std::lround(whole.x), 2) +
                                                 big_endian(std::lround(whole.y), 2) + big_endian(0, 2));
    }
    const std::string start = std::string(identifier::exif) + '\0';
    const std::string block =
        photo::take_exif(page, !wanted || (exact && has_jfif), max_segment_bytes - start.size(), findings);
    return block.empty() ? segments : segments + make_segment(app0_marker + 1, start + block);
}

std::string take_profile(Page& page) {
    // Each segment has a byte for its sequence number and one for the count, so there are at most 255.
    constexpr std::size_t max_part_size = max_segment_bytes - identifier::icc_profile.size() - 2;
    const std::string profile = photo::take_tag(page, Tag::icc_profile, 255 * max_part_size);
    const std::size_t parts = divide_up(profile.size(), max_part_size);
    std::string segments;
    for (std::size_t n = 0; n < parts; ++n) {
        segments += make_segment(app0_marker + 2, std::string(identifier::icc_profile) +
                                                      big_endian(n + 1, 1) + big_endian(parts, 1) +
                                                      profile.substr(n * max_part_size, max_part_size));
    }
    return segments;
}

std::string photoshop_segments(const std::string& resources) {
    constexpr std::size_t max_part_size = max_segment_bytes - identifier::photoshop.size();
    std::string segments;
    for (std::size_t done = 0; done < resources.size(); done += max_part_size)
        segments += make_segment(app0_marker + 13,
                                 std::string(identifier::photoshop) + resources.substr(done, max_part_size));
    return segments;
}

}  // namespace

std::string take_metadata(Page& page, Findings& findings) {
    const Tag* const description = photo::find_tag(page, Tag::description);
    const bool is_comment = description != nullptr && description->name == comment_name;
    const std::string text = is_comment ? photo::take_tag(page, Tag::description, max_segment_bytes) : "";

    std::string segments = take_jfif_and_exif(page, findings);
    segments += xmp_segments(photo::take_tag(page, Tag::xmp), findings);
    segments += take_profile(page);
    segments += photoshop_segments(photo::take_photoshop(page));
    if (!text.empty()) segments += make_segment(com_marker, text);
    for (const Tag& tag : page.jpeg_segments) segments += make_segment(tag.number, tag.string());
    page.jpeg_segments.clear();
    drop_unwritten(page, findings);
    return segments;
}

}  // namespace pixweld::jpeg
