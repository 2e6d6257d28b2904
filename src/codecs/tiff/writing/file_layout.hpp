// Lays out a TIFF that is not a COG, and writes its header and IFDs.
//
// The samples come first and the IFDs last. So the file is a BigTIFF only if it really exceeds 4 GiB, and the
// pages of an uncompressed stack are contiguous, which ImageJ relies on. Only a stream of unknown length is a
// BigTIFF from the start, so that each IFD can be written at once and forgotten.
#pragma once

#include "codecs/exif/ifd.hpp"
#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "codecs/tiff/writing/block_writer.hpp"

namespace pixweld::tiff {

class TiffFileLayout {
public:
    /// One written image. A page that describes video frames is written many times.
    struct Image {
        std::size_t page = 0;
        std::vector<BlockLocations> locations;  ///< The blocks of the page, and then of its auxiliary images.
    };

    /// `pages` must be finalised, and must outlive this object. It reserves the start of `file` for the
    /// header.
    TiffFileLayout(BlockFile& file, const std::vector<Page>& pages, Findings& findings);

    void add(Image image);
    void finish();

private:
    /// Writes the first maker note that can keep its original offset there, and reports the others as moved.
    void place_maker_note(Findings& findings);
    bool exceeds_classic_limit() const;
    void write_directories();
    /// Returns the IFD's offset. Unless it `is_chained`, only another IFD's SubIFDs tag will point to it.
    std::uint64_t write_directory(const std::vector<Tag>& tags, const Exif& exif, bool keeps_note_offset,
                                  bool is_chained);

    BlockFile& file_;
    const std::vector<Page>& pages_;
    exif::TiffVariant variant_;
    std::optional<std::size_t> maker_note_page_;  ///< The page whose maker note keeps its original offset.
    std::vector<Image> images_;                   ///< The images whose IFDs are still to be written.
    std::uint64_t link_ = 0;  ///< The offset of the next-IFD field of the last IFD in the chain.
};

}  // namespace pixweld::tiff
