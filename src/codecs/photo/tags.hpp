// What PNG and JPEG share in turning their metadata into a page's tags, and back.
#pragma once

#include <optional>

#include "codecs/findings.hpp"
#include "codecs/page.hpp"

namespace pixweld::photo {

/// Of bytes that are kept as they are.
Tag opaque_tag(std::uint32_t number, std::string name, Tag::Describes describes, std::string_view bytes,
               Role role = Role::content);

/// Gives `page` one of TIFF's own tags, in place of any that it has. It is text, unless it is an ICC profile,
/// XMP, IPTC or Photoshop's resources. `name` is for text that does not come from EXIF.
void put_tag(Page& page, std::uint32_t number, std::string_view bytes, std::string name = "");

/// Null if there is none.
const Tag* find_tag(const Page& page, std::uint32_t number);

/// Takes a tag out of `page`, and returns its bytes. Empty if there is none, or it has more than
/// `most_bytes`.
std::string take_tag(Page& page, std::uint32_t number, std::size_t most_bytes = SIZE_MAX);

/// Gives `page` Photoshop's resources, and the IPTC record among them as a tag of its own.
void put_photoshop(Page& page, std::string resources);

/// The reverse of `put_photoshop`.
std::string take_photoshop(Page& page);

/// Gives `page` the orientation that its XMP states, unless TIFF's or EXIF's tag has settled it.
void heed_xmp_orientation(Page& page);

/// Pixels to a unit of length.
struct Resolution {
    enum class Unit : std::uint16_t { none = 1, inch, centimeter };

    double x = 1;
    double y = 1;
    Unit unit = Unit::none;  ///< With none, it gives only the shape of a pixel.

    double per_meter() const { return unit == Unit::inch ? 1 / 0.0254 : 100; }

    /// In whole numbers of which the largest is `most`, and in the unit that `factor` leads to.
    std::optional<Resolution> rounded(double factor, Unit new_unit, double most) const;

    /// Only the shape, in whole numbers.
    Resolution shape() const;
};

std::optional<Resolution> resolution_of(const Page& page);

/// Weighs what the container says against what EXIF has already put in `page`.
void put_resolution(Page& page, Resolution stated, Findings& findings);

/// Takes the EXIF out of `page`, and its resolution too. Unless the container has held that `exactly`, a
/// block is made for it.
std::string take_exif(Page& page, bool exactly, std::size_t most_bytes, Findings& findings);

}  // namespace pixweld::photo
