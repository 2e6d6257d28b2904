#include "core/formats.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <tuple>
#include <utility>
#include <vector>

#include "core/fork_safety.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

struct TypeProperties {
    std::string_view name;
    std::size_t size;
    double white;
};

constexpr std::array<TypeProperties, 9> types = {{{"u8", 1, 255},
                                                  {"i8", 1, 127},
                                                  {"u16", 2, 65535},
                                                  {"i16", 2, 32767},
                                                  {"u32", 4, 4294967295},
                                                  {"i32", 4, 2147483647},
                                                  {"f16", 2, 1},
                                                  {"f32", 4, 1},
                                                  {"f64", 8, 1}}};

/// An entry of the tables below, each of which is in the order of its enumeration.
struct EnumeratorName {
    std::string_view name;
};

constexpr std::array<EnumeratorName, 3> alphas = {{{"none"}, {"straight"}, {"premultiplied"}}};
constexpr std::array<EnumeratorName, 3> yuv_matrices = {{{"601"}, {"709"}, {"2020"}}};
constexpr std::array<EnumeratorName, 2> yuv_ranges = {{{"limited"}, {"full"}}};
constexpr std::array<EnumeratorName, 3> chroma_filters = {{{"linear"}, {"nearest"}, {"auto"}}};
constexpr std::array<EnumeratorName, 3> chroma_sitings = {{{"left"}, {"center"}, {"top left"}}};
constexpr std::array<EnumeratorName, 3> channel_orders = {{{""}, {", blue first"}, {", green first"}}};
constexpr std::array<EnumeratorName, 3> paddings = {{{""}, {", the first unused"}, {", the last unused"}}};

template <class Table, class Enumeration>
std::string name_in(const Table& table, Enumeration value) {
    return std::string(table.at(static_cast<std::size_t>(value)).name);
}

template <class Table, class Enumeration>
bool is_in(const Table& table, Enumeration value) {
    return static_cast<std::size_t>(value) < table.size();
}

struct NamedFormat {
    std::string_view name;
    Format format;
};

/// Grey with 9 to 15 bits in a u16.
constexpr Format deep_gray(int bits) { return {.type = SampleType::u16, .bits = bits}; }

constexpr Format padded_pixels(ChannelOrder order, Padding padding) {
    return {.channels = 4, .order = order, .padding = padding};
}

constexpr std::array<NamedFormat, 23> plain_formats = {{
    {"gray", {SampleType::u8, 1}},
    {"gray9", deep_gray(9)},
    {"gray10", deep_gray(10)},
    {"gray12", deep_gray(12)},
    {"gray14", deep_gray(14)},
    {"gray16", {SampleType::u16, 1}},
    {"grayf32", {SampleType::f32, 1}},
    {"rgb24", {SampleType::u8, 3}},
    {"bgr24", {SampleType::u8, 3, Alpha::none, -1, ChannelOrder::bgr}},
    {"rgba", {SampleType::u8, 4, Alpha::straight}},
    {"bgra", {SampleType::u8, 4, Alpha::straight, -1, ChannelOrder::bgr}},
    {"argb", {SampleType::u8, 4, Alpha::straight, 0}},
    {"rgb0", padded_pixels(ChannelOrder::rgb, Padding::last)},
    {"bgr0", padded_pixels(ChannelOrder::bgr, Padding::last)},
    {"0rgb", padded_pixels(ChannelOrder::rgb, Padding::first)},
    {"0bgr", padded_pixels(ChannelOrder::bgr, Padding::first)},
    {"rgb48", {SampleType::u16, 3}},
    {"rgba64", {SampleType::u16, 4, Alpha::straight}},
    {"gbrp", {SampleType::u8, 3, Alpha::none, -1, ChannelOrder::gbr, true}},
    {"rgbp", {SampleType::u8, 3, Alpha::none, -1, ChannelOrder::rgb, true}},
    {"bgrp", {SampleType::u8, 3, Alpha::none, -1, ChannelOrder::bgr, true}},
    {"rgbpf32", {SampleType::f32, 3, Alpha::none, -1, ChannelOrder::rgb, true}},
    {"rgbpf16", {SampleType::f16, 3, Alpha::none, -1, ChannelOrder::rgb, true}},
}};

