// The fuzz target for Y4M streams: whatever is read must survive being written and read again.
#include "codecs/frames/y4m.hpp"
#include "codecs/frames/reader.hpp"
#include "fuzz/files.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {
namespace {

struct Video {
    pixweld::Page frame;
    std::string body;  ///< All frames, as they would be written.
};

Video read_video(std::string_view input) {
    pixweld::FrameReader reader(
        std::make_unique<pixweld::platform::InputStream>(file_with(input), pixweld::platform::CancelCheck()),
        {});
    Video video{reader.contents().pages.front()};
    const std::size_t size = video.frame.format.size_in_bytes(video.frame.width, video.frame.height);
    std::int64_t frames = 0;
    while (const std::optional<pixweld::StreamTags> tags = reader.next()) {
        require(size <= input.size(), "the file could hold a frame");
        require(++frames <= reader.contents().frames, "the length bounds the frames");
        std::vector<std::byte> pixels(size);
        reader.read(pixels.data());
        video.body.append("FRAME" + tags->text() + "\n").append(reinterpret_cast<char*>(pixels.data()), size);
    }
    return video;
}

}  // namespace

bool y4m(std::string_view input) {
    // pixweld gives this reader only inputs that start with the signature.
    if (!input.starts_with(pixweld::y4m::signature)) return false;
    Video first;
    try {
        first = read_video(input);
    } catch (const pixweld::FileError&) {
        return false;
    }
    pixweld::Findings findings;
    const Video second = read_video(pixweld::y4m::header_of(first.frame, findings) + first.body);
    require(first.frame.size() == second.frame.size() && first.frame.format == second.frame.format,
            "the size and the format come back");
    require(first.body == second.body, "the frames come back");
    return true;
}

}  // namespace fuzz
