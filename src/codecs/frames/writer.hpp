// Whole frames, all alike and of no known number, into any container.
#pragma once

#include "codecs/codec.hpp"
#include "core/buffer.hpp"

namespace pixweld {

class FrameWriter {
public:
    /// `frame.count` is the most that there can be. Adds to `findings` what the file cannot hold.
    FrameWriter(Output& output, Container container, Page frame, Findings& findings);

    /// May change `pixels`.
    void write(StreamTags tags, std::byte* pixels);

    void commit();

private:
    void append(std::string_view text);
    Writer& open_pages(std::int64_t count);

    Output& output_;
    const Container container_;
    Page frame_;
    Findings& findings_;
    const std::size_t frame_size_;
    std::int64_t frames_ = 0;

    std::unique_ptr<Writer> pages_;
    Buffer first_;  ///< Waits until it is known whether it is the only page, and so needs no BigTIFF.
};

}  // namespace pixweld
