// Stored pixels as a person reads them: interleaved, with red first.
#pragma once

#include <string>
#include <vector>

#include "core/interval.hpp"
#include "core/views.hpp"

namespace pixweld::cli {

/// `format` itself, unless it is one that only frames have.
Format plain_format(const Format& format);

Image plain_copy(const ConstView& frame, int threads);

/// Of a plain image.
template <class Data>
BasicView<Data> rectangle_of(BasicView<Data> view, Interval columns, Interval rows) {
    const auto pixel_size = static_cast<std::int64_t>(view.format.pixel_size());
    view.data = row_of(view, rows.begin) + columns.begin * pixel_size;
    view.width = columns.size();
    view.height = rows.size();
    return view;
}

/// The samples of the first pixel of a plain image, as numbers or as "nodata".
std::vector<std::string> spell_pixel(const ConstView& image);

/// Such as "3 × u8" or "4 × u16 with alpha".
std::string describe_samples(const Format& format);

}  // namespace pixweld::cli
