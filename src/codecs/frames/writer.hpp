// Writes an unknown number of whole frames, all of one size and format, as Y4M, as raw video or as the pages
// of any other format. The output and the findings must outlive the writer, and one thread at a time may use
// it.
#pragma once

#include "codecs/codec.hpp"
#include "core/buffer.hpp"

namespace pixweld {

class FrameWriter {
public:
    /// `frame.count` is an upper bound on the number of frames. Whatever the format cannot hold is reported
    /// to `findings`.
    FrameWriter(Output& output, Container container, Page frame, Findings& findings);

    /// Writes one frame, and may overwrite `pixels`.
    void write(StreamTags tags, std::byte* pixels);

    void commit();

private:
    void append(std::string_view text);
    /// Opens `page_writer_` for at most `count` frames, and writes the first frame, which was held back.
    Writer& open_pages(std::int64_t count);

    Output& output_;
    const Container container_;
    Page frame_;
    Findings& findings_;
    const std::size_t frame_size_;
    std::int64_t frames_ = 0;  ///< The number of frames that `write` has been given.

    std::unique_ptr<Writer> page_writer_;
    /// Holds the first frame until it is known whether it is the only page, which needs no BigTIFF.
    Buffer first_frame_;
};

}  // namespace pixweld
