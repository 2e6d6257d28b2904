// The interface of the TIFF decompressors. Each streams one block's decompressed bytes from start to end, in
// parts of any size. For each block, call `start`, then `read` or `skip`, and then `finish`. Each thread
// needs its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "codecs/tiff/decoding/repairs.hpp"
#include "codecs/tiff/layout.hpp"
#include "core/buffer.hpp"

namespace pixweld::tiff {

/// Reads all of `bytes` from the file, and undoes a reversed FillOrder.
void read_stored(const platform::File& file, const Layout& layout, std::uint64_t offset,
                 std::span<std::byte> bytes);

struct StoredBlock {
    const Layout* layout = nullptr;
    std::uint32_t index = 0;
    int plane = 0;
    std::int64_t row = 0;  ///< The block's row in the grid.
    Extent extent{};
    std::uint64_t directory = 0;  ///< The offset of the IFD that lists the block.
    Repairs* repairs = nullptr;

    /// The block's decompressed size.
    std::size_t size() const {
        return static_cast<std::size_t>(layout->size_of_rows(plane, layout->stored_rows(row)));
    }
};

/// Decompresses one block after another, of one file and one codec. Damage is a FileError that names the
/// block.
class Decompressor {
public:
    static constexpr std::size_t input_size = std::size_t{64} << 10;

    /// About how many bytes a decompressor holds to stream a block of `size` bytes.
    static std::int64_t memory_for(const Layout& layout, std::int64_t size);

    explicit Decompressor(const platform::File& file) : file_(file) {}
    virtual ~Decompressor() = default;
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;

    void start(const StoredBlock& block);

    /// Decompresses whole lines. Unless the layout `can_stream`, they must be all of the block's lines.
    void read(std::span<std::byte> lines);
    virtual void skip(std::size_t size);

    /// Called after the last line, to detect damage that shows only at the end, such as a wrong checksum.
    virtual void finish();

protected:
    /// Resets the codec for the block that `start` has just set.
    virtual void restart() = 0;

    /// Returns the number of bytes produced, which is less than requested only at the end of the stream.
    virtual std::size_t produce(std::span<std::byte> bytes) = 0;

    /// Decompresses and discards what is left after the last line, and returns its size.
    std::size_t drain();

    /// The next compressed bytes, which stay valid until the next call. Empty at the end of the block.
    std::span<const std::byte> next_input(std::size_t max_bytes = input_size);

    [[noreturn]] void fail(std::string_view cause) const;
    /// The start of an error message, which names the block.
    std::string error_prefix() const;

    const platform::File& file() const { return file_; }
    const StoredBlock& block() const { return block_; }
    const Layout& layout() const { return *block_.layout; }

    /// Marks the next `size` stored bytes as consumed, and returns their file offset.
    std::uint64_t consume_input(std::size_t size);
    void rewind_input() { consumed_ = 0; }

private:
    const platform::File& file_;
    StoredBlock block_;
    std::uint64_t consumed_ = 0;  ///< How many of the block's stored bytes have been consumed.
    Buffer input_;
};

std::unique_ptr<Decompressor> make_decompressor(const platform::File& file, int codec);

// The decompressors that `make_decompressor` chooses from.
std::unique_ptr<Decompressor> make_lzw_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_deflate_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_zstd_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_lzma_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_jpeg_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_thunderscan_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_libtiff_decompressor(const platform::File& file);

}  // namespace pixweld::tiff
