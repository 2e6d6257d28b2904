// Classifies each IFD of a TIFF: as a page, a mask, an overview of a page, an attachment or a thumbnail.
//
// NewSubfileType decides most cases. Slide scanners omit or misuse that tag, so their files are recognised by
// the first IFD, and their images are told apart by name and by shape.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "codecs/page.hpp"
#include "codecs/tiff/reading/entries.hpp"

namespace pixweld::tiff {

/// The programs whose files need rules of their own.
enum class Producer { other, slide_scanner, hamamatsu, zeiss_lsm, ome };

/// The producer of a file whose first IFD has these entries.
Producer producer_of(IfdEntries& entries);

struct IfdClass {
    enum class Kind {
        page,
        attachment,  ///< An image of something else, such as a slide's label.
        mask,
        overview,
        tags_only,      ///< An IFD that describes no image.
        other_derived,  ///< A thumbnail, or the mask of an overview.
    };

    Kind kind = Kind::page;
    std::size_t page = 0;  ///< For an overview: the index of the candidate that it reduces by `factor`.
    int factor = 0;
};

/// Classifies an IFD other than the file's first. `candidates` are the pages to which it may belong: all
/// earlier ones for an IFD of the main chain, and the parent alone for a SubIFD.
IfdClass classify_ifd(IfdEntries& entries, std::span<const Page> candidates, Producer producer,
                      bool in_sub_directory);

/// Whether the GDAL metadata of a page or an overview says that overviews pick samples (nearest or mode)
/// rather than average them.
bool states_nearest_overviews(std::string_view gdal_metadata);

}  // namespace pixweld::tiff
