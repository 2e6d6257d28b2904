#include "codecs/tiff/decoding/decompressor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Opening the file has checked that the block is large enough.
class Uncompressed final : public Decompressor {
public:
    using Decompressor::Decompressor;
    void skip(std::size_t size) override { consume_input(size); }
    void finish() override {}

private:
    void restart() override {}

    std::size_t produce(std::span<std::byte> bytes) override {
        read_stored(file(), layout(), consume_input(bytes.size()), bytes);
        return bytes.size();
    }
};

class PackBits final : public Decompressor {
public:
    using Decompressor::Decompressor;

    void finish() override {
        if (run_ > 0 && layout().stored_rows(block().row) == layout().declared_rows)
            fail("a PackBits run reaches past its end");
    }

private:
    void restart() override {
        rest_ = {};
        run_ = 0;
    }

    std::size_t produce(std::span<std::byte> bytes) override {
        std::size_t done = 0;
        while (done < bytes.size()) {
            if (rest_.empty()) rest_ = next_input();
            if (rest_.empty()) break;
            if (run_ == 0) {
                const auto header = std::to_integer<std::size_t>(rest_.front());
                rest_ = rest_.subspan(1);
                repeats_ = header > 128;
                run_ = repeats_ ? 257 - header : header < 128 ? header + 1 : 0;
                continue;
            }
            const std::size_t count = std::min({run_, bytes.size() - done, repeats_ ? run_ : rest_.size()});
            if (repeats_) {
                std::fill_n(&bytes[done], count, rest_.front());
            } else {
                std::copy_n(rest_.data(), count, &bytes[done]);
            }
            done += count;
            run_ -= count;
            rest_ = rest_.subspan(!repeats_ ? count : run_ == 0 ? 1 : 0);
        }
        return done;
    }

    std::span<const std::byte> rest_;  ///< The unread part of the current input.
    std::size_t run_ = 0;              ///< The bytes left in the current run.
    bool repeats_ = false;             ///< The current run repeats one byte, rather than listing its bytes.
};

}  // namespace

void read_stored(const platform::File& file, const Layout& layout, std::uint64_t offset,
                 std::span<std::byte> bytes) {
    if (file.read(offset, bytes) != bytes.size())
        throw FileError("truncated TIFF: it shrank while being read");
    if (layout.reversed) TIFFReverseBits(reinterpret_cast<std::uint8_t*>(bytes.data()), std::ssize(bytes));
}

// The window sizes are those of the codecs' usual settings.
std::int64_t Decompressor::memory_for(const Layout& layout, std::int64_t size) {
    const auto with_window = [size](std::int64_t window) {
        return std::min(size, window) + 2 * std::int64_t{input_size};
    };
    switch (layout.codec) {
        case COMPRESSION_NONE: return 128;
        case COMPRESSION_PACKBITS: return with_window(0);
        case COMPRESSION_ADOBE_DEFLATE: return with_window(32 << 10);
        case COMPRESSION_LZW: return with_window(256 << 10);
        case COMPRESSION_ZSTD: return with_window(4 << 20);
        case COMPRESSION_LZMA: return with_window(8 << 20);
        case COMPRESSION_JPEG: return with_window(32 * layout.line_size(0));
        default: return with_window(0) + static_cast<std::int64_t>(layout.largest_block);
    }
}

void Decompressor::start(const StoredBlock& block) {
    block_ = block;
    consumed_ = 0;
    restart();
}

void Decompressor::read(std::span<std::byte> lines) {
    if (produce(lines) != lines.size()) fail("its data is corrupt, or ends early");
}

void Decompressor::skip(std::size_t size) {
    const std::size_t max_bytes =
        round_up(input_size, static_cast<std::size_t>(layout().line_size(block_.plane)));
    const Buffer discarded(std::min(size, max_bytes));
    for (; size > 0; size -= std::min(size, max_bytes)) read({discarded.data(), std::min(size, max_bytes)});
}

void Decompressor::finish() { drain(); }

// Some writers pad the last strip to full height, even if it is the only one.
std::size_t Decompressor::drain() {
    const std::int64_t line = layout().line_size(block_.plane);
    const auto max_bytes =
        std::max(block_.size(),
                 static_cast<std::size_t>(std::min(layout().declared_rows, max_block_bytes / line) * line));
    std::array<std::byte, 4096> discarded;
    for (std::size_t surplus = 0; surplus <= max_bytes;) {
        const std::size_t count = produce(discarded);
        surplus += count;
        if (count < discarded.size()) return surplus;
    }
    fail("it has far more data than pixels");
}

std::span<const std::byte> Decompressor::next_input(std::size_t max_bytes) {
    const std::size_t size = std::min<std::uint64_t>(max_bytes, block_.extent.size - consumed_);
    if (size == 0) return {};
    const std::span bytes(input_.reserve(size), size);
    read_stored(file_, layout(), consume_input(size), bytes);
    return bytes;
}

std::uint64_t Decompressor::consume_input(std::size_t size) {
    return block_.extent.offset + std::exchange(consumed_, consumed_ + size);
}

std::string Decompressor::error_prefix() const {
    return fmt::format("damaged TIFF: cannot decode {} {}", layout().block_kind(), block_.index);
}

void Decompressor::fail(std::string_view cause) const {
    throw FileError(fmt::format("{}: {}", error_prefix(), cause));
}

std::unique_ptr<Decompressor> make_decompressor(const platform::File& file, int codec) {
    switch (codec) {
        case COMPRESSION_NONE: return std::make_unique<Uncompressed>(file);
        case COMPRESSION_PACKBITS: return std::make_unique<PackBits>(file);
        case COMPRESSION_LZW: return make_lzw_decompressor(file);
        case COMPRESSION_ADOBE_DEFLATE: return make_deflate_decompressor(file);
        case COMPRESSION_ZSTD: return make_zstd_decompressor(file);
        case COMPRESSION_LZMA: return make_lzma_decompressor(file);
        case COMPRESSION_JPEG: return make_jpeg_decompressor(file);
        case COMPRESSION_THUNDERSCAN: return make_thunderscan_decompressor(file);
        default: return make_libtiff_decompressor(file);
    }
}

}  // namespace pixweld::tiff
