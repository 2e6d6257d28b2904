// The reader and writer of NumPy's .npy files. See codec.hpp for their contract.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::npy {

/// Without `axes`, it accepts the shapes (height, width) and (height, width, channels), unless the lengths
/// suggest another order. Opening scans all samples of 64-bit integers, to choose a type that holds them.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file,
                                    std::optional<Axes> axes = {});

/// Accepts any sample type and any channels. All pages must have the same size and format.
std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Findings& findings);

/// The shape that `open_writer` gives the array, from the first page's `storage.axes`.
std::vector<std::int64_t> shape_for(const std::vector<Page>& pages);

}  // namespace pixweld::npy
