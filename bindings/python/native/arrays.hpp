// Makes the engine's views from DLPack arrays, without copying. A view is valid only while its Array lives.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "array_layout.hpp"

namespace pixweld::python {

/// An array of any library. It is imported as read-only even for output: only its own library knows whether
/// it may be written, so the Python side checks that.
using Array = nanobind::ndarray<nanobind::ro>;

inline std::span<const std::int64_t> shape_of(const Array& array) {
    return {array.shape_ptr(), array.ndim()};
}

/// The array's sample type. Throws a TypeError if pixweld has no such type.
SampleType element_type_of(const Array& array);

Memory memory_of(const Array& array);

/// One view for each image of the array. Unset if views cannot express its strides; the caller must then copy
/// the array.
std::optional<std::vector<View>> views_of(const Array& array, const ArrayLayout& layout);

}  // namespace pixweld::python
