#include "oracle/layout.hpp"

#include <stdexcept>

#include "oracle/samples.hpp"

namespace oracle {
namespace {

using Storage = FormatLayout::Kind;

constexpr FormatLayout::Packed packed_formats[] = {
    {"x2rgb10", Storage::x2rgb10, 10},
    {"yuyv422", Storage::yuyv, 8, 2},
    {"uyvy422", Storage::uyvy, 8, 2},
    {"y210", Storage::yuyv, 10, 2, 1, 6},
    {"v210", Storage::v210, 10, 2},
    {"uyvp", Storage::uyvp, 10, 2},
    {"nv12", Storage::uv_plane, 8, 2, 2},
    {"nv21", Storage::vu_plane, 8, 2, 2},
    {"p010", Storage::uv_plane, 10, 2, 2, 6},
    {"nv16", Storage::uv_plane, 8, 2},
    {"p216", Storage::uv_plane, 16, 2},
    {"yuv420p", Storage::three_planes, 8, 2, 2},
    {"yuv422p", Storage::three_planes, 8, 2},
    {"yuv444p", Storage::three_planes, 8},
    {"yuv420p9", Storage::three_planes, 9, 2, 2},
    {"yuv422p9", Storage::three_planes, 9, 2},
    {"yuv444p9", Storage::three_planes, 9},
    {"yuv420p10", Storage::three_planes, 10, 2, 2},
    {"yuv422p10", Storage::three_planes, 10, 2},
    {"yuv444p10", Storage::three_planes, 10},
    {"yuv420p12", Storage::three_planes, 12, 2, 2},
    {"yuv422p12", Storage::three_planes, 12, 2},
    {"yuv444p12", Storage::three_planes, 12},
    {"yuv420p14", Storage::three_planes, 14, 2, 2},
    {"yuv422p14", Storage::three_planes, 14, 2},
    {"yuv444p14", Storage::three_planes, 14},
    {"yuv420p16", Storage::three_planes, 16, 2, 2},
    {"yuv422p16", Storage::three_planes, 16, 2},
    {"yuv444p16", Storage::three_planes, 16},
};

FormatLayout::Packed packed_of(const pixweld::Format& format) {
    if (format.packing == nullptr) return {.kind = format.planar ? Storage::planar : Storage::interleaved};
    const std::string name = to_string(format);
    for (const FormatLayout::Packed& packed : packed_formats) {
        if (name == packed.name) return packed;
    }
    throw std::logic_error("the oracle does not know " + name);
}

/// How many groups of `size` are needed for `count` items.
std::int64_t groups_of(std::int64_t size, std::int64_t count) { return (count + size - 1) / size; }

}  // namespace

std::vector<std::string> packed_format_names() {
    std::vector<std::string> names;
    for (const FormatLayout::Packed& packed : packed_formats) names.emplace_back(packed.name);
    return names;
}

std::vector<std::string> format_names() {
    std::vector<std::string> names = packed_format_names();
    names.insert(names.begin(),
                 {"gray",  "gray9",  "gray10", "gray12", "gray14", "gray16",  "grayf32", "rgb24",
                  "bgr24", "rgba",   "bgra",   "argb",   "rgb0",   "bgr0",    "0rgb",    "0bgr",
                  "rgb48", "rgba64", "gbrp",   "rgbp",   "bgrp",   "rgbpf32", "rgbpf16"});
    return names;
}

FormatLayout::FormatLayout(const pixweld::Format& format)
    : packed(packed_of(format)),
      type_(format.type),
      channels_(format.channels),
      used_bits_(is_packed() ? packed.bits : format.bits),
      size_(is_packed() ? (packed.bits + 7) / 8 : static_cast<int>(size_of(format.type))) {}

double FormatLayout::white() const { return used_bits_ != 0 ? (1 << used_bits_) - 1 : oracle::white(type_); }

int FormatLayout::planes() const {
    switch (packed.kind) {
        case Kind::planar: return channels_;
        case Kind::uv_plane:
        case Kind::vu_plane: return 2;
        case Kind::three_planes: return 3;
        default: return 1;
    }
}

std::int64_t FormatLayout::row_size(int plane, std::int64_t width) const {
    const std::int64_t chroma = groups_of(packed.chroma_step_x, width);
    switch (packed.kind) {
        case Kind::interleaved: return width * channels_ * size_;
        case Kind::x2rgb10: return width * 4;
        case Kind::yuyv:
        case Kind::uyvy: return chroma * 4 * size_;
        case Kind::v210: return groups_of(48, width) * 128;
        case Kind::uyvp: return chroma * 5;
        case Kind::uv_plane:
        case Kind::vu_plane: return (plane == 0 ? width : 2 * chroma) * size_;
        default: return (plane == 0 ? width : chroma) * size_;
    }
}

std::int64_t FormatLayout::rows(int plane, std::int64_t height) const {
    return plane == 0 ? height : groups_of(packed.chroma_step_y, height);
}

FormatLayout::Location FormatLayout::location_of(int channel, std::int64_t x, std::int64_t y) const {
    const int shift = packed.spare_low_bits;
    // The sample's index in the sequence U Y V Y.
    const std::int64_t n = channel == 0 ? 2 * x + 1 : x / 2 * 4 + (channel == 1 ? 0 : 2);
    const auto in_word = [y](std::int64_t word, std::int64_t bit) {
        return Location{0, y, 4 * word + bit / 8, static_cast<int>(bit % 8)};
    };
    switch (packed.kind) {
        case Kind::interleaved: return {0, y, (x * channels_ + channel) * size_};
        case Kind::x2rgb10: return in_word(x, 20 - 10 * channel);
        // Y U Y V is that sequence with each pair swapped.
        case Kind::yuyv: return {0, y, (n ^ 1) * size_, shift};
        case Kind::uyvy: return {0, y, n * size_};
        case Kind::v210: return in_word(n / 3, n % 3 * 10);
        case Kind::uyvp: return {0, y, n * 10 / 8, static_cast<int>(6 - n * 10 % 8)};
        default: break;
    }
    if (channel == 0) return {0, y, x * size_, shift};
    x /= packed.chroma_step_x;
    y /= packed.chroma_step_y;
    if (packed.kind == Kind::uv_plane) return {1, y, (2 * x + channel - 1) * size_, shift};
    if (packed.kind == Kind::vu_plane) return {1, y, (2 * x + 2 - channel) * size_, shift};
    return {channel, y, x * size_};
}

double FormatLayout::read(const std::byte* address, int shift) const {
    if (packed.bits % 8 == 0) return read_sample(address, type_);
    const int low = packed.kind == Kind::uyvp ? 1 : 0;  // The low byte's offset: only uyvp is big-endian.
    return (static_cast<int>(address[low]) | static_cast<int>(address[1 - low]) << 8) >> shift &
           ((1 << packed.bits) - 1);
}

void FormatLayout::write(std::byte* address, int shift, double value) const {
    if (packed.bits % 8 == 0) return write_sample(address, type_, value);
    const int low = packed.kind == Kind::uyvp ? 1 : 0;  // The low byte's offset: only uyvp is big-endian.
    const int others = (static_cast<int>(address[low]) | static_cast<int>(address[1 - low]) << 8) &
                       ~(((1 << packed.bits) - 1) << shift);
    const int word = others | static_cast<int>(value) << shift;
    address[low] = static_cast<std::byte>(word & 255);
    address[1 - low] = static_cast<std::byte>(word >> 8);
}

}  // namespace oracle
