#include "codecs/frames/reader.hpp"

#include <fmt/format.h>

#include "codecs/frames/y4m.hpp"
#include "core/formats.hpp"

namespace pixweld {
namespace {

constexpr std::size_t max_frame_line = 4096;
constexpr std::size_t max_frame_bytes = std::size_t{8} << 30;

FileInfo info_of(const Page& frame) {
    const Format& format = frame.format;
    const StreamTags tags = frame.stream.value_or(StreamTags{});
    const int bits = format.packing != nullptr ? format.packing->bits : format.bits;
    FileInfo info{.container = frame.stream ? "Y4M" : "raw frames",
                  .width = frame.width,
                  .height = frame.height,
                  .channels = without_padding(format).channels,
                  .type = bits != 0 ? fmt::format("u{}", bits) : to_string(format.type),
                  .alpha = format.alpha,
                  .layout = name_of(format),
                  .compression = "none"};
    info.stream_tags = tags.words;
    return info;
}

}  // namespace

void check_frame_size(const Page& frame) {
    // The first test is in floating point, as a header's size may overflow any integer.
    if (static_cast<double>(frame.width) * static_cast<double>(frame.height) > max_frame_bytes ||
        frame.format.size_in_bytes(frame.width, frame.height) > max_frame_bytes ||
        frame.width > max_extent / frame.format.channels) {
        throw FileError(
            fmt::format("a {}x{} frame of {} is past the limit of {} GiB, or 2^31 - 1 samples a row",
                        frame.width, frame.height, name_of(frame.format), max_frame_bytes >> 30));
    }
}

FrameReader::FrameReader(std::unique_ptr<platform::InputStream> stream, const std::optional<RawFrames>& raw)
    : stream_(std::move(stream)) {
    Page frame = raw ? Page{raw->size.width, raw->size.height, Format::named(raw->format)}
                     : y4m::parse_header(read_line("its header").substr(y4m::signature.size()));
    frame.rgb = frame.format.channels >= 3;
    check_frame_size(frame);
    frame_size_ = frame.format.size_in_bytes(frame.width, frame.height);
    contents_ = {info_of(frame), {frame}, {}, raw ? Container::raw : Container::y4m};

    // Any Y4M frame may have tags, so the stream's length only bounds the number of frames.
    const std::optional<std::uint64_t> length = stream_->remaining();
    if (!length) return;
    contents_.frames = *length / (frame_size_ + (raw ? 0 : y4m::frame_marker.size() + 1));
    // An obviously invalid stream is rejected before any work is done.
    if (raw || contents_.frames == 0) next();
    if (raw && *length % frame_size_ != 0) check_length(*length / frame_size_, *length % frame_size_);
}

std::optional<StreamTags> FrameReader::next() {
    const bool raw = contents_.container == Container::raw;
    const bool first = frame_ == 0;
    const std::string_view start =
        stream_->peek(raw && first ? std::min(frame_size_, y4m::signature.size()) : 1);
    if (raw && first && start.empty()) throw FileError("it is empty");
    if (raw && first && start.starts_with(y4m::signature))
        throw FileError("it is Y4M, which states its own format: leave out `--raw`");
    if (start.empty()) return std::nullopt;

    StreamTags tags;
    if (!raw) {
        const std::size_t length = y4m::frame_marker.size();
        const std::string_view marker = stream_->peek(length + 1).substr(0, length + 1);
        if (!std::string_view("FRAME ").starts_with(marker) && marker != "FRAME\n") {
            throw FileError(
                fmt::format("damaged Y4M: frame {} does not start with FRAME, so the header's size or colour "
                            "space may be wrong",
                            frame_));
        }
        tags = StreamTags::parse(
            read_line(fmt::format("the line before frame {}: expected {} bytes of pixels, got 0", frame_,
                                  frame_size_))
                .substr(length));
    }
    // A short frame is rejected before the caller allocates memory for it.
    if (const auto length = stream_->remaining()) check_length(frame_, *length);
    return tags;
}

StreamTags FrameReader::skip_to(std::size_t frame) {
    for (std::size_t skipped = 0;; ++skipped) {
        std::optional<StreamTags> tags = next();
        if (!tags)
            throw FileError(fmt::format("there is no frame {}: it has {}, numbered from 0", frame, skipped));
        if (skipped == frame) return std::move(*tags);
        skip();
    }
}

void FrameReader::read(std::byte* pixels) { check_length(frame_++, stream_->read({pixels, frame_size_})); }

void FrameReader::skip() { check_length(frame_++, stream_->skip(frame_size_)); }

std::string FrameReader::read_line(std::string_view what) {
    for (std::size_t seen = 0; seen < max_frame_line;) {
        const std::string_view ahead = stream_->peek(seen + 1).substr(0, max_frame_line);
        if (ahead.size() == seen) throw FileError(fmt::format("truncated Y4M: it ends within {}", what));
        if (const std::size_t end = ahead.find('\n', seen); end != std::string_view::npos) {
            std::string line(ahead.substr(0, end));
            stream_->skip(end + 1);
            return line;
        }
        seen = ahead.size();
    }
    throw FileError(fmt::format("damaged Y4M: a line of tags is longer than {} bytes", max_frame_line));
}

void FrameReader::check_length(std::uint64_t frame, std::uint64_t bytes) const {
    if (bytes >= frame_size_) return;
    const FileInfo& info = contents_.info;
    throw FileError(fmt::format("frame {} is short: expected {} bytes for {} at {}x{}, got {}", frame,
                                frame_size_, info.layout, info.width, info.height, bytes));
}

}  // namespace pixweld
