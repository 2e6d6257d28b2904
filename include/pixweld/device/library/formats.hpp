// Memory formats as types: the compile-time counterpart of pixweld::Format. An option that does not apply to
// its format is a compile error.
#pragma once

#include "pixweld/device/library/basics.hpp"
#include "pixweld/device/library/storage.hpp"
#include "pixweld/device/packings/all.hpp"
#include "pixweld/format.hpp"

namespace pixweld::kernels {

using device::F16, device::F32, device::F64, device::I16, device::I32, device::I8, device::U16, device::U32,
    device::U8;
using pixweld::Alpha, pixweld::ChannelOrder, pixweld::ChromaFilter, pixweld::ChromaSiting, pixweld::YuvMatrix,
    pixweld::YuvRange;

// The names that a packing of your own needs. See packings/packing.hpp.
using device::blue_difference, device::Field, device::luma, device::red_difference, device::RgbPacking,
    device::YuvPacking;

enum class AlphaPlace { last, first };

/// An option for U16 samples that use only their low 9 to 15 bits.
enum class UsedBits : int {};

namespace detail {

/// The code value of full intensity: an integer type's highest value, or 1 for floats.
template <class Sample>
inline constexpr Offset white_of_sample = is_same<Sample, U8>    ? 255
                                          : is_same<Sample, I8>  ? 127
                                          : is_same<Sample, U16> ? 65535
                                          : is_same<Sample, I16> ? 32767
                                          : is_same<Sample, U32> ? 4294967295
                                          : is_same<Sample, I32> ? 2147483647
                                                                 : 1;

/// `StorageType` has the interface of formats/frame.hpp. `SampleType` is void for formats that are made of
/// bit fields.
template <class StorageType, class SampleType, Offset White>
struct FormatBase {
    using Storage = StorageType;
    using Sample = SampleType;
    static constexpr int channels = Storage::channels, planes = Storage::planes;
    static constexpr int group = 1;  ///< A row consists of whole groups of this many pixels.
    static constexpr Offset white = White;
    static constexpr int bits = 0;  ///< The bits of a sample, or 0 if it uses all of its type.
    /// `clips_to_white` says that the sample type could hold more than `white`, as with UsedBits.
    static constexpr bool interleaved = false, is_yuv = false, clips_to_white = false;
    static constexpr Alpha alpha = Alpha::none;
    static constexpr AlphaPlace alpha_place = AlphaPlace::last;
    static constexpr ChannelOrder order = ChannelOrder::rgb;
    static constexpr Yuv yuv = {.chroma = ChromaFilter::linear};

    static_assert(channels >= 1 && channels <= max_pixel_channels, "pixweld: a format has 1 to 32 channels");
};

/// The last of `options` that has the same type as `chosen`, or `chosen` if there is none.
template <class Type, class... Options>
constexpr Type option_or(Type chosen, Options... options) {
    [[maybe_unused]] const auto take = [&chosen](auto option) {
        if constexpr (is_same<decltype(option), Type>) chosen = option;
    };
    (take(options), ...);
    return chosen;
}

template <class Type, class... Types>
inline constexpr bool is_among = (is_same<Type, Types> || ...);

/// Whether With<> may apply an option of this type to the format.
template <class Format, class Option>
inline constexpr bool takes_option =
    is_among<Option, YuvMatrix, YuvRange, ChromaFilter, ChromaSiting> ? Format::is_yuv
    : is_among<Option, Alpha, AlphaPlace, ChannelOrder>
        ? Format::bits == 0 || Format::clips_to_white
        : is_same<Option, UsedBits>&& is_same<typename Format::Sample, U16>;

template <class Format>
inline constexpr int colors_of = Format::channels - (Format::alpha == Alpha::none ? 0 : 1);

/// Whether the format has samples that float32 cannot hold exactly.
template <class Format>
inline constexpr bool is_wide = is_among<typename Format::Sample, U32, I32, F64>;

template <class Format>
concept IsFormat = requires {
    typename Format::Storage;
};

}  // namespace detail

/// Whole samples, with the channels of each pixel next to each other.
template <class Sample, int Channels>
struct Interleaved : detail::FormatBase<device::Plain<Sample, Channels, /*InPlanes=*/false>, Sample,
                                        detail::white_of_sample<Sample>> {
    static constexpr bool interleaved = true;
};

/// Whole samples, with a plane for each channel.
template <class Sample, int Channels>
struct Planar : detail::FormatBase<device::Plain<Sample, Channels, /*InPlanes=*/true>, Sample,
                                   detail::white_of_sample<Sample>> {};

/// Three channels in the bit fields that a packing describes.
template <class PackingType>
struct Packed : detail::FormatBase<device::Packed<PackingType>, void, (1 << PackingType::bits) - 1> {
    using Packing = PackingType;
    static constexpr int group = Packing::group, bits = Packing::bits;
    static constexpr bool is_yuv = Packing::yuv;

    static_assert(
        detail::is_valid_packing<Packing>(),
        "pixweld: the packing breaks a rule of packings/packing.hpp, or has fields that overlap or lie "
        "outside their group");
};

/// Pixels of up to four bytes, which a codec of your own decodes and encodes. See storage.hpp.
template <class Codec>
struct Coded : detail::FormatBase<detail::CodedStorage<Codec>, void, Codec::white> {};

/// `Format` with options changed, in any order: an Alpha, an AlphaPlace, a ChannelOrder, UsedBits, and for
/// YUV a YuvMatrix, a YuvRange, a ChromaFilter and a ChromaSiting. The chroma filter must be linear or
/// nearest. It cannot be automatic, because a kernel may do anything between ingest and exgest.
template <class Format, auto... Options>
struct With : Format {
    static constexpr Alpha alpha = detail::option_or(Format::alpha, Options...);
    static constexpr AlphaPlace alpha_place = detail::option_or(Format::alpha_place, Options...);
    static constexpr ChannelOrder order = detail::option_or(Format::order, Options...);
    static constexpr Yuv yuv = {
        detail::option_or(Format::yuv.matrix, Options...), detail::option_or(Format::yuv.range, Options...),
        detail::option_or(Format::yuv.chroma, Options...), detail::option_or(Format::yuv.siting, Options...)};
    static constexpr int bits = int(detail::option_or(UsedBits{Format::bits}, Options...));
    static constexpr bool clips_to_white = Format::clips_to_white || bits != Format::bits;
    static constexpr detail::Offset white = bits != Format::bits ? (1 << (bits & 15)) - 1 : Format::white;

