// Compiles a pointwise chain into a list of passes over planes of floats. Each pass computes one channel.
//
// A Select costs nothing, and channels that nothing reads are never converted. A plane is reused as soon as
// its value is dead, so that a chunk of pixels stays in the L1 cache.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/plan.hpp"

namespace pixweld::cpu {

struct PlanePass {
    enum class Kind {
        decode,   ///< Converts the stored samples of source channel `channel` to floats.
        look_up,  ///< Like `decode`, but through channel `table` of the chain's lookup table.
        fill,     ///< Sets a plane to one constant.
        tone,
        mix,  ///< Computes one row of a Matrix.
        blend,
        encode,     ///< Converts floats to the stored samples of target channel `channel`.
        rescale,    ///< Decodes source channel `source` and encodes it, in one pass.
        translate,  ///< Like `rescale`, but from u8 to u8 through the lookup table.
    };

    Kind kind;
    std::vector<int> inputs = {};  ///< Plane numbers. Alpha, where a pass needs it, comes last.
    int result = -1;               ///< The plane that the pass writes, or -1 if it stores samples.
    int channel = 0;
    int source = 0;
    int table = 0;
    float gain = 1;                        ///< Applied while encoding.
    const Primitive* primitive = nullptr;  ///< Points into the chain.
    const float* constants = nullptr;

    /// Whether the pass goes from stored samples to stored samples, with no plane of floats.
    bool is_direct() const { return kind == Kind::rescale || kind == Kind::translate; }
    bool stores() const { return kind == Kind::encode || is_direct(); }
};

/// Planes are numbered in this order: the source's channels, the target's channels, the scratch planes.
/// Passes use the first two kinds directly only where they hold float32.
struct PlaneProgram {
    std::vector<PlanePass> passes;
    int scratch_planes = 0;
};

/// The index of `type` in Routines::rescale, or -1 if it has none.
inline int rescaled_index(SampleType type) {
    return type == SampleType::u8 ? 0 : type == SampleType::u16 ? 1 : type == SampleType::f32 ? 2 : -1;
}

/// `chain` must be pointwise, and must outlive the result.
PlaneProgram compile_planes(const OpChain& chain);

}  // namespace pixweld::cpu
