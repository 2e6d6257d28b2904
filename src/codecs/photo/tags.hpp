// Helpers that PNG and JPEG share for moving metadata into and out of a Page. A `put_` function adds to the
// page. A `take_` function removes what it returns, so that `drop_unwritten` reports only the rest.
#pragma once

#include <optional>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld::photo {

/// A tag that holds uninterpreted bytes.
Tag opaque_tag(std::uint32_t number, std::string name, Tag::Describes describes, std::string_view bytes,
               Role role = Role::content);

/// Sets one of TIFF's own tags in `page`, replacing any with that number. Its type is text, unless it is an
/// ICC profile, XMP, IPTC or Photoshop's resources. `name` overrides the usual name, for text that does not
/// come from EXIF.
void put_tag(Page& page, std::uint32_t number, std::string_view bytes, std::string name = "");

/// Null if the page has no such tag.
const Tag* find_tag(const Page& page, std::uint32_t number);

/// Removes a tag from `page` and returns its bytes. A tag of more than `max_bytes` stays, and the result is
/// then empty, as it is for a missing tag.
std::string take_tag(Page& page, std::uint32_t number, std::size_t max_bytes = SIZE_MAX);

/// Sets Photoshop's resources in `page`, with any IPTC record among them as a separate tag.
void put_photoshop(Page& page, std::string resources);

/// The reverse of `put_photoshop`.
std::string take_photoshop(Page& page);

/// Sets the page's orientation from its XMP, unless it had an Orientation tag in TIFF or EXIF.
void apply_xmp_orientation(Page& page);

/// Pixels per unit of length.
struct Resolution {
    enum class Unit : std::uint16_t { none = 1, inch, centimeter };

    double x = 1;
    double y = 1;
    Unit unit = Unit::none;  ///< Without a unit, `x` and `y` give only the pixel aspect ratio.

    /// The number of units in a metre. `unit` must not be `none`.
    double per_meter() const { return unit == Unit::inch ? 1 / 0.0254 : 100; }

    /// Multiplies by `factor` to convert to `new_unit`, and rounds to integers. Unset if either is outside 1
    /// to `max_value`.
    std::optional<Resolution> rounded(double factor, Unit new_unit, double max_value) const;

    /// The pixel aspect ratio alone, as integers of 16 bits. 1:1 if it does not fit.
    Resolution shape() const;
};

/// Unset if the page has no valid resolution. If only one axis has one, that is used for both.
std::optional<Resolution> resolution_of(const Page& page);

/// Reconciles the resolution that JFIF or pHYs states with any that EXIF has already put in `page`.
void put_resolution(Page& page, Resolution stated, Findings& findings);

/// Takes the EXIF and the resolution out of `page`, and returns the EXIF block, which may be empty. Unless
/// JFIF or pHYs holds the resolution `exactly`, a block is made even if only for that.
std::string take_exif(Page& page, bool exactly, std::size_t max_bytes, Findings& findings);

}  // namespace pixweld::photo
