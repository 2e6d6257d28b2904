// Images in a *plain format*: one plane of interleaved samples, with red first and no padding channel or
// packing. Code that inspects or displays pixels handles only these. Every file format is plain, except for
// some formats of video frames.
#pragma once

#include <string>
#include <vector>

#include "core/interval.hpp"
#include "core/views.hpp"

namespace pixweld {

/// The plain format that holds the same samples. It equals `format` unless that is a video format.
Format plain_format(const Format& format);

/// Converts `frame` to its plain format, on the CPU.
Image plain_copy(const ConstView& frame, int threads);

/// A view of a rectangle of a plain image.
template <class Data>
BasicView<Data> rectangle_of(BasicView<Data> view, Interval columns, Interval rows) {
    const auto pixel_size = static_cast<std::int64_t>(view.format.pixel_size());
    view.data = row_of(view, rows.begin) + columns.begin * pixel_size;
    view.width = columns.size();
    view.height = rows.size();
    return view;
}

/// The samples of a plain image's first pixel, each as a number or as "nodata".
std::vector<std::string> pixel_as_text(const ConstView& image);

/// A caption such as "3 × u8" or "4 × u16 with alpha".
std::string describe_samples(const Format& format);

}  // namespace pixweld
