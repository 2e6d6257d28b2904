// A block's bytes as they were before compression, from its start to its end, in parts of any size.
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

/// Reads all of `bytes`, with their bits in the usual order.
void read_stored(const platform::File& file, const Layout& layout, std::uint64_t offset,
                 std::span<std::byte> bytes);

struct StoredBlock {
    const Layout* layout = nullptr;
    std::uint32_t index = 0;
    int plane = 0;
    std::int64_t row = 0;  ///< In the grid.
    Extent extent{};
    std::uint64_t directory = 0;  ///< The offset of the one that lists it.
    Repairs* repairs = nullptr;

    /// When decompressed.
    std::size_t size() const {
        return static_cast<std::size_t>(layout->size_of_rows(plane, layout->stored_rows(row)));
    }
};

/// Serves one block after another, of one file and codec. Damage is a FileError that names the block.
class Decompressor {
public:
    static constexpr std::size_t input_size = std::size_t{64} << 10;

    /// About how many bytes one holds, to give a block of `size` in parts.
    static std::int64_t memory_for(const Layout& layout, std::int64_t size);

    explicit Decompressor(const platform::File& file) : file_(file) {}
    virtual ~Decompressor() = default;
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;

    void start(const StoredBlock& block);

    /// Whole lines. Unless the layout can stream, all of them at once.
    void read(std::span<std::byte> lines);
    virtual void skip(std::size_t size);

    /// After the last line, finds the damage that shows only at the end.
    virtual void finish();

protected:
    virtual void restart() = 0;

    /// Returns how many bytes it gave, which is fewer than asked for only at the end of the stream.
    virtual std::size_t produce(std::span<std::byte> bytes) = 0;

    /// Produces what is left after the last line, and returns its size.
    std::size_t drain();

    /// The next compressed bytes, which last until the next call. Empty at the end of the block.
    std::span<const std::byte> next_input(std::size_t most = input_size);

    [[noreturn]] void fail(std::string_view cause) const;
    std::string failure() const;

    const platform::File& file() const { return file_; }
    const StoredBlock& block() const { return block_; }
    const Layout& layout() const { return *block_.layout; }

    /// Takes the next `size` bytes of the block as read, and returns their offset.
    std::uint64_t pass_input(std::size_t size);
    void rewind_input() { passed_ = 0; }

private:
    const platform::File& file_;
    StoredBlock block_;
    std::uint64_t passed_ = 0;
    Buffer input_;
};

std::unique_ptr<Decompressor> make_decompressor(const platform::File& file, int codec);

// What that chooses from.
std::unique_ptr<Decompressor> make_lzw_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_deflate_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_zstd_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_lzma_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_jpeg_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_thunderscan_decompressor(const platform::File& file);
std::unique_ptr<Decompressor> make_libtiff_decompressor(const platform::File& file);

}  // namespace pixweld::tiff
