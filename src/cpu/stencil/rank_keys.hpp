// Between the samples of a rank filter and the keys that its routines compare: see ranks.inl.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cpu/stencil/stencil_spec.hpp"

namespace pixweld::cpu {

class RankKeys {
public:
    /// For any other filter, the keys are the samples.
    RankKeys(const StencilSpec& spec, const Routines& routines);

    // In place. `count` is a multiple of `granule`.
    void from_samples(std::byte* plane, std::size_t count) const;
    void to_samples(std::byte* plane, std::size_t count) const;

private:
    Routines::Rekey* to_keys_ = nullptr;
    Routines::Rekey* from_keys_ = nullptr;
    Routines::MoveKey* move_key_ = nullptr;
    bool has_doubles_ = false;

    // The keys that holes would have by their value, and the one that they get.
    std::uint64_t own_key_ = 0;
    std::uint64_t first_key_ = 1;
    std::uint64_t last_key_ = 0;
    std::uint64_t losing_key_ = 0;
};

}  // namespace pixweld::cpu
