// Converts between the entries of an image's IFD and the tags of a Page, for TIFF files and EXIF blocks
// alike.
#pragma once

#include "codecs/exif/ifd.hpp"

namespace pixweld::exif {

struct ExtractedMetadata {
    std::vector<Tag> tags;
    Exif exif;
    std::uint64_t orientation = 0;  ///< The value of the Orientation tag, unchecked. 0 if there is none.
};

/// The kind of structure that an IFD is read from.
enum class Origin { tiff_file, exif_block };

/// Collects the tags of an image's IFD, and of the EXIF IFDs that it points to. Reports those that are
/// damaged or not safe to copy, except for the private tags that UsedBytes::drop_offset_tags must check.
ExtractedMetadata extract_metadata(IfdReader& reader, const IfdReader::Ifd& directory, Findings& findings,
                                   Origin origin = Origin::tiff_file);

/// Whether the tag is XResolution, YResolution or ResolutionUnit.
bool is_resolution(const Tag& tag);

/// Marks a resolution with equal sides and no unit as derived. It carries no information, so it may be
/// dropped silently.
void mark_placeholder_resolution(std::vector<Tag>& tags);

/// Converts the tags of a Page to the form that an IFD stores.
std::vector<Tag> stored_tags(std::vector<Tag> tags, const Exif& exif);

/// The simplest fraction within a relative `tolerance` of `value`, or else the closest that fits in 32 bits.
std::array<std::uint32_t, 2> fraction_of(double value, double tolerance);

}  // namespace pixweld::exif
