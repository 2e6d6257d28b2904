// Helpers for image views, and Task, the pair of views that a backend works on.
//
// All of them expect a view whose pitches and planes have been filled in: see runtime/tasks.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "core/packings.hpp"
#include "pixweld/image.hpp"

namespace pixweld {

/// `data` as a pointer to bytes, which is const if `data` is.
template <class Data>
auto* bytes_at(Data* data) {
    return static_cast<std::conditional_t<std::is_const_v<Data>, const std::byte, std::byte>*>(data);
}

/// The bytes in a row of the first plane.
template <class Data>
std::ptrdiff_t row_size(const BasicView<Data>& view) {
    return plane_row_size(view.format, 0, view.width);
}

template <class Data>
auto* row_of(const BasicView<Data>& view, std::int64_t y) {
    return bytes_at(view.data) + y * view.pitch;
}

template <class Data>
Size size_of(const BasicView<Data>& view) {
    return {view.width, view.height};
}

/// The number of pixels, for estimates. It is a double because the product could overflow an integer.
inline double area_of(Size size) {
    return static_cast<double>(size.width) * static_cast<double>(size.height);
}

/// The bytes that the image would take without gaps between its rows and planes.
template <class Data>
std::size_t contiguous_size(const BasicView<Data>& view) {
    return view.format.size_in_bytes(view.width, view.height);
}

/// The address and the pitch of one plane. A view names only three planes: any further ones follow at the
/// distance between the second and the third, with the pitch of the third.
template <class Data>
BasicPlane<Data> plane_location(const BasicView<Data>& view, int plane) {
    const auto [second, third] = view.planes;
    BasicPlane<Data> location = plane == 0   ? BasicPlane<Data>{view.data, view.pitch}
                                : plane == 1 ? second
                                             : third;
    if (plane > 2)
        location.data = bytes_at(third.data) + (plane - 2) * (bytes_at(third.data) - bytes_at(second.data));
    return location;
}

/// One plane of `view`, as a single-channel image of bytes.
template <class Data>
BasicView<Data> plane_of(const BasicView<Data>& view, int plane) {
    const BasicPlane<Data> location = plane_location(view, plane);
    return {location.data,
            plane_row_size(view.format, plane, view.width),
            plane_rows(view.format, plane, view.height),
            {},
            location.pitch,
            view.memory};
}

/// Whether the view's rows and planes follow each other in memory without gaps.
template <class Data>
bool is_contiguous(const BasicView<Data>& view) {
    if (plane_count(view.format) == 1) return view.height == 1 || view.pitch == row_size(view);
    auto* next = bytes_at(view.data);
    for (int n = 0; n < plane_count(view.format); ++n) {
        const BasicView<Data> plane = plane_of(view, n);
        if (plane.data != next || (plane.height > 1 && plane.pitch != plane.width)) return false;
        next += plane.width * plane.height;
    }
    return true;
}

/// The view of `count` rows from row `first` on, which must be a multiple of the arrangement's
/// `row_multiple`.
template <class Data>
BasicView<Data> rows_of(BasicView<Data> view, std::int64_t first, std::int64_t count) {
    view.data = row_of(view, first);
    for (int n = 1; n < std::min(plane_count(view.format), 3); ++n) {
        BasicPlane<Data>& plane = view.planes[n - 1];
        plane.data = bytes_at(plane.data) + plane_rows(view.format, n, first) * plane.pitch;
    }
    view.height = count;
    return view;
}

/// An image at `data`, without padding.
inline View contiguous_view(void* data, Size size, const Format& format, Memory memory = Memory::host) {
    View view{data, size.width, size.height, format, plane_row_size(format, 0, size.width), memory};
    for (int n = 1; n < std::min(plane_count(format), 3); ++n) {
        const View before = plane_of(view, n - 1);
        view.planes[n - 1] = {row_of(before, before.height), plane_row_size(format, n, size.width)};
    }
    return view;
}

/// A `contiguous_view` with the size and the format of `view`.
template <class Data>
View contiguous_like(const BasicView<Data>& view, void* data, Memory memory) {
    return contiguous_view(data, size_of(view), view.format, memory);
}

/// Copies all planes. The views have the same size and format, and lie in host memory.
inline void copy_rows(const ConstView& source, const View& target) {
    for (int n = 0; n < plane_count(source.format); ++n) {
        const ConstView from = plane_of(source, n);
        const View to = plane_of(target, n);
        for (std::int64_t y = 0; y < from.height; ++y)
            std::memcpy(row_of(to, y), row_of(from, y), static_cast<std::size_t>(from.width));
    }
}

/// One image, or one band of it, for a backend to compute. Both views are valid, not empty, and of full
/// width.
///
/// For a band, the output holds only some rows of the result. The input must then hold those rows' footprint
/// too, so that each end of the input either is the image's edge or is too far away to matter. A band begins
/// at a multiple of its arrangement's `row_multiple`, and ends at such a multiple or at the image's bottom.
struct Task {
    ConstView input;
    View output;
    std::int64_t first_row = 0;  ///< The row of the result that the output starts with.

    /// How many rows of the whole input image lie above and below `input`. A resample needs them to know its
    /// position. For a chain without one they are 0, and `input` counts as the whole image.
    std::int64_t rows_above = 0;
    std::int64_t rows_below = 0;

    Size whole_input() const { return {input.width, rows_above + input.height + rows_below}; }

    /// The task for at most `count` rows of the output. Only for a pointwise chain between interleaved
    /// images: others need `band_of` in ir/regions/band_tasks.hpp.
    Task rows(std::int64_t first, std::int64_t count) const {
        count = std::min(count, output.height - first);
        return {rows_of(input, first_row + first, count), rows_of(output, first, count)};
    }
};

}  // namespace pixweld
