#include "codecs/fast_deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>

namespace pixweld {

std::size_t fast_deflate(std::span<const std::byte> bytes, std::span<std::byte> output,
                         DeflateFraming framing) {
    if (std::max(bytes.size(), output.size()) > INT32_MAX) return 0;
    struct State {
        isal_zstream stream;
        alignas(64) std::array<std::uint8_t, ISAL_DEF_LVL3_DEFAULT> tables;
    };
    thread_local const auto state = std::make_unique<State>();
    // ISA-L 2.30 reads uninitialised parts of the stream and the tables, and then sometimes finds no matches
    // at all.
    std::memset(state.get(), 0, sizeof(State));

    isal_zstream& stream = state->stream;
    isal_deflate_stateless_init(&stream);
    // The faster levels hash the stream's own address, so their output varies from run to run.
    stream.level = 3;
    stream.level_buf = state->tables.data();
    stream.level_buf_size = static_cast<std::uint32_t>(state->tables.size());
    stream.gzip_flag = framing == DeflateFraming::zlib ? IGZIP_ZLIB : IGZIP_DEFLATE;
    stream.flush = framing == DeflateFraming::zlib ? NO_FLUSH : FULL_FLUSH;
    stream.end_of_stream = framing == DeflateFraming::zlib ? 1 : 0;
    stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(bytes.data()));
    stream.avail_in = static_cast<std::uint32_t>(bytes.size());
    stream.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    stream.avail_out = static_cast<std::uint32_t>(output.size());
    return isal_deflate_stateless(&stream) == COMP_OK ? stream.total_out : 0;
}

}  // namespace pixweld
