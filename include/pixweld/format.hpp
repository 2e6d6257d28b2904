// How pixels lie in memory.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pixweld {

enum class SampleType { u8, i8, u16, i16, u32, i32, f16, f32, f64 };

enum class Alpha { none, straight, premultiplied };

/// The order of the first three colour channels. Steps always see red first.
enum class ChannelOrder { rgb, bgr };

inline constexpr int max_channels = 256;

/// Interleaved samples in the machine's byte order.
struct Format {
    SampleType type = SampleType::u8;
    int channels = 1;  ///< Alpha included.
    Alpha alpha = Alpha::none;
    int alpha_channel = -1;  ///< Where alpha is, if there is any; -1 for last.
    ChannelOrder order = ChannelOrder::rgb;

    /// One of gray, gray16, grayf32, rgb24, bgr24, rgba, bgra, argb, rgb48 and rgba64. Alpha is straight.
    static Format named(std::string_view name);

    std::size_t pixel_size() const;

    bool operator==(const Format&) const = default;
};

std::size_t size_of(SampleType type);

std::string to_string(SampleType type);
std::string to_string(Alpha alpha);
std::string to_string(const Format& format);

/// The inverses of `to_string`. They throw a UsageError that lists the choices.
SampleType parse_sample_type(std::string_view name);
Alpha parse_alpha(std::string_view name);

}  // namespace pixweld
