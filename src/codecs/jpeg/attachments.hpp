// What follows a JPEG's image: the pictures that its MPF segment lists (CIPA DC-007), and any other bytes.
#pragma once

#include "codecs/jpeg/segments.hpp"
#include "codecs/output.hpp"
#include "codecs/page.hpp"

namespace pixweld::jpeg {

/// Sets the further pictures and the trailer of `page`, whose metadata must have been read. Previews, whether
/// MPF or the maker note points to them, are left behind.
void read_attachments(const std::shared_ptr<const platform::File>& file, const Segments& segments,
                      Page& page);

/// A JPEG file that is being written: its metadata, then the coded image, and then its attachments.
class OutputFile {
public:
    /// Takes the metadata and the attachments out of `page`, and reports what JPEG cannot hold.
    OutputFile(Output& output, Page& page, Findings& findings);

    /// The coded image, in order, without the marker that starts it.
    void append(std::string_view bytes);
    void commit();

private:
    void put(std::string_view bytes);

    Output& output_;
    std::vector<FurtherPicture> pictures_;
    std::optional<Trailer> trailer_;
    std::string old_index_;  ///< The input's MPF block. Empty if the output needs none.
    std::string head_;       ///< What comes before the image, until it is written.
    std::uint64_t index_offset_ =
        0;  ///< Of the new MPF block, which is completed once the image's size is known.
    std::uint64_t size_ = 0;
};

}  // namespace pixweld::jpeg
