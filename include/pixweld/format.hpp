// `Format` describes how pixels are stored in memory and what their samples mean. All types here are plain
// values. docs/pipelines.md lists the named formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pixweld/export.h"

namespace pixweld {

/// The type of one channel's value: an unsigned integer, a signed integer or a float of so many bits.
enum class SampleType { u8, i8, u16, i16, u32, i32, f16, f32, f64 };

/// Whether there is an alpha channel, and whether the colours have been multiplied by it.
enum class Alpha { none, straight, premultiplied };

/// The order in which the first three colour channels are stored. Steps always see red first.
enum class ChannelOrder { rgb, bgr, gbr };

/// The position of an unused sample in each pixel, such as the fourth byte of `bgr0`. It is ignored on
/// reading. It is written with the value of opaque alpha, because many programs take it for alpha.
enum class Padding { none, first, last };

enum class YuvMatrix { bt601, bt709, bt2020 };

enum class YuvRange { limited, full };

/// How subsampled chroma is upsampled on reading and downsampled on writing. `automatic` is `linear`, except
/// that it skips the filtering when both formats have the same subsampling and siting and the steps keep the
/// pixels that share a chroma sample together.
enum class ChromaFilter { linear, nearest, automatic };

/// The position of a subsampled chroma sample among the pixels that share it. `left` is at the left column
/// and halfway down, as in MPEG-2 and H.264.
enum class ChromaSiting { left, center, top_left };

/// How to interpret the samples of a YUV format.
struct Yuv {
    YuvMatrix matrix = YuvMatrix::bt709;
    YuvRange range = YuvRange::limited;
    ChromaFilter chroma = ChromaFilter::automatic;
    ChromaSiting siting = ChromaSiting::left;

    bool operator==(const Yuv&) const = default;
};

/// The byte layout of a packed or subsampled format. It is opaque, and Format::named supplies it.
struct Packing;

inline constexpr int max_channels = 256;

/// A pixel format. Samples are in the machine's byte order, and are interleaved unless `planar` or `packing`
/// says otherwise.
struct Format {
    SampleType type = SampleType::u8;
    int channels = 1;  ///< Including alpha and padding.
    Alpha alpha = Alpha::none;
    int alpha_channel = -1;  ///< The index of the alpha channel, if there is one; -1 for the last.
    ChannelOrder order = ChannelOrder::rgb;
    bool planar = false;  ///< Each channel has a plane of its own.

    /// Set by `named` for YUV formats and x2rgb10. The members above then describe the unpacked samples, and
    /// must not be changed.
    const Packing* packing = nullptr;
    Yuv yuv = {};

    /// The value of samples that hold no data. It may be NaN. Such samples stay nodata in the result, and no
    /// valid sample is turned into this value.
    std::optional<double> nodata = std::nullopt;

    /// For u16, the number of low bits in use, from 9 to 15, such as 12 for a 12-bit camera; 0 for all.
    int bits = 0;
    /// The stored value that means full intensity (1.0). With 0, it is the largest value of an integer type,
    /// or 1.0 for a float.
    double white = 0;
    bool cmyk = false;  ///< The first four colour channels are inks, which steps see as 1 - ink.
    /// An unused sample. It counts among `channels`, but steps do not see it.
    Padding padding = Padding::none;

    /// The format with a name such as rgb24, bgra, rgbpf32 or nv12. `describe_formats` lists the names. Any
    /// alpha is straight. Throws a UsageError for an unknown name.
    PIXWELD_API static Format named(std::string_view name);

    PIXWELD_API bool is_yuv() const;

    /// The bytes that one pixel's samples would take if they were interleaved.
    PIXWELD_API std::size_t pixel_size() const;

    /// The bytes of an image whose rows and planes follow each other without a gap.
    PIXWELD_API std::size_t size_in_bytes(std::int64_t width, std::int64_t height) const;

    PIXWELD_API bool operator==(const Format& other) const;
};

/// The bytes of one sample.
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
