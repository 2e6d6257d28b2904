// Where everything lies in a TIFF that is being written.
//
// The samples come first and the directories last. So the file is a BigTIFF only if it does pass 4 GiB, and
// the pages of an uncompressed stack lie back to back, which ImageJ relies on. Only a stream of unknown
// length is a BigTIFF from the start, so that each directory can be written and forgotten.
#pragma once

#include "codecs/exif/directories.hpp"
#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "codecs/tiff/writing/block_writer.hpp"

namespace pixweld::tiff {

class TiffFileLayout {
public:
    /// One image of the file. A page of frames has many.
    struct Image {
        std::size_t page = 0;
        std::vector<BlockPlaces> places;  ///< Its own, and then those of its companions.
    };

    /// `pages` are settled, and must outlive the ledger. It keeps the start of `file` for the header.
    TiffFileLayout(BlockFile& file, const std::vector<Page>& pages, Findings& findings);

    void add(Image image);
    void finish();

private:
    void place_maker_note(Findings& findings);
    bool passes_classic_limit() const;
    void write_directories();
    /// Returns its offset. Unless it `is_chained`, only another directory's SubIFDs tag will point to it.
    std::uint64_t write_directory(const std::vector<Tag>& tags, const Exif& exif, bool note_stays,
                                  bool is_chained);

    BlockFile& file_;
    const std::vector<Page>& pages_;
    exif::Dialect dialect_;
    std::optional<std::size_t> noted_page_;  ///< Its maker note is where it was.
    std::vector<Image> images_;              ///< Those whose directories are still to be written.
    std::uint64_t link_ = 0;  ///< Where the last directory that was written points to the next.
};

}  // namespace pixweld::tiff
