// NumPy's arrays.
#pragma once

#include "codecs/codec.hpp"
#include "platform/files.hpp"

namespace pixweld::npy {

/// Without `axes`, it takes (height, width) and (height, width, channels), unless the shape suggests another
/// order. It goes through 64-bit integers first, to choose a type.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file,
                                    std::optional<Axes> axes = {});

/// Takes any type and any channels, and pages that are all alike.
std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Findings& findings);

/// The shape that `open_writer` gives the array, from the first page's `storage.axes`.
std::vector<std::int64_t> shape_for(const std::vector<Page>& pages);

}  // namespace pixweld::npy
