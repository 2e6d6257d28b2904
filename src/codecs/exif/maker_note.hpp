// Reads a camera's maker note so that it can be written into another file and still be readable.
//
// Most notes are an IFD after a short signature. Their offsets count either from the note or from the file's
// TIFF header, and may point outside the length that EXIF states for the note. The note's tag keeps that
// length as its `count`, while its `data` spans every value, with zeros between them. Preview images are
// erased from it.
#pragma once

#include "codecs/exif/ifd.hpp"

namespace pixweld::exif {

/// A range of a file's bytes, counted from its TIFF header.
struct ByteRange {
    std::int64_t offset = 0;
    std::int64_t size = 0;

    std::int64_t end() const { return offset + size; }
    bool operator==(const ByteRange&) const = default;
};

struct MakerNoteLayout {
    std::size_t start = 0;                 ///< The offset of the note itself within the tag's data.
    TiffVariant variant;                   ///< The note's own byte order.
    bool is_position_independent = false;  ///< The note is valid at any offset, without any change.
    bool can_move = false;  ///< `offsets` lists everything that depends on the note's position.
    /// The positions, in the tag's data, of offsets that count from the file's header.
    std::vector<std::size_t> offsets;
    /// The previews that the note pointed to. They may follow a JPEG's image.
    std::vector<ByteRange> previews;
};

/// Extends `note`, which was read from `offset`, with all its values, and records its layout in `exif`.
/// `make` is the value of the Make tag.
void read_maker_note(IfdReader& reader, std::uint64_t offset, std::string_view make, Tag& note, Exif& exif);

}  // namespace pixweld::exif
