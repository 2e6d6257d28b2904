#include "codecs/png/chunks.hpp"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>

#include "core/formats.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::png {

using photo::big_endian;
using photo::number_at;

void ChunkReader::next() {
    if (open_) cursor_.skip(unread_ + 4);
    start_ = cursor_.offset();
    unread_ = cursor_.take_number(4);
    type_ = cursor_.take(4);
    if (!std::ranges::all_of(type_, is_letter) || has_substring(type_, "_") || unread_ > max_extent)
        throw_damaged(fmt::format("no chunk starts at byte {}", start_));
    if (unread_ + 4 > cursor_.remaining()) photo::throw_truncated();
    checksum_ = libdeflate_crc32(0, type_.data(), type_.size());
    open_ = true;
}

void ChunkReader::read(std::string& bytes, std::size_t max_bytes) {
    if (!open_) return;
    const std::string_view part = cursor_.take(std::min(max_bytes, unread_));
    checksum_ = libdeflate_crc32(checksum_, part.data(), part.size());
    bytes += part;
    unread_ -= part.size();
    if (unread_ > 0) return;
    open_ = false;
    if (cursor_.take_number(4) != checksum_)
        throw_damaged(fmt::format("the {} chunk at byte {} fails its checksum", type_, start_));
}

void ChunkReader::verify() {
    for (std::string part; open_; part.clear()) read(part, 64 << 10);
}

std::string make_chunk(std::string_view type, std::string_view data) {
    std::string chunk = big_endian(data.size(), 4);
    chunk.reserve(data.size() + 12);
    chunk.append(type).append(data);
    chunk += big_endian(libdeflate_crc32(0, &chunk[4], chunk.size() - 4), 4);
    return chunk;
}

Header parse_header(std::string_view data) {
    if (data.size() != 13) throw_damaged("its header has the wrong length");
    Header header{.width = number_at(data, 0, 4),
                  .height = number_at(data, 4, 4),
                  .depth = static_cast<int>(number_at(data, 8, 1)),
                  .color_type = static_cast<int>(number_at(data, 9, 1)),
                  .interlaced = data[12] == 1};
    if (std::min(header.width, header.height) == 0 || std::max(header.width, header.height) > max_extent)
        throw_damaged(fmt::format("its size is given as {}x{}", header.width, header.height));

    const int type = header.color_type;
    const bool valid = header.depth == 8    ? type == 0 || type == 2 || type == 3 || type == 4 || type == 6
                       : header.depth == 16 ? type == 0 || type == 2 || type == 4 || type == 6
                                            : (header.depth == 1 || header.depth == 2 || header.depth == 4) &&
                                                  (type == 0 || type == 3);
    if (!valid) throw_damaged(fmt::format("there is no colour type {} of {} bits", type, header.depth));
    // Of the last three bytes, the compression and the filter method must be 0, and the interlace method 0 or
    // 1.
    if (number_at(data, 10, 3) > 1) throw_damaged("its compression, filter or interlace method is unknown");
    return header;
}

void throw_damaged(std::string_view cause) { throw FileError(fmt::format("damaged PNG: {}", cause)); }

}  // namespace pixweld::png
