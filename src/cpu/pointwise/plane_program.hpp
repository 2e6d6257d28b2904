// A kernel as a list of passes over planes of floats, each of which makes one channel.
//
// Selections cost nothing, channels that nobody reads are never converted, and a plane is used again as soon
// as its value is dead, so that a chunk stays in the first-level cache.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/plan.hpp"

namespace pixweld::cpu {

struct Pass {
    enum class Kind {
        decode,   ///< From the stored samples of `channel`.
        look_up,  ///< The same through the kernel's table, whose channel is `table`.
        fill,
        tone,
        mix,
        blend,
        encode,     ///< To the stored samples of `channel`.
        rescale,    ///< The same straight from the stored samples of `source`.
        translate,  ///< The same from bytes to bytes, through the table.
    };

    Kind kind;
    std::vector<int> inputs = {};  ///< Planes. Alpha, where a pass needs it, comes last.
    int result = -1;
    int channel = 0;
    int source = 0;
    int table = 0;
    float gain = 1;                        ///< Applied while encoding.
    const Primitive* primitive = nullptr;  ///< Points into the kernel.
    const float* constants = nullptr;

    bool is_straight() const { return kind == Kind::rescale || kind == Kind::translate; }
    bool stores() const { return kind == Kind::encode || is_straight(); }
};

/// The first planes are the source's channels, and the next the target's. Passes use them directly where they
/// hold float32. The scratch planes follow.
struct PlaneProgram {
    std::vector<Pass> passes;
    int scratch_planes = 0;
};

/// The place of a type in Routines::rescale, or -1.
inline int rescaled_index(SampleType type) {
    return type == SampleType::u8 ? 0 : type == SampleType::u16 ? 1 : type == SampleType::f32 ? 2 : -1;
}

/// `kernel` must outlive the result.
PlaneProgram compile_planes(const OpChain& chain);

}  // namespace pixweld::cpu
