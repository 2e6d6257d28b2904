// How pixels lie in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pixweld/export.h"

namespace pixweld {

enum class SampleType { u8, i8, u16, i16, u32, i32, f16, f32, f64 };

enum class Alpha { none, straight, premultiplied };

/// The order of the first three colour channels. Steps always see red first.
enum class ChannelOrder { rgb, bgr, gbr };

/// Where a pixel has a sample that means nothing, as the fourth byte of `bgr0`. The sample is ignored on
/// reading. It is written with the value of opaque alpha, since many programs take it for alpha.
enum class Padding { none, first, last };

enum class YuvMatrix { bt601, bt709, bt2020 };

enum class YuvRange { limited, full };

/// How chroma that several pixels share is spread on reading and gathered on writing. `automatic` is
/// `linear`, except that it does not filter where the steps keep those pixels together from one format to
/// another of the same subsampling and siting.
enum class ChromaFilter { linear, nearest, automatic };

/// Where such chroma lies among its pixels. `left` is halfway down, as in MPEG-2 and H.264.
enum class ChromaSiting { left, center, top_left };

/// What the samples of a YUV format mean.
struct Yuv {
    YuvMatrix matrix = YuvMatrix::bt709;
    YuvRange range = YuvRange::limited;
    ChromaFilter chroma = ChromaFilter::automatic;
    ChromaSiting siting = ChromaSiting::left;

    bool operator==(const Yuv&) const = default;
};

struct Packing;

inline constexpr int max_channels = 256;

/// Samples are in the machine's byte order, and interleaved unless `planar` or `packing` says otherwise.
struct Format {
    SampleType type = SampleType::u8;
    int channels = 1;  ///< Alpha included.
    Alpha alpha = Alpha::none;
    int alpha_channel = -1;  ///< Where alpha is, if there is any; -1 for last.
    ChannelOrder order = ChannelOrder::rgb;
    bool planar = false;  ///< Each channel has a plane of its own.

    /// Set by `named` for YUV and x2rgb10. The members above then describe the unpacked samples, and must
    /// stay as they are.
    const Packing* packing = nullptr;
    Yuv yuv = {};

    /// Marks the samples that hold no data, and may be NaN. They stay so, and no valid sample becomes one.
    std::optional<double> nodata = std::nullopt;

    int bits = 0;       ///< For u16 that uses only its low 9 to 15 bits, as a 12-bit camera's does.
    double white = 0;   ///< The stored value that means 1; 0 for the largest integer, or for 1.0.
    bool cmyk = false;  ///< The first four colour channels are inks, which steps see as 1 - ink.
    Padding padding = Padding::none;  ///< It counts among `channels`, but steps do not see it.

    /// Such as rgb24, bgra, rgbpf32 or nv12: `describe_formats` lists them. Alpha is straight.
    PIXWELD_API static Format named(std::string_view name);

    PIXWELD_API bool is_yuv() const;

    /// The bytes of a pixel's samples, were they interleaved.
    PIXWELD_API std::size_t pixel_size() const;

    /// Of an image whose rows and planes follow each other without a gap.
    PIXWELD_API std::size_t size_in_bytes(std::int64_t width, std::int64_t height) const;

    PIXWELD_API bool operator==(const Format& other) const;
};

PIXWELD_API std::size_t size_of(SampleType type);

PIXWELD_API std::string to_string(SampleType type);
PIXWELD_API std::string to_string(Alpha alpha);
PIXWELD_API std::string to_string(YuvMatrix matrix);
PIXWELD_API std::string to_string(YuvRange range);
PIXWELD_API std::string to_string(ChromaFilter filter);
PIXWELD_API std::string to_string(ChromaSiting siting);
PIXWELD_API std::string to_string(const Format& format);

/// The inverses of `to_string`. They throw a UsageError that lists the choices.
PIXWELD_API SampleType parse_sample_type(std::string_view name);
PIXWELD_API Alpha parse_alpha(std::string_view name);
PIXWELD_API YuvMatrix parse_yuv_matrix(std::string_view name);
PIXWELD_API YuvRange parse_yuv_range(std::string_view name);
PIXWELD_API ChromaFilter parse_chroma_filter(std::string_view name);

}  // namespace pixweld
