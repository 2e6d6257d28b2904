#include "codecs/jpeg/scan_end.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace pixweld::jpeg {
namespace {

/// The start of jpeg_entropy_decoder, which is the same in every libjpeg since 6b. Not all systems install
/// the header that has it.
struct EntropyDecoder {
    void (*start_pass)(j_decompress_ptr codec);
    boolean (*decode_mcu)(j_decompress_ptr codec, JBLOCKROW* blocks);
};

}  // namespace

// The Huffman decoder reads up to 8 bytes ahead, and counts those that it has not used only at a restart. So
// it is led to one, through units without any coefficients, and is suspended there by a stand-in source.
void warn_of_unused_bytes(jpeg_decompress_struct& codec) {
    // An arithmetic code has no exact end.
    if (codec.arith_code != 0) return;
    constexpr std::array<JOCTET, 2> end_marker = {0xff, JPEG_EOI};
    jpeg_source_mgr stand_in{.next_input_byte = end_marker.data(), .bytes_in_buffer = end_marker.size()};
    stand_in.fill_input_buffer = [](j_decompress_ptr /*codec*/) -> boolean { return FALSE; };
    stand_in.resync_to_restart = [](j_decompress_ptr /*codec*/, int /*desired*/) -> boolean { return FALSE; };

    jpeg_source_mgr* const source = std::exchange(codec.src, &stand_in);
    const int marker = std::exchange(codec.unread_marker, 0);
    const unsigned interval = std::exchange(codec.restart_interval, std::max(codec.restart_interval, 1U));
    const int blocks = std::exchange(codec.blocks_in_MCU, 0);
    const int last_coefficient = std::exchange(codec.Se, 0);
    const auto decode = reinterpret_cast<const EntropyDecoder*>(codec.entropy)->decode_mcu;
    JBLOCK unused{};
    JBLOCKROW unit = &unused;
    for (unsigned n = 0; n < codec.restart_interval; ++n) {
        if (decode(&codec, &unit) == FALSE) break;
    }
    codec.src = source;
    codec.unread_marker = marker;
    codec.restart_interval = interval;
    codec.blocks_in_MCU = blocks;
    codec.Se = last_coefficient;
}

}  // namespace pixweld::jpeg
