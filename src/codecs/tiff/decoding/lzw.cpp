// A streaming decompressor of TIFF's LZW. No library decodes it without holding all of a strip.
#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "codecs/tiff/decoding/decompressor.hpp"

namespace pixweld::tiff {
namespace {

/// Each string in the table is a range of the output since the last clear code, so decoding a code is one
/// copy from that history. The history starts with the 256 single bytes.
class LzwDecompressor final : public Decompressor {
public:
    explicit LzwDecompressor(const platform::File& file) : Decompressor(file), history_(literals) {
        for (std::uint32_t code = 0; code < literals; ++code) {
            history_[code] = static_cast<std::byte>(code);
            table_[code] = {code, 1};
        }
    }

    // LZW has no checksum, but damage seldom leaves the length as it was. Some writers leave the end code
    // out, and whatever follows then means nothing.
    void finish() override {
        const auto line = static_cast<std::size_t>(layout().line_size(block().plane));
        if (drain() % line != 0 && status_ == Status::ended) fail("its LZW data is corrupt");
    }

private:
    static constexpr std::uint32_t literals = 256, clear_code = 256, end_code = 257, first_code = 258;
    static constexpr std::uint32_t max_entries = 4096 + 1024;  ///< libtiff's limit, for late clear codes.
    static constexpr std::size_t decode_size = std::size_t{32} << 10;
    static constexpr std::size_t copy_size = 16;  ///< Strings are copied in units of this many bytes.

    enum class Status { decoding, ended, broken };

    /// A string of the table, as a range of the history.
    struct String {
        std::uint32_t start;
        std::uint32_t size;
    };

    struct State {
        std::span<const std::byte> input;
        std::uint64_t bit_buffer = 0;
        int buffered_bits = 0;  ///< The bits of `bit_buffer` that are yet to be used.
        int width = 9;          ///< The bits in a code.
        std::uint32_t entries = first_code;
        std::uint32_t end = literals;  ///< The end of the history.
        std::uint32_t last_size = 0;   ///< The length of the last string, or 0 after a clear code.
    };

    void restart() override {
        state_ = {.input = next_input()};
        delivered_ = state_.end;
        // A stream starts with a clear code. Before TIFF 6, codes were stored lowest bit first.
        const std::span first = state_.input;
        old_style_ =
            first.size() > 1 && first[0] == std::byte{0} && (first[1] & std::byte{1}) != std::byte{0};
        status_ = old_style_ || first[0] == std::byte{0x80} ? Status::decoding : Status::broken;
    }

    std::size_t produce(std::span<std::byte> bytes) override {
        std::size_t done = 0;
        while (done < bytes.size() && (delivered_ < state_.end || status_ == Status::decoding)) {
            if (delivered_ == state_.end) status_ = old_style_ ? decode<true>() : decode<false>();
            const std::size_t count = std::min(bytes.size() - done, state_.end - delivered_);
            std::memcpy(&bytes[done], &history_[delivered_], count);
            delivered_ += count;
            done += count;
        }
        return done;
    }

    /// Decodes about `decode_size` bytes into the history. It stops at a clear code, as what follows
    /// overwrites the history.
    template <bool OldStyle>
    Status decode() {
        State state = state_;  // A copy, which the stores of bytes cannot alias.
        if (state.last_size == 0) delivered_ = state.end = literals;
        const std::size_t goal = state.end + decode_size;
        history_.resize(std::max(history_.size(), goal + max_entries + copy_size));
        std::byte* const history = history_.data();
        const auto stop = [&](Status status) {
            state_ = state;
            return status;
        };
        while (state.end < goal) {
            if (state.buffered_bits < state.width && !refill<OldStyle>(state)) return stop(Status::broken);
            state.buffered_bits -= state.width;
            const auto code = static_cast<std::uint32_t>(OldStyle ? state.bit_buffer
                                                                  : state.bit_buffer >> state.buffered_bits) &
                              ((1U << state.width) - 1);
            if (OldStyle) state.bit_buffer >>= state.width;
            if (code == end_code) return stop(Status::ended);
            if (code == clear_code) {
                state.entries = first_code;
                state.width = 9;
                state.last_size = 0;
                break;
            }
            if (state.last_size > 0)
                table_[state.entries++] = {state.end - state.last_size, state.last_size + 1};
            if (code >= state.entries || state.entries == max_entries) return stop(Status::broken);
            // Since TIFF 6, codes grow by a bit one entry earlier than they need to.
            if (state.entries + (OldStyle ? 0 : 1) == 1U << state.width && state.width < 12) ++state.width;

            const String string = table_[code];
            for (std::size_t n = 0; n < string.size; n += copy_size)
                std::memmove(history + state.end + n, history + string.start + n, copy_size);
            // The newest string ends with the byte that has just been written.
            if (code + 1 == state.entries) history[state.end + string.size - 1] = history[string.start];
            state.end += string.size;
            state.last_size = string.size;
        }
        return stop(Status::decoding);
    }

    template <bool OldStyle>
    bool refill(State& state) {
        if (!OldStyle && state.input.size() >= 4) {
            std::uint32_t bytes = 0;
            std::memcpy(&bytes, state.input.data(), 4);
            state.input = state.input.subspan(4);
            state.bit_buffer = state.bit_buffer << 32 | __builtin_bswap32(bytes);
            state.buffered_bits += 32;
        }
        for (; state.buffered_bits < state.width; state.buffered_bits += 8) {
            if (state.input.empty()) state.input = next_input();
            if (state.input.empty()) return false;
            const auto byte = std::to_integer<std::uint64_t>(state.input.front());
            state.input = state.input.subspan(1);
            state.bit_buffer =
                OldStyle ? state.bit_buffer | byte << state.buffered_bits : state.bit_buffer << 8 | byte;
        }
        return true;
    }

    std::vector<std::byte> history_;
    std::array<String, max_entries> table_{};
    State state_;
    std::size_t delivered_ = 0;  ///< How much of the history has been delivered to the caller.
    Status status_ = Status::broken;
    bool old_style_ = false;
};

}  // namespace

std::unique_ptr<Decompressor> make_lzw_decompressor(const platform::File& file) {
    return std::make_unique<LzwDecompressor>(file);
}

}  // namespace pixweld::tiff
