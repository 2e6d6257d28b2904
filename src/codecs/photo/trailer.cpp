#include "codecs/photo/trailer.hpp"

#include "codecs/photo/bytes.hpp"
#include "core/text.hpp"

namespace pixweld::photo {
namespace {

constexpr std::uint64_t trailer_piece = 64 << 10;

}  // namespace

std::optional<Trailer> trailer_between(const std::shared_ptr<const platform::File>& file, std::uint64_t start,
                                       std::uint64_t end) {
    constexpr std::string_view padding("\0\xff\r\n \x1a", 6);
    for (Cursor cursor(*file, start, 0); cursor.offset() < end;) {
        const std::string_view piece = cursor.take(std::min(end - cursor.offset(), trailer_piece));
        if (piece.find_first_not_of(padding) == std::string_view::npos) continue;
        // An MP4 file has an "ftyp" box near its start.
        return Trailer{
            file, start, end - start,
            has_substring(piece, "ftyp") ? "video that follows the image" : "data that follows the image"};
    }
    return std::nullopt;
}

void copy_trailer(const Trailer& trailer, const std::function<void(std::string_view)>& append) {
    Cursor cursor(*trailer.file, trailer.offset, 0);
    for (std::uint64_t done = 0; done < trailer.size; done += trailer_piece)
        append(cursor.take(std::min(trailer.size - done, trailer_piece)));
}

}  // namespace pixweld::photo
