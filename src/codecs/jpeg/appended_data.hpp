// Reads and writes what follows a JPEG's primary image: the images that its MPF segment lists (Multi-Picture
// Format, CIPA DC-007), and any other trailing bytes.
#pragma once

#include "codecs/jpeg/segments.hpp"
#include "codecs/output.hpp"
#include "codecs/page.hpp"

namespace pixweld::jpeg {

/// Sets the appended images and the trailer of `page`, whose metadata must have been read. Previews are
/// dropped, whether MPF or the maker note points to them.
void read_appended_data(const std::shared_ptr<const platform::File>& file, const Segments& segments,
                        Page& page);

/// A JPEG file that is being written: its metadata segments, then the encoded image, and then the appended
/// images and the trailer.
class OutputFile {
public:
    /// Takes the metadata, the appended images and the trailer out of `page`, and reports what JPEG cannot
    /// hold.
    OutputFile(Output& output, Page& page, Findings& findings);

    /// Appends the next bytes of the encoded image, which must come without its SOI marker.
    void append(std::string_view bytes);
    void commit();

private:
    /// Writes the next bytes. A file with an MPF block needs random access, as `commit` rewrites that block.
    void put(std::string_view bytes);

    Output& output_;
    std::vector<AppendedImage> pictures_;
    std::optional<Trailer> trailer_;
    std::string old_index_;  ///< The input's MPF block. Empty if the output needs none.
    std::string head_;       ///< The segments before the image, until they are written.
    /// The offset of the new MPF block, which is completed once the image's size is known.
    std::uint64_t index_offset_ = 0;
    std::uint64_t size_ = 0;  ///< The bytes written so far.
};

}  // namespace pixweld::jpeg
