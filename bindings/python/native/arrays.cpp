#include "arrays.hpp"

#include <cstdlib>

#include "core/views.hpp"

namespace pixweld::python {
namespace {

/// The stride of `axis` in bytes. An axis that is missing (-1) or has length 1 has no meaningful stride, so
/// `wanted` is returned for it.
std::ptrdiff_t stride_of(const Array& array, int axis, std::ptrdiff_t wanted) {
    if (axis < 0 || array.shape(axis) == 1) return wanted;
    return array.stride(axis) * static_cast<std::ptrdiff_t>(array.itemsize());
}

/// Whether the axes from `first` on are contiguous in C order.
bool is_contiguous(const Array& array, int first) {
    auto wanted = static_cast<std::ptrdiff_t>(array.itemsize());
    for (int axis = static_cast<int>(array.ndim()) - 1; axis >= first; --axis) {
        if (stride_of(array, axis, wanted) != wanted) return false;
        wanted *= array.shape_ptr()[axis];
    }
    return true;
}

/// Sets the pitches of a view of a packed or YUV format, whose axes start at `first`. Returns false if a view
/// cannot express the array's strides.
bool set_packed_pitches(View& view, const Array& array, int first) {
    if (is_contiguous(array, first)) return true;
    // A video decoder's surface has padded rows, which one pitch can express if all planes have rows of one
    // size.
    const std::ptrdiff_t row = row_size(view);
    for (int plane = 1; plane < plane_count(view.format); ++plane) {
        if (plane_row_size(view.format, plane, view.width) != row) return false;
    }
    view.pitch = view.planes[0].pitch = view.planes[1].pitch = stride_of(array, first, row);
    return is_contiguous(array, first + 1) && view.pitch >= row &&
           array.shape(first) * static_cast<std::size_t>(row) == contiguous_size(view);
}

/// Sets the pitch and planes of a view whose array has axes for rows, columns and channels, and decides from
/// the strides whether it is planar. Returns false if a view cannot express the strides.
bool set_plain_pitches(View& view, const Array& array, const ArrayLayout& layout) {
    const auto sample = static_cast<std::ptrdiff_t>(array.itemsize());
    const std::ptrdiff_t pixel = sample * view.format.channels;
    const std::ptrdiff_t channel_stride = stride_of(array, layout.channel_axis, sample);
    view.format.planar = channel_stride != sample || stride_of(array, layout.row_axis + 1, pixel) != pixel;
    if (view.format.planar && stride_of(array, layout.row_axis + 1, sample) != sample) return false;
    view.pitch = stride_of(array, layout.row_axis, row_size(view));
    for (int plane = 1; plane < std::min(plane_count(view.format), 3); ++plane)
        view.planes[plane - 1] = {bytes_at(view.data) + plane * channel_stride, view.pitch};
    return std::abs(view.pitch) >= row_size(view);
}

}  // namespace

SampleType element_type_of(const Array& array) {
    using enum SampleType;
    using Code = nanobind::dlpack::dtype_code;
    const nanobind::dlpack::dtype dtype = array.dtype();
    const auto code = static_cast<Code>(dtype.code);
    const int bits = dtype.lanes == 1 ? dtype.bits : 0;
    if (code == Code::UInt || code == Code::Int) {
        if (bits == 8) return code == Code::UInt ? u8 : i8;
        if (bits == 16) return code == Code::UInt ? u16 : i16;
        if (bits == 32) return code == Code::UInt ? u32 : i32;
    }
    if (code == Code::Float && (bits == 16 || bits == 32 || bits == 64))
        return bits == 16 ? f16 : bits == 32 ? f32 : f64;
    throw nanobind::type_error("the array's type is none of pixweld's");
}

Memory memory_of(const Array& array) {
    namespace device = nanobind::device;
    switch (array.device_type()) {
        case device::cpu::value: return Memory::host;
        case device::cuda_host::value: return Memory::pinned;
        case device::cuda::value:
        case device::cuda_managed::value: return Memory::device;
        default: throw UsageError("the array is neither on the CPU nor on an NVIDIA GPU");
    }
}

std::optional<std::vector<View>> views_of(const Array& array, const ArrayLayout& layout) {
    std::vector<View> views;
    if (array.size() == 0) return views;
    if (array.data_handle() == nullptr) throw UsageError("the array has no memory: its pointer is null");
    views.reserve(static_cast<std::size_t>(layout.count()));
    auto* const first = static_cast<std::byte*>(const_cast<void*>(array.data()));
    for (std::int64_t n = 0; n < layout.count(); ++n) {
        View& view = views.emplace_back(View{first + n * stride_of(array, layout.batched ? 0 : -1, 0),
                                             layout.size.width, layout.size.height, layout.format, 0,
                                             memory_of(array)});
        const bool is_viewable = layout.format.packing != nullptr
                                     ? set_packed_pitches(view, array, layout.batched ? 1 : 0)
                                     : set_plain_pitches(view, array, layout);
        if (!is_viewable) return std::nullopt;
    }
    return views;
}

}  // namespace pixweld::python
