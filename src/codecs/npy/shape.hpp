// Interprets the axes of an array as pages, rows, columns and channels.
#pragma once

#include "codecs/npy/header.hpp"
#include "codecs/page.hpp"

namespace pixweld::npy {

/// An array's dimensions as pages. A missing axis has the length 1.
struct Shape {
    std::uint64_t pages = 1;
    std::uint64_t height = 1;
    std::uint64_t width = 1;
    std::uint64_t channels = 1;
    ArrayAxes axes;
};

/// Without `order`, the array is taken as (height, width, channels).
Shape shape_of(const Header& header, std::optional<Axes> order);

/// Why the array cannot be read in that order, with what to do about it. Empty if it can.
std::string unsupported_shape_reason(const Header& header, std::optional<Axes> order);

/// The shape as Python prints it, for messages.
std::string shape_text(const Header& header);

}  // namespace pixweld::npy
