// Where each memory format has its samples, from the formats' published descriptions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pixweld/format.hpp"

namespace oracle {

/// The formats that are neither interleaved nor planar samples of a whole type.
std::vector<std::string> packed_format_names();

std::vector<std::string> format_names();

/// Channels count in their stored order, but those of a packed format are Y, U, V or R, G, B.
class Layout {
public:
    enum class Kind {
        interleaved,
        planar,
        x2rgb10,
        yuyv,
        uyvy,
        v210,
        uyvp,
        uv_plane,
        vu_plane,
        three_planes
    };

    struct Packed {
        const char* name = "";
        Kind kind = Kind::interleaved;
        int bits = 0;
        int across = 1;  ///< Pixels that share chroma.
        int down = 1;
        int spare_low_bits = 0;
    };

    struct Place {
        int plane;
        std::int64_t row;
        std::int64_t byte;
        int shift = 0;
    };

    explicit Layout(const pixweld::Format& format);

    bool is_packed() const { return packed.bits != 0; }
    bool is_yuv() const { return is_packed() && packed.kind != Kind::x2rgb10; }

    /// The stored value that means 1.
    double white() const;

    int planes() const;
    std::int64_t row_size(int plane, std::int64_t width) const;
    std::int64_t rows(int plane, std::int64_t height) const;

    /// Pixels that share a sample get the same place.
    Place place_of(int channel, std::int64_t x, std::int64_t y) const;

    /// In code values. `address` is that of the place's byte.
    double read(const std::byte* address, int shift) const;
    void write(std::byte* address, int shift, double value) const;

    Packed packed;

private:
    pixweld::SampleType type_;
    int channels_;
    int used_bits_;  ///< 0 if they are all those of the type.
    int size_;       ///< Of a sample's type.
};

}  // namespace oracle
