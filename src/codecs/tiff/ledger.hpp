// Where everything lies in a TIFF that is being written.
//
// The samples come first and the directories last. So the file is a BigTIFF only if it does pass 4 GiB, and
// the pages of an uncompressed stack lie back to back, which ImageJ relies on. Only a stream of unknown
// length is a BigTIFF from the start, so that each directory can be written and forgotten.
#pragma once

#include "codecs/exif/directories.hpp"
#include "codecs/findings.hpp"
#include "codecs/page.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

class Ledger {
public:
    /// One image of the file. A page of frames has many.
    struct Image {
        std::size_t page = 0;
        std::vector<std::uint64_t> offsets;  ///< Of its blocks.
        std::vector<std::uint64_t> sizes;
    };

    /// The tags of `pages` must be all that a directory has but the places of the blocks, as it has them.
    Ledger(platform::NewFile& file, std::vector<Page> pages, Findings& findings);

    /// Returns the offset of `size` more bytes of the file.
    std::uint64_t claim(std::uint64_t size);

    void add(Image image);
    void finish();

private:
    void place_maker_note(Findings& findings);
    bool passes_classic_limit() const;
    void write_directories();

    platform::NewFile& file_;
    std::vector<Page> pages_;
    exif::Dialect dialect_;
    std::optional<std::size_t> noted_page_;  ///< Its maker note is where it was.
    std::uint64_t end_;
    std::vector<Image> images_;  ///< Those whose directories are still to be written.
    std::uint64_t link_ = 0;     ///< Where the last directory that was written points to the next.
};

}  // namespace pixweld::tiff