Format packed_format(const Packing& packing, const Yuv& yuv = {}) {
    return {.type = packing.bits > 8 ? SampleType::u16 : SampleType::u8,
            .channels = 3,
            .packing = &packing,
            .yuv = yuv};
}

const std::vector<NamedFormat>& named_formats() {
    return fork_safe_static([] {
        std::vector<NamedFormat> all(plain_formats.begin(), plain_formats.end());
        for (const Packing& packing : packings()) all.push_back({packing.name, packed_format(packing)});
        return all;
    });
}

/// Throws a UsageError that lists the valid names, and calls the unknown one a `what`.
template <class Table>
std::size_t index_by_name(const Table& table, std::string_view name, std::string_view what) {
    for (std::size_t n = 0; n < table.size(); ++n) {
        if (table[n].name == name) return n;
    }
    std::vector<std::string_view> names;
    names.reserve(table.size());
    for (const auto& entry : table) names.push_back(entry.name);
    throw UsageError(fmt::format("unknown {} '{}': use one of {}", what, name, fmt::join(names, ", ")));
}

const TypeProperties& properties_of(SampleType type) { return types.at(static_cast<std::size_t>(type)); }

}  // namespace

Format Format::named(std::string_view name) {
    // FFmpeg's suffix for little-endian is optional.
    if (name.ends_with("le")) name.remove_suffix(2);
    const std::vector<NamedFormat>& all = named_formats();
    return all[index_by_name(all, name, "memory format")].format;
}

std::vector<std::string_view> format_names() {
    std::vector<std::string_view> names;
    for (const NamedFormat& entry : named_formats()) names.push_back(entry.name);
    return names;
}

bool Format::operator==(const Format& other) const {
    const auto members = [](const Format& format) {
        // Nodata is compared by its bits, so that a NaN equals itself.
        return std::tuple(format.type, format.channels, format.alpha, format.alpha_channel, format.order,
                          format.planar, format.packing, format.yuv, format.nodata.has_value(),
                          std::bit_cast<std::uint64_t>(format.nodata.value_or(0)), format.bits, format.white,
                          format.cmyk, format.padding);
    };
    return members(*this) == members(other);
}

bool Format::is_yuv() const { return packing != nullptr && packing->yuv; }

std::size_t Format::pixel_size() const { return size_of(type) * static_cast<std::size_t>(channels); }

std::size_t size_of(SampleType type) { return properties_of(type).size; }

std::string to_string(SampleType type) { return std::string(properties_of(type).name); }

std::string to_string(Alpha alpha) { return name_in(alphas, alpha); }

std::string to_string(YuvMatrix matrix) { return name_in(yuv_matrices, matrix); }

std::string to_string(YuvRange range) { return name_in(yuv_ranges, range); }

std::string to_string(ChromaFilter filter) { return name_in(chroma_filters, filter); }

std::string to_string(ChromaSiting siting) { return name_in(chroma_sitings, siting); }

std::string to_string(const Format& format) {
    if (format.packing != nullptr) return std::string(format.packing->name);
    std::string text = fmt::format("{} x {}{}{}", format.channels, to_string(format.type),
                                   format.planar ? " in planes" : "", name_in(channel_orders, format.order));
    if (format.alpha != Alpha::none) {
        text += fmt::format(", {} alpha in channel {}", to_string(format.alpha), alpha_index(format));
    }
    text += name_in(paddings, format.padding);
    if (format.bits != 0) text += fmt::format(", {} bits", format.bits);
    if (format.cmyk) text += ", CMYK";
    if (format.nodata) text += fmt::format(", nodata {}", *format.nodata);
    return text;
}

SampleType parse_sample_type(std::string_view name) {
    return static_cast<SampleType>(index_by_name(types, name, "sample type"));
}

Alpha parse_alpha(std::string_view name) {
    return static_cast<Alpha>(index_by_name(alphas, name, "kind of alpha"));
}

YuvMatrix parse_yuv_matrix(std::string_view name) {
    return static_cast<YuvMatrix>(index_by_name(yuv_matrices, name, "YUV matrix"));
}

YuvRange parse_yuv_range(std::string_view name) {
    return static_cast<YuvRange>(index_by_name(yuv_ranges, name, "YUV range"));
}

ChromaFilter parse_chroma_filter(std::string_view name) {
    return static_cast<ChromaFilter>(index_by_name(chroma_filters, name, "chroma filter"));
}

