// The host's view of device::Packings, and of how a format spreads over planes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "pixweld/device/packings/packing.hpp"
#include "pixweld/format.hpp"

namespace pixweld {

/// See pixweld/device/packings/packing.hpp.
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

/// In the order of device::Packings.
std::span<const Packing> packings();

/// Where a stored image has its samples. Whatever it is, reading gives every pixel all its channels, with
/// shared chroma repeated. Writing takes shared chroma from the first pixel that shares it, and clips to the
/// packing's bits. Samples beyond the width, in a row's last group, are written as zero.
struct Arrangement {
    bool planar = false;
    const Packing* packing = nullptr;

    bool is_interleaved() const { return !planar && packing == nullptr; }

    /// An image can be cut only at multiples of these.
    int column_multiple() const { return packing == nullptr ? 1 : packing->group; }
    int row_multiple() const { return packing == nullptr ? 1 : packing->down; }

    int planes(int channels) const { return packing != nullptr ? packing->planes : planar ? channels : 1; }
};

inline Arrangement arrangement_of(const Format& format) { return {format.planar, format.packing}; }

inline int plane_count(const Format& format) { return arrangement_of(format).planes(format.channels); }

/// The bytes of a row of `plane`, with any padding that belongs to the format.
std::ptrdiff_t plane_row_size(const Format& format, int plane, std::int64_t width);

/// The rows of `plane` that the first `rows` of the image have.
std::int64_t plane_rows(const Format& format, int plane, std::int64_t rows);

/// On average, over all planes.
double bytes_per_pixel(const Format& format);

}  // namespace pixweld
