// What each directory is to its file: a page, a mask, a reduced copy of a page, or a further picture.
//
// NewSubfileType tells most of it. Slide scanners leave that tag out or misuse it, so their files are
// recognised by the first directory, and their pictures are told apart by name and by shape.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "codecs/page.hpp"
#include "codecs/tiff/reading/entries.hpp"

namespace pixweld::tiff {

/// The programs whose files need rules of their own.
enum class Producer { other, slide_scanner, hamamatsu, zeiss_lsm, ome };

/// The producer of a file whose first directory has these entries.
Producer producer_of(Entries& entries);

struct DirectoryRole {
    enum class Kind {
        page,
        attachment,  ///< A picture of something else, such as a slide's label.
        mask,
        overview,
        tags_only,      ///< It describes no image.
        other_derived,  ///< A thumbnail, or the mask of an overview.
    };

    Kind kind = Kind::page;
    std::size_t page = 0;  ///< For an overview: which of the candidates it reduces, and by how much.
    int factor = 0;
};

/// The role of a directory other than the file's first. `candidates` are the pages to which it may belong:
/// all earlier ones for a directory of the main chain, and the parent alone for one that is in a SubIFD.
DirectoryRole role_of(Entries& entries, std::span<const Page> candidates, Producer producer,
                      bool in_sub_directory);

/// Whether GDAL's metadata, of a page or of an overview, says that overviews pick samples and do not average.
bool states_nearest_overviews(std::string_view gdal_metadata);

}  // namespace pixweld::tiff
