// The CPU's stream engine: a pointwise kernel over consecutive pixels, one cache-sized chunk at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/buffer.hpp"
#include "cpu/pointwise/plane_program.hpp"
#include "cpu/simd/routines.hpp"

namespace pixweld::cpu {

/// The most channels at any point of a kernel, where `unsharp` carries its original along.
inline constexpr int max_planes = max_working_channels;

inline bool is_aligned(const std::byte* address, std::size_t size) {
    return (reinterpret_cast<std::uintptr_t>(address) & (size - 1)) == 0;
}

/// Either end of a stream: interleaved pixels at any address, or else a plane for each channel. Planes are
/// aligned to their samples, and have room for a granule beyond their end.
template <class Byte>
struct PointwiseEnd {
    Byte* pixels = nullptr;
    Byte* const* planes = nullptr;
};

class PointwiseKernel {
public:
    using Source = PointwiseEnd<const std::byte>;
    using Target = PointwiseEnd<std::byte>;

    PointwiseKernel(OpChain chain, const Routines& routines);
    PointwiseKernel(const PointwiseKernel&) = delete;
    PointwiseKernel& operator=(const PointwiseKernel&) = delete;
    ~PointwiseKernel() = default;

    const OpChain& chain() const { return chain_; }

    /// Whether the target's samples are the source's.
    bool is_copy() const { return chain_.operations.empty() && program_.passes.empty(); }

    /// `pixels` counts the kernel's pixels. If both ends are interleaved, `target` may be `source`.
    /// `scratch` is the calling thread's.
    void run(const Source& source, const Target& target, std::size_t pixels, Buffer& scratch) const;

private:
    struct Workspace;

    void build_tables();
    bool is_aligned_for(const Source& source, const Target& target) const;
    std::size_t run_straight(const std::byte* source, std::byte* target, std::size_t pixels) const;
    void run_chunks(const Source& source, const Target& target, std::size_t done, std::size_t pixels,
                    Buffer& scratch) const;
    void run_chunk(const Source& source, const Target& target, std::size_t first, std::size_t count,
                   Workspace& space) const;
    void convert(const Pass& pass, const std::byte* source, std::byte* target, std::size_t count) const;
    void run_pass(const Pass& pass, std::size_t count, Workspace& space) const;

    OpChain chain_;
    const Routines& routines_;
    PlaneProgram program_;
    std::size_t source_size_;  ///< Of a sample.
    std::size_t target_size_;
    std::size_t chunk_ = 0;    ///< In pixels.
    std::vector<bool> reads_;  ///< For each source channel, whether anything does.
    bool is_straight_ =
        false;  ///< Whether it is a single conversion of a single channel, which needs no chunks.
    std::vector<float> tables_;
    std::vector<ByteTable> byte_tables_;  ///< For each target channel that is translated.
};

}  // namespace pixweld::cpu
