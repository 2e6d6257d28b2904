// Maps U32, I32 and F64 samples to keys and back. Keys are unsigned integers that sort in the same order as
// the samples, so rank filters can compare these types exactly. The CPU backend uses the same keys.
//
// Among doubles, -0 lies below +0, and every NaN has the highest key.
#pragma once

#include "pixweld/device/formats/samples.hpp"

namespace pixweld::device {

template <class Sample>
PIXWELD_DEVICE typename Sample::Raw key_of_sample(typename Sample::Raw raw) {
    if constexpr (is_same<Sample, F64>) {
        constexpr Address sign = Address{1} << 63, infinity = Address{0x7ff} << 52;
        return (raw & ~sign) > infinity ? ~Address{} : raw ^ (-(raw >> 63) | sign);
    } else {
        return is_same<Sample, I32> ? raw ^ sign_bit : raw;
    }
}

template <class Sample>
PIXWELD_DEVICE typename Sample::Raw sample_of_key(typename Sample::Raw key) {
    if constexpr (is_same<Sample, F64>) {
        return key ^ (-(~key >> 63) | Address{1} << 63);
    } else {
        return key_of_sample<Sample>(key);
    }
}

}  // namespace pixweld::device
