// Raw frames and Y4M, one whole frame after the other. Failures are FileErrors that give the cause.
#pragma once

#include <memory>

#include "codecs/codec.hpp"
#include "platform/streams.hpp"

namespace pixweld {

/// Throws a FileError if such a frame is too large to be held in memory.
void check_frame_size(const Page& frame);

class FrameReader {
public:
    /// Of Y4M, unless `raw` is set.
    FrameReader(std::unique_ptr<platform::InputStream> stream, const std::optional<RawFrames>& raw);

    /// Its one page describes every frame.
    const Contents& contents() const { return contents_; }

    /// Waits for a frame to begin and gives its tags, or nothing at the end. `read` or `skip` must follow.
    std::optional<StreamTags> next();

    /// As `next`, after passing over so many frames. It is an error if there are no more.
    StreamTags skip_to(std::size_t frame);

    void read(std::byte* pixels);
    void skip();

private:
    std::string read_line(std::string_view what);
    void check_length(std::uint64_t frame, std::uint64_t bytes) const;

    const std::unique_ptr<platform::InputStream> stream_;
    Contents contents_;
    std::size_t frame_size_ = 0;
    std::uint64_t frame_ = 0;
};

}  // namespace pixweld
