// The random choices that scenarios are made of: types, formats, borders and steps. Seeds must keep giving
// the same scenarios, or scripts/fingerprint cannot compare two builds.
#pragma once

#include "oracle/oracle.hpp"
#include "support/test_image.hpp"

namespace support {

template <class Value>
Value one_of(Random& random, std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
}

pixweld::SampleType random_type(Random& random);

/// A one-pixel image with random channels and alpha. Applying steps to it tracks how they change the
/// channels.
oracle::Image random_shape(Random& random, std::initializer_list<int> color_counts);

/// A random interleaved format with the channels of `shape`.
pixweld::Format format_for(Random& random, const oracle::Pixel& shape, pixweld::SampleType type);

/// Appends `count` random steps that are valid for `shape`, and applies them to it.
void add_pointwise_steps(Random& random, std::size_t count, std::vector<oracle::Step>& steps,
                         oracle::Image& shape);

oracle::BorderSpec random_border(Random& random);
oracle::Step random_rank(Random& random, const oracle::BorderSpec& border);
oracle::Step random_filter(Random& random, const oracle::BorderSpec& border);

}  // namespace support
