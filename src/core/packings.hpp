// How a format's samples are spread over planes and rows in memory.
//
// A packing is a table of where each sample's bits lie, for formats such as nv12 and v210. The tables are
// types in pixweld/device/packings, and this header gives the host the same facts as values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "pixweld/device/packings/packing.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// The members are documented in pixweld/device/packings/packing.hpp.
struct Packing {
    std::string_view name;
    std::string_view help;
    bool yuv;
    int bits;
    int across;
    int down;
    int row_alignment;
    bool big_endian;
    int planes;
    int group;
    int (*group_size)(int plane);
    device::Field (*field)(int channel, int n);
};

/// All packings, in the order of device::Packings.
std::span<const Packing> packings();

/// How a stored image lays out its samples: interleaved, planar, or by a packing.
///
/// Reading any arrangement gives every pixel all of its channels, with shared chroma repeated. Writing takes
/// shared chroma from the first pixel that shares it, and clips to the packing's bits. If a row's last group
/// of pixels extends beyond the width, its spare samples are written as zero.
struct Arrangement {
    bool planar = false;
    const Packing* packing = nullptr;

    bool is_interleaved() const { return !planar && packing == nullptr; }

    /// An image can be cut only at columns and rows that are multiples of these.
    int column_multiple() const { return packing == nullptr ? 1 : packing->group; }
    int row_multiple() const { return packing == nullptr ? 1 : packing->down; }

    int planes(int channels) const { return packing != nullptr ? packing->planes : planar ? channels : 1; }
};

inline Arrangement arrangement_of(const Format& format) { return {format.planar, format.packing}; }

inline int plane_count(const Format& format) { return arrangement_of(format).planes(format.channels); }

/// The bytes of a row of `plane`, with any padding that belongs to the format.
std::ptrdiff_t plane_row_size(const Format& format, int plane, std::int64_t width);

/// The number of rows of `plane` that belong to the first `rows` rows of the image.
std::int64_t plane_rows(const Format& format, int plane, std::int64_t rows);

/// The mean number of bytes for each pixel, over all planes.
double bytes_per_pixel(const Format& format);

}  // namespace pixweld
