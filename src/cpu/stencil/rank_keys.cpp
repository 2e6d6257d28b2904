#include "cpu/stencil/rank_keys.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "core/formats.hpp"
#include "core/samples.hpp"
#include "pixweld/device/formats/keys.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::uint64_t top_key = ~std::uint64_t{0};

std::uint64_t key_of_double(double number) {
    return device::key_of_sample<device::F64>(std::bit_cast<std::uint64_t>(number));
}

}  // namespace

RankKeys::RankKeys(const StencilSpec& spec, const Routines& routines) {
    const Stencil& stencil = spec.stencil;
    if (!stencil.is_rank()) return;
    const std::size_t size = size_of(spec.input);
    const Routines::Ranks& ranks = routines.ranks[std::countr_zero(size)];
    const bool is_minimum = stencil.kind == Stencil::Kind::minimum;
    losing_key_ = is_minimum ? top_key >> (64 - 8 * size) : 0;
    has_doubles_ = spec.input == SampleType::f64;
    if (is_signed_integer(spec.input)) to_keys_ = from_keys_ = ranks.flip_sign;
    if (spec.input == SampleType::f32) {
        to_keys_ = routines.floats_to_keys[is_minimum];
        from_keys_ = routines.keys_to_floats;
    }

    if (!stencil.nodata_samples) return;
    if (has_doubles_) {
        own_key_ = key_of_double(stencil.nodata_samples->value);
        first_key_ = key_of_double(stencil.nodata_samples->lowest);
        last_key_ = key_of_double(stencil.nodata_samples->highest);
        return;
    }
    alignas(granule) std::array<std::byte, granule * sizeof(float)> nodata{};
    store_samples(spec.input, {&stencil.nodata_samples->value, 1}, nodata.data());
    from_samples(nodata.data(), granule);
    std::memcpy(&own_key_, nodata.data(), size);
    if (own_key_ != losing_key_) move_key_ = ranks.move_key;
}

void RankKeys::from_samples(std::byte* plane, std::size_t count) const {
    if (to_keys_ != nullptr) to_keys_(plane, count);
    if (move_key_ != nullptr) move_key_(plane, count, own_key_, losing_key_);
    if (!has_doubles_) return;
    // No float64 number has the lowest or the highest key, so nodata and NaN can take those without shifting
    // others.
    const std::uint64_t first = first_key_, last = last_key_, losing = losing_key_;
    for (std::uint64_t& sample : std::span(reinterpret_cast<std::uint64_t*>(plane), count)) {
        const std::uint64_t key = device::key_of_sample<device::F64>(sample);
        sample = key >= first && key <= last ? losing : key == top_key ? ~losing : key;
    }
}

void RankKeys::to_samples(std::byte* plane, std::size_t count) const {
    if (move_key_ != nullptr) move_key_(plane, count, losing_key_, own_key_);
    if (from_keys_ != nullptr) from_keys_(plane, count);
    if (!has_doubles_) return;
    const std::uint64_t losing = losing_key_, own = own_key_;
    for (std::uint64_t& key : std::span(reinterpret_cast<std::uint64_t*>(plane), count))
        key = device::sample_of_key<device::F64>(key == losing ? own : key);
}

}  // namespace pixweld::cpu
