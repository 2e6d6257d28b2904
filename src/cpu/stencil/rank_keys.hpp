// Converts between a rank filter's samples and its keys: the unsigned integers, in the same order, that the
// routines in simd/ranks.inl compare. NaN and nodata get the keys at the two ends of the range.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/stencil/stencil_spec.hpp"

namespace pixweld::cpu {

class RankKeys {
public:
    /// If `spec` is not a rank filter, both conversions do nothing.
    RankKeys(const StencilSpec& spec, const Routines& routines);

    // Both convert in place. `count` must be a multiple of `granule`.
    void from_samples(std::byte* plane, std::size_t count) const;
    void to_samples(std::byte* plane, std::size_t count) const;

private:
    Routines::Rekey* to_keys_ = nullptr;
    Routines::Rekey* from_keys_ = nullptr;
    Routines::MoveKey* move_key_ = nullptr;
    bool has_doubles_ = false;

    // By its value, nodata would have the key `own_key_`, or for float64 any from `first_key_` to
    // `last_key_`. It gets `losing_key_` instead, which never wins a minimum or maximum.
    std::uint64_t own_key_ = 0;
    std::uint64_t first_key_ = 1;
    std::uint64_t last_key_ = 0;
    std::uint64_t losing_key_ = 0;
};

}  // namespace pixweld::cpu
