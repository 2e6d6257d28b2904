#include "codecs/frames/writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codecs/frames/y4m.hpp"
#include "codecs/frames/y4m_limits.hpp"

namespace pixweld {

FrameWriter::FrameWriter(Output& output, Container container, Page frame, Findings& findings)
    : output_(output),
      container_(container),
      frame_(std::move(frame)),
      findings_(findings),
      frame_size_(frame_.format.size_in_bytes(frame_.width, frame_.height)) {
    if (has_frames(container)) drop_unwritten(frame_, findings);
}

void FrameWriter::write(StreamTags tags, std::byte* pixels) {
    if (container_ == Container::y4m) {
        y4m::fit_frame_line(tags, findings_);
        append(fmt::format("{}{}{}\n", frames_ == 0 ? y4m::header_of(frame_, findings_) : "",
                           y4m::frame_marker, tags.text()));
    }
    if (has_frames(container_)) {
        output_.append({pixels, frame_size_});
    } else if (frames_ == 0) {
        std::copy_n(pixels, frame_size_, first_frame_.reserve(frame_size_));
    } else if (!supports_multiple_pages(container_)) {
        throw FileError(
            "the output holds one frame, and there are more: choose one with `--page`, or write a TIFF");
    } else {
        (page_writer_ ? *page_writer_ : open_pages(frame_.count)).write(0, 0, frame_.height, pixels);
    }
    ++frames_;
}

void FrameWriter::commit() {
    if (has_frames(container_)) {
        if (container_ == Container::y4m && frames_ == 0) append(y4m::header_of(frame_, findings_));
        return output_.commit();
    }
    if (frames_ == 0) throw FileError("it has no frames");
    (page_writer_ ? *page_writer_ : open_pages(1)).commit();
}

void FrameWriter::append(std::string_view text) { output_.append(std::as_bytes(std::span(text))); }

Writer& FrameWriter::open_pages(std::int64_t count) {
    frame_.count = count;
    page_writer_ = open_writer(output_, container_, {frame_}, findings_);
    page_writer_->write(0, 0, frame_.height, first_frame_.data());
    first_frame_ = {};
    return *page_writer_;
}

}  // namespace pixweld
