#include "core/packings.hpp"

#include "core/numbers.hpp"
#include "pixweld/device/packings/all.hpp"

namespace pixweld {
namespace {

template <class... All>
constexpr auto describe_packings(device::PackingList<All...> /*list*/) {
    return std::array{Packing{All::name, All::help, All::yuv, All::bits, All::across, All::down,
                              All::row_alignment, All::big_endian, All::planes, All::group, All::group_size,
                              All::field}...};
}

constexpr std::array all_packings = describe_packings(device::Packings{});

}  // namespace

std::span<const Packing> packings() { return all_packings; }

std::ptrdiff_t plane_row_size(const Format& format, int plane, std::int64_t width) {
    if (const Packing* packing = format.packing) {
        return device::packed_row_size(packing->planes, packing->group, packing->group_size(plane),
                                       packing->row_alignment, plane, width);
    }
    return width * static_cast<std::ptrdiff_t>(format.planar ? size_of(format.type) : format.pixel_size());
}

std::int64_t plane_rows(const Format& format, int plane, std::int64_t rows) {
    return plane == 0 ? rows : divide_up(rows, arrangement_of(format).row_multiple());
}

double bytes_per_pixel(const Format& format) {
    constexpr std::int64_t side = 3840;  // At this size no packing has a partial group or padding.
    return static_cast<double>(format.size_in_bytes(side, side)) / (side * side);
}

std::size_t Format::size_in_bytes(std::int64_t width, std::int64_t height) const {
    const std::int64_t others =
        (plane_count(*this) - 1) * plane_row_size(*this, 1, width) * plane_rows(*this, 1, height);
    return static_cast<std::size_t>(plane_row_size(*this, 0, width) * height + others);
}

}  // namespace pixweld
