#include "codecs/png/idat_stream.hpp"

#include <algorithm>
#include <vector>

namespace pixweld::png {
namespace {

constexpr std::size_t input_bytes = 64 << 10;

}  // namespace

IdatStream::IdatStream(const platform::File& file, std::uint64_t offset)
    : chunks_(file, offset, input_bytes) {
    chunks_.next();
    isal_inflate_init(&state_);
    state_.crc_flag = ISAL_ZLIB;
}

void IdatStream::read(std::uint8_t* bytes, std::size_t count) {
    for (std::size_t done = 0, part = 0; done < count; done += part) {
        part = std::min<std::size_t>(count - done, 1 << 30);
        if (inflate(bytes + done, part) < part) throw_damaged("its image data ends before its last row");
    }
}

void IdatStream::skip(std::uint64_t count) {
    std::vector<std::uint8_t> discarded(std::min<std::uint64_t>(count, input_bytes));
    for (std::size_t part = 0; count > 0; count -= part) {
        part = std::min<std::uint64_t>(count, discarded.size());
        read(discarded.data(), part);
    }
}

void IdatStream::finish() {
    // Some encoders add rows or bytes after the last row, which do no harm.
    std::vector<std::uint8_t> discarded(4096);
    while (state_.block_state != ISAL_BLOCK_FINISH) inflate(discarded.data(), discarded.size());
    for (; chunks_.type() == "IDAT"; chunks_.next()) chunks_.verify();
}

std::size_t IdatStream::inflate(std::uint8_t* bytes, std::uint32_t output_size) {
    state_.next_out = bytes;
    state_.avail_out = output_size;
    while (state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH) {
        if (state_.avail_in == 0) refill();
        state_.next_in = reinterpret_cast<std::uint8_t*>(input_.data()) + input_.size() - state_.avail_in;
        const int result = isal_inflate(&state_);
        if (result == ISAL_INCORRECT_CHECKSUM) throw_damaged("its image data fails its checksum");
        if (result != ISAL_DECOMP_OK) throw_damaged("its image data is not a valid zlib stream");
        if (input_.empty() && state_.avail_out > 0 && state_.block_state != ISAL_BLOCK_FINISH)
            throw_damaged("its image data is cut short");
    }
    return output_size - state_.avail_out;
}

void IdatStream::refill() {
    input_.clear();
    while (input_.size() < input_bytes && chunks_.type() == "IDAT") {
        chunks_.read(input_, input_bytes - input_.size());
        if (chunks_.unread() == 0) chunks_.next();
    }
    state_.avail_in = input_.size();
}

}  // namespace pixweld::png
