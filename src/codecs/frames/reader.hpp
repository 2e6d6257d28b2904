// Reads raw video or Y4M from a file or a pipe, one whole frame after another. One thread at a time may use a
// reader. Failures are FileErrors that give the cause.
#pragma once

#include <memory>

#include "codecs/codec.hpp"
#include "platform/streams.hpp"

namespace pixweld {

/// Throws a FileError if such a frame is too large to be held in memory.
void check_frame_size(const Page& frame);

class FrameReader {
public:
    /// The stream is Y4M, unless `raw` is set.
    FrameReader(std::unique_ptr<platform::InputStream> stream, const std::optional<RawFrames>& raw);

    /// The contents have one page, which describes every frame.
    const Contents& contents() const { return contents_; }

    /// Waits for the next frame to begin and returns its tags, or nothing at the end of the stream. `read` or
    /// `skip` must follow.
    std::optional<StreamTags> next();

    /// Skips `frame` frames and then acts as `next`, except that the end of the stream is an error.
    StreamTags skip_to(std::size_t frame);

    /// Reads or skips the samples of the frame that `next` has begun.
    void read(std::byte* pixels);
    void skip();

private:
    /// Reads a line of tags, without its newline. `what` names it in the error for a truncated stream.
    std::string read_line(std::string_view what);
    /// Throws a FileError if frame number `frame` has only `bytes` bytes, and needs more.
    void check_length(std::uint64_t frame, std::uint64_t bytes) const;

    const std::unique_ptr<platform::InputStream> stream_;
    Contents contents_;
    std::size_t frame_size_ = 0;
    std::uint64_t frame_ = 0;  ///< The number of the frame whose samples come next.
};

}  // namespace pixweld