bool is_float(SampleType type) { return white_of(type) == 1; }

bool is_signed_integer(SampleType type) {
    return type == SampleType::i8 || type == SampleType::i16 || type == SampleType::i32;
}

bool is_wide(SampleType type) { return size_of(type) >= 4 && type != SampleType::f32; }

double white_of(SampleType type) { return properties_of(type).white; }

double white_of(const Format& format) {
    return format.white != 0 ? format.white : highest_stored_value(format);
}

double highest_stored_value(const Format& format) {
    const int bits = format.packing != nullptr ? format.packing->bits : format.bits;
    return bits != 0 ? (1 << bits) - 1 : white_of(format.type);
}

int alpha_index(const Format& format) {
    if (format.alpha == Alpha::none) return -1;
    return format.alpha_channel < 0 ? format.channels - 1 : format.alpha_channel;
}

int color_channels(const Format& format) {
    return without_padding(format).channels - (format.alpha == Alpha::none ? 0 : 1);
}

Format without_padding(Format format) {
    if (std::exchange(format.padding, Padding::none) != Padding::none) --format.channels;
    return format;
}

bool is_subsampled(const Format& format) { return format.packing != nullptr && format.packing->across > 1; }

void set_alpha(Format& format, Alpha alpha) {
    if (alpha == Alpha::none && alpha_index(format) == 0)
        throw UsageError("the format starts with alpha, so without alpha that channel would become red");
    format.alpha = alpha;
}

void validate(const Format& format) {
    const Yuv& yuv = format.yuv;
    if (!is_in(types, format.type) || !is_in(alphas, format.alpha) || !is_in(channel_orders, format.order) ||
        !is_in(yuv_matrices, yuv.matrix) || !is_in(yuv_ranges, yuv.range) ||
        !is_in(chroma_filters, yuv.chroma) || !is_in(chroma_sitings, yuv.siting) ||
        !is_in(paddings, format.padding)) {
        throw UsageError("a member of the format, such as its sample type, is not one of its enumeration");
    }
    if (format.packing != nullptr && format != packed_format(*format.packing, yuv)) {
        throw UsageError(
            fmt::format("{} has a fixed sample type and three channels in a fixed order, and no alpha",
                        format.packing->name));
    }
    if (format.channels < 1 || format.channels > max_channels) {
        throw UsageError(fmt::format("an image has 1 to {} channels, not {}", max_channels, format.channels));
    }
    if (format.padding != Padding::none && format.alpha != Alpha::none)
        throw UsageError("a format with an unused sample, such as bgr0, has no alpha: name one such as bgra");
    if (color_channels(format) == 0) {
        throw UsageError(fmt::format("an image with {} needs at least 2 channels",
                                     format.alpha != Alpha::none ? "alpha" : "an unused sample"));
    }
    if (format.alpha_channel < -1 || alpha_index(format) >= format.channels) {
        throw UsageError(
            fmt::format("alpha cannot be channel {} of {}", format.alpha_channel, format.channels));
    }
    if (format.bits != 0 && (format.type != SampleType::u16 || format.bits < 9 || format.bits > 15))
        throw UsageError(fmt::format("bits is for u16, and from 9 to 15, not {} of {}", format.bits,
                                     to_string(format.type)));
    if (format.white != 0 && !(format.white >= 0x1p-40 && format.white <= 0x1p40))
        throw UsageError(fmt::format("white is from 2^-40 to 2^40, not {}", format.white));
    if (format.cmyk && color_channels(format) < 4) throw UsageError("CMYK needs 4 colour channels");
    if (format.order != ChannelOrder::rgb && color_channels(format) < 3) {
        throw UsageError(fmt::format("the order {} needs 3 colour channels",
                                     format.order == ChannelOrder::bgr ? "bgr" : "gbr"));
    }
}

void validate(std::int64_t width, std::int64_t height, const Format& format) {
    validate(format);
    validate_size(width, height, format.channels);
}

void validate_size(std::int64_t width, std::int64_t height, int channels) {
    if (width < 0 || height < 0 || width > max_extent / channels || height > max_extent ||
        width * height > std::int64_t{1} << 48) {
        throw UsageError(fmt::format(
            "{}x{} is not a possible size: the limits are 2^31 - 1 samples a row, as many rows, 2^48 pixels",
            width, height));
    }
}

}  // namespace pixweld
