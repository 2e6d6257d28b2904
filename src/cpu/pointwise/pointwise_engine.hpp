// The CPU's pointwise engine: runs a pointwise chain over consecutive pixels, one cache-sized chunk at a
// time. The other engines use it for the pointwise operations and type conversions around their own work.
//
// An engine is immutable once constructed, so threads may share it if each passes its own scratch buffer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "cpu/pointwise/plane_program.hpp"
#include "cpu/simd/routines.hpp"

namespace pixweld::cpu {

/// The most channels at any point of a chain, including those that steps such as `unsharp` carry along.
inline constexpr int max_planes = max_working_channels;

inline bool is_aligned(const std::byte* address, std::size_t size) {
    return (reinterpret_cast<std::uintptr_t>(address) & (size - 1)) == 0;
}

/// The source or the target of PointwiseEngine::run: either interleaved pixels at any address, or one plane
/// for each channel. Planes must be aligned to their sample size and have a granule of padding after their
/// end.
template <class Byte>
struct PixelPointers {
    Byte* pixels = nullptr;
    Byte* const* planes = nullptr;
};

class PointwiseEngine {
public:
    using Source = PixelPointers<const std::byte>;
    using Target = PixelPointers<std::byte>;

    PointwiseEngine(OpChain chain, const Routines& routines);
    PointwiseEngine(const PointwiseEngine&) = delete;
    PointwiseEngine& operator=(const PointwiseEngine&) = delete;
    ~PointwiseEngine() = default;

    const OpChain& chain() const { return chain_; }

    /// Whether the chain copies every sample unchanged.
    bool is_copy() const { return chain_.operations.empty() && program_.passes.empty(); }

    /// `pixels` counts the chain's pixels, which are single samples if its channels are flattened. If both
    /// ends are interleaved, `target` may equal `source`. `scratch` must belong to the calling thread.
    void run(const Source& source, const Target& target, std::size_t pixels, Buffer& scratch) const;

private:
    struct Workspace;

    void build_tables();
    bool is_aligned_for(const Source& source, const Target& target) const;
    std::size_t run_single_conversion(const std::byte* source, std::byte* target, std::size_t pixels) const;
    void run_chunks(const Source& source, const Target& target, std::size_t done, std::size_t pixels,
                    Buffer& scratch) const;
    void run_chunk(const Source& source, const Target& target, std::size_t first, std::size_t count,
                   Workspace& workspace) const;
    void convert(const PlanePass& pass, const std::byte* source, std::byte* target, std::size_t count) const;
    void run_pass(const PlanePass& pass, std::size_t count, Workspace& workspace) const;

    OpChain chain_;
    const Routines& routines_;
    PlaneProgram program_;
    std::size_t source_size_;  ///< Bytes in a source sample.
    std::size_t target_size_;
    std::size_t chunk_pixels_ = 0;       ///< Pixels in a chunk.
    std::vector<bool> is_channel_read_;  ///< For each source channel, whether it is read.
    /// Whether the chain is one conversion of one channel, which needs no chunks.
    bool is_single_conversion_ = false;
    std::vector<float> tables_;           ///< The chain's lookup table: 256 floats for each channel.
    std::vector<ByteTable> byte_tables_;  ///< The table of each target channel that has a `translate` pass.
};

}  // namespace pixweld::cpu
