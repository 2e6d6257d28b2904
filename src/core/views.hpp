// Arithmetic on views whose pitch has been filled in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pixweld/image.hpp"

namespace pixweld {

template <class Data>
std::ptrdiff_t row_size(const BasicView<Data>& view) {
    return view.width * static_cast<std::ptrdiff_t>(view.format.pixel_size());
}

template <class Data>
std::size_t packed_size(const BasicView<Data>& view) {
    return static_cast<std::size_t>(row_size(view) * view.height);
}

template <class Data>
bool is_packed(const BasicView<Data>& view) {
    return view.height == 1 || view.pitch == row_size(view);
}

template <class Data>
auto* row_of(const BasicView<Data>& view, std::int64_t y) {
    using Byte = std::conditional_t<std::is_const_v<Data>, const std::byte, std::byte>;
    return static_cast<Byte*>(view.data) + y * view.pitch;
}

template <class Data>
BasicView<Data> rows_of(BasicView<Data> view, std::int64_t first, std::int64_t count) {
    view.data = row_of(view, first);
    view.height = count;
    return view;
}

/// One image on its way through a plan. Both views are valid and not empty.
struct Task {
    ConstView input;
    View output;

    /// At most `count` rows.
    Task rows(std::int64_t first, std::int64_t count) const {
        if (count > input.height - first) count = input.height - first;
        return {rows_of(input, first, count), rows_of(output, first, count)};
    }
};

}  // namespace pixweld
