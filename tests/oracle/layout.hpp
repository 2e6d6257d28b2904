// Where each memory format stores its samples. This is written from the formats' published descriptions, and
// does not use pixweld's tables of packings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "pixweld/format.hpp"

namespace oracle {

/// The names of the packed formats: those that are not simply interleaved or planar samples of one type.
std::vector<std::string> packed_format_names();

std::vector<std::string> format_names();

/// Locates, reads and writes the samples of a format. Channels are numbered in their stored order, but those
/// of a packed format are Y, U, V or R, G, B.
class FormatLayout {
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
        int bits = 0;           ///< The bits of a sample, or 0 if the format is not packed.
        int chroma_step_x = 1;  ///< How many pixels of a row share a chroma sample.
        int chroma_step_y = 1;
        int spare_low_bits = 0;
    };

    struct Location {
        int plane;
        std::int64_t row;
        std::int64_t byte;
        int shift = 0;  ///< The position of the sample's lowest bit in the 16 bits that start at `byte`.
    };

    explicit FormatLayout(const pixweld::Format& format);

    bool is_packed() const { return packed.bits != 0; }
    bool is_yuv() const { return is_packed() && packed.kind != Kind::x2rgb10; }

    /// The stored value that means 1.
    double white() const;

    int planes() const;
    std::int64_t row_size(int plane, std::int64_t width) const;
    std::int64_t rows(int plane, std::int64_t height) const;

    /// Pixels that share a chroma sample get the same location for it.
    Location location_of(int channel, std::int64_t x, std::int64_t y) const;

    /// Reads a code value. `address` points to the location's byte.
    double read(const std::byte* address, int shift) const;
    void write(std::byte* address, int shift, double value) const;

    Packed packed;

private:
    pixweld::SampleType type_;
    int channels_;
    int used_bits_;  ///< 0 if a sample uses all bits of its type.
    int size_;       ///< The size of the sample type in bytes.
};

}  // namespace oracle
