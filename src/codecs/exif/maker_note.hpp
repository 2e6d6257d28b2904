// A camera's maker note, gathered so that it reads the same in another file.
//
// Most notes are a TIFF directory after a short signature. Their offsets count either from the note or from
// the file's header, and may lead outside the length that EXIF states for the note. The note's tag keeps that
// length as its `count`, while its `data` spans every value, with zeros between them. Previews are erased
// from it.
#pragma once

#include "codecs/exif/directories.hpp"

namespace pixweld::exif {

/// Bytes of a file, counted from its TIFF header.
struct ByteRange {
    std::int64_t offset = 0;
    std::int64_t size = 0;

    std::int64_t end() const { return offset + size; }
    bool operator==(const ByteRange&) const = default;
};

struct NoteLayout {
    std::size_t start = 0;      ///< Where the note itself is in the tag's data.
    Dialect dialect;            ///< The note's own byte order.
    bool stands_alone = false;  ///< It reads the same wherever it lies, without any change.
    bool can_move = false;      ///< All that depends on its place is in `offsets`.
    std::vector<std::size_t>
        offsets;                      ///< Where the tag's data has offsets that count from the file's header.
    std::vector<ByteRange> previews;  ///< What the note pointed to, which may follow a JPEG's image.
};

/// Completes `note`, which was read from `offset`, and describes it in `exif`. `make` is the camera's maker.
void gather_note(DirectoryReader& reader, std::uint64_t offset, std::string_view make, Tag& note, Exif& exif);

}  // namespace pixweld::exif
