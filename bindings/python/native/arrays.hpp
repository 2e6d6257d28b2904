// From DLPack's arrays to the engine's views.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "frames.hpp"

namespace pixweld::python {

/// Whether one may be written is for the Python side to check, as only its own library knows.
using Array = nanobind::ndarray<nanobind::ro>;

inline std::span<const std::int64_t> shape_of(const Array& array) {
    return {array.shape_ptr(), array.ndim()};
}

/// Throws a TypeError if pixweld has no such type.
SampleType element_of(const Array& array);

Memory memory_of(const Array& array);

/// One for each image. Unset if a view cannot express the strides, so that the array must be copied.
std::optional<std::vector<View>> views_of(const Array& array, const Frames& frames);

}  // namespace pixweld::python