    static_assert((detail::takes_option<Format, decltype(Options)> && ...) &&
                      (!clips_to_white || (bits >= 9 && bits <= 15)) &&
                      yuv.chroma != ChromaFilter::automatic &&
                      Format::channels - (alpha != Alpha::none) >= (order == ChannelOrder::rgb ? 1 : 3),
                  "pixweld: an option in With<> does not apply to this format");
};

namespace detail {

/// Red, green and blue at the given bit offsets of a word. The fourth byte is unused, and is written as 255.
template <int Red, int Green, int Blue>
struct PaddedCodec {
    static constexpr int size = 4, channels = 3, white = 255;

    static PIXWELD_DEVICE Pixel<3> decode(Word word) {
        return {{float(word >> Red & 255), float(word >> Green & 255), float(word >> Blue & 255)}};
    }
    static PIXWELD_DEVICE Word encode(Pixel<3> pixel) {
        constexpr Word unused = ~(255U << Red | 255U << Green | 255U << Blue);
        return code_of(pixel[0]) << Red | code_of(pixel[1]) << Green | code_of(pixel[2]) << Blue | unused;
    }
    static PIXWELD_DEVICE Word code_of(float value) { return device::round_to_code<0, 255>(value) & 255; }
};

template <int Red, int Green, int Blue>
struct Padded : Coded<PaddedCodec<Red, Green, Blue>> {
    static constexpr int bits = 8;  ///< This makes a texel four separate bytes, as for Bgra.
};

}  // namespace detail

struct Gray8 : Interleaved<U8, 1> {};
struct Gray16 : Interleaved<U16, 1> {};
struct Gray9 : With<Gray16, UsedBits{9}> {};
struct Gray10 : With<Gray16, UsedBits{10}> {};
struct Gray12 : With<Gray16, UsedBits{12}> {};
struct Gray14 : With<Gray16, UsedBits{14}> {};
struct Grayf32 : Interleaved<F32, 1> {};
struct Rgb24 : Interleaved<U8, 3> {};
struct Bgr24 : With<Rgb24, ChannelOrder::bgr> {};
struct Rgba : With<Interleaved<U8, 4>, Alpha::straight> {};
struct Bgra : With<Rgba, ChannelOrder::bgr> {};
struct Argb : With<Rgba, AlphaPlace::first> {};
struct Rgb0 : detail::Padded<0, 8, 16> {};
struct Bgr0 : detail::Padded<16, 8, 0> {};
struct Xrgb : detail::Padded<8, 16, 24> {};  ///< 0rgb
struct Xbgr : detail::Padded<24, 16, 8> {};  ///< 0bgr
struct Rgb48 : Interleaved<U16, 3> {};
struct Rgba64 : With<Interleaved<U16, 4>, Alpha::straight> {};
struct Rgbp : Planar<U8, 3> {};
struct Bgrp : With<Rgbp, ChannelOrder::bgr> {};
struct Gbrp : With<Rgbp, ChannelOrder::gbr> {};
struct Rgbpf16 : Planar<F16, 3> {};
struct Rgbpf32 : Planar<F32, 3> {};
struct X2rgb10 : Packed<device::X2rgb10> {};
struct Yuyv422 : Packed<device::Yuyv422> {};
struct Uyvy422 : Packed<device::Uyvy422> {};
struct Y210 : Packed<device::Y210> {};
struct V210 : Packed<device::V210> {};
struct Uyvp : Packed<device::Uyvp> {};
struct Nv12 : Packed<device::Nv12> {};
struct Nv21 : Packed<device::Nv21> {};
struct P010 : Packed<device::P010> {};
struct Nv16 : Packed<device::Nv16> {};
struct P216 : Packed<device::P216> {};
struct Yuv420p : Packed<device::Yuv420p> {};
struct Yuv422p : Packed<device::Yuv422p> {};
struct Yuv444p : Packed<device::Yuv444p> {};
struct Yuv420p9 : Packed<device::Yuv420p9> {};
struct Yuv422p9 : Packed<device::Yuv422p9> {};
struct Yuv444p9 : Packed<device::Yuv444p9> {};
struct Yuv420p10 : Packed<device::Yuv420p10> {};
struct Yuv422p10 : Packed<device::Yuv422p10> {};
struct Yuv444p10 : Packed<device::Yuv444p10> {};
struct Yuv420p12 : Packed<device::Yuv420p12> {};
struct Yuv422p12 : Packed<device::Yuv422p12> {};
struct Yuv444p12 : Packed<device::Yuv444p12> {};
struct Yuv420p14 : Packed<device::Yuv420p14> {};
struct Yuv422p14 : Packed<device::Yuv422p14> {};
struct Yuv444p14 : Packed<device::Yuv444p14> {};
struct Yuv420p16 : Packed<device::Yuv420p16> {};
struct Yuv422p16 : Packed<device::Yuv422p16> {};
struct Yuv444p16 : Packed<device::Yuv444p16> {};

}  // namespace pixweld::kernels
