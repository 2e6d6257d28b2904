// The Deflate, ZSTD and LZMA decompressors. Each decodes to the end of its stream, so that the checksum is
// verified.
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <new>
#include <utility>

#include "codecs/tiff/decoding/decompressor.hpp"

namespace pixweld::tiff {
namespace {

/// The base of decompressors whose library consumes some input and produces some output with each call.
class StreamingDecompressor : public Decompressor {
public:
    using Decompressor::Decompressor;

protected:
    /// The bytes that one call has consumed and produced, and whether the stream has ended.
    struct Progress {
        std::size_t consumed;
        std::size_t produced;
        bool ended;
    };

    virtual void reset() = 0;
    virtual Progress decompress_some(std::span<const std::byte> input, std::span<std::byte> output) = 0;

    /// An optional faster path for a block that is requested whole. Returns false to fall back to streaming.
    virtual bool produce_whole(std::span<std::byte> /*bytes*/) { return false; }

private:
    void restart() final {
        rest_ = {};
        is_at_start_ = true;
        ended_ = false;
    }

    std::size_t produce(std::span<std::byte> bytes) final {
        if (std::exchange(is_at_start_, false)) {
            ended_ = bytes.size() == block().size() && produce_whole(bytes);
            if (ended_) return bytes.size();
            rewind_input();
            reset();
        }
        std::size_t done = 0;
        while (done < bytes.size() && !ended_) {
            if (rest_.empty()) rest_ = next_input();
            const Progress progress = decompress_some(rest_, bytes.subspan(done));
            ended_ = progress.ended;
            if (progress.consumed + progress.produced == 0 && !ended_) fail("its data ends early");
            rest_ = rest_.subspan(progress.consumed);
            done += progress.produced;
        }
        return done;
    }

    std::span<const std::byte> rest_;
    bool is_at_start_ = true;
    bool ended_ = false;
};

/// libdeflate starts faster, but only ISA-L can stop in the middle.
class DeflateDecompressor final : public StreamingDecompressor {
public:
    using StreamingDecompressor::StreamingDecompressor;

    ~DeflateDecompressor() override { libdeflate_free_decompressor(whole_block_decompressor_); }

private:
    bool produce_whole(std::span<std::byte> bytes) override {
        if (whole_block_decompressor_ == nullptr) whole_block_decompressor_ = libdeflate_alloc_decompressor();
        if (whole_block_decompressor_ == nullptr) throw std::bad_alloc();
        const std::span input = next_input(bytes.size() + bytes.size() / 8 + 1024);
        return libdeflate_zlib_decompress(whole_block_decompressor_, input.data(), input.size(), bytes.data(),
                                          bytes.size(), nullptr) == LIBDEFLATE_SUCCESS;
    }

    void reset() override {
        if (!stream_) stream_ = std::make_unique<inflate_state>();
        isal_inflate_init(stream_.get());
        stream_->crc_flag = ISAL_ZLIB;
    }

    Progress decompress_some(std::span<const std::byte> input, std::span<std::byte> output) override {
        const std::size_t capacity = std::min<std::size_t>(output.size(), 1 << 30);
        inflate_state& stream = *stream_;
        stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(input.data()));
        stream.avail_in = static_cast<std::uint32_t>(input.size());
        stream.next_out = reinterpret_cast<std::uint8_t*>(output.data());
        stream.avail_out = static_cast<std::uint32_t>(capacity);
        if (isal_inflate(&stream) != ISAL_DECOMP_OK) fail("its Deflate data is corrupt");
        return {input.size() - stream.avail_in, capacity - stream.avail_out,
                stream.block_state == ISAL_BLOCK_FINISH};
    }

    std::unique_ptr<inflate_state> stream_;
    libdeflate_decompressor* whole_block_decompressor_ = nullptr;
};

class ZstdDecompressor final : public StreamingDecompressor {
public:
    using StreamingDecompressor::StreamingDecompressor;
    ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

private:
    void reset() override {
        if (context_ == nullptr) context_ = ZSTD_createDCtx();
        if (context_ == nullptr) throw std::bad_alloc();
        ZSTD_DCtx_reset(context_, ZSTD_reset_session_only);
    }

    Progress decompress_some(std::span<const std::byte> input, std::span<std::byte> output) override {
        ZSTD_inBuffer source{input.data(), input.size(), 0};
        ZSTD_outBuffer target{output.data(), output.size(), 0};
        const std::size_t status = ZSTD_decompressStream(context_, &target, &source);
        if (ZSTD_isError(status) != 0) fail(std::string("ZSTD says: ") + ZSTD_getErrorName(status));
        return {source.pos, target.pos, status == 0};
    }

    ZSTD_DCtx* context_ = nullptr;
};

class LzmaDecompressor final : public StreamingDecompressor {
public:
    using StreamingDecompressor::StreamingDecompressor;
    ~LzmaDecompressor() override { lzma_end(&stream_); }

private:
    void reset() override {
        if (lzma_stream_decoder(&stream_, max_block_bytes, 0) != LZMA_OK) throw std::bad_alloc();
    }

    Progress decompress_some(std::span<const std::byte> input, std::span<std::byte> output) override {
        stream_.next_in = reinterpret_cast<const std::uint8_t*>(input.data());
        stream_.avail_in = input.size();
        stream_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
        stream_.avail_out = output.size();
        const lzma_ret status = lzma_code(&stream_, LZMA_RUN);
        if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
        if (status != LZMA_OK && status != LZMA_STREAM_END) fail("its LZMA data is corrupt");
        return {input.size() - stream_.avail_in, output.size() - stream_.avail_out,
                status == LZMA_STREAM_END};
    }

    lzma_stream stream_{};
};

}  // namespace

std::unique_ptr<Decompressor> make_deflate_decompressor(const platform::File& file) {
    return std::make_unique<DeflateDecompressor>(file);
}

std::unique_ptr<Decompressor> make_zstd_decompressor(const platform::File& file) {
    return std::make_unique<ZstdDecompressor>(file);
}

std::unique_ptr<Decompressor> make_lzma_decompressor(const platform::File& file) {
    return std::make_unique<LzmaDecompressor>(file);
}

}  // namespace pixweld::tiff
