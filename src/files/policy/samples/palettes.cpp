#include "files/policy/samples/palettes.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/formats.hpp"

namespace pixweld {
namespace {

constexpr std::uint16_t max_palette_value = 65535;

/// The palette as RGBA samples, padded so that every value of `index_type` has an entry.
template <class Sample>
std::vector<std::array<Sample, 4>> entries_of(const Palette& palette, SampleType index_type) {
    const bool expands_8_bits = sizeof(Sample) == 2 && has_8_bit_colors(palette);
    std::vector<std::array<Sample, 4>> entries(std::size_t{1} << (8 * size_of(index_type)));
    for (std::size_t n = 0; n < std::min(palette.size(), entries.size()); ++n) {
        for (std::size_t channel = 0; channel < 4; ++channel) {
            const int code_value = palette[n].at(channel);
            entries[n].at(channel) = static_cast<Sample>(sizeof(Sample) == 1 ? code_value >> 8
                                                         : expands_8_bits    ? (code_value >> 8) * 257
                                                                             : code_value);
        }
    }
    return entries;
}

template <std::size_t Size>
void look_up_bytes(const std::vector<std::array<std::uint8_t, 4>>& entries, const PixelSpan& pixels) {
    for (std::size_t n = 0; n < pixels.count; ++n)
        std::memcpy(pixels.to + n * Size, entries[std::to_integer<std::size_t>(pixels.from[n])].data(), Size);
}

template <class Sample>
PixelConverter general_palette_converter(const Format& from, const Format& to, const Palette& palette) {
    // Channels after the index have the index's bit depth, which follows from the length of the palette.
    const double gain = white_of(to.type) / std::max(static_cast<double>(palette.size()) - 1, 1.0);
    const int alpha = alpha_index(to);
    const bool has_own_alpha = from.alpha != Alpha::none;
    return numeric_converter(
        from, to,
        [=, entries = entries_of<Sample>(palette, from.type)](const double* stored, double* pixel,
                                                              const PixelSpan& pixels) {
            for (std::size_t n = 0; n < pixels.count; ++n, stored += from.channels, pixel += to.channels) {
                const std::array<Sample, 4>& entry = entries[static_cast<std::size_t>(stored[0])];
                const double opacity = entry[3] / white_of(to.type);
                for (int color = 0; color < 3; ++color)
                    pixel[color] = entry.at(color) * (to.alpha == Alpha::premultiplied ? opacity : 1);
                for (int extra = 1; extra < from.channels; ++extra) pixel[2 + extra] = stored[extra] * gain;
                if (alpha >= 0) pixel[alpha] = has_own_alpha ? pixel[alpha] * opacity : entry[3];
            }
        });
}

}  // namespace

std::optional<Color> display_color(const Palette& palette) {
    // Programs compute display tables in 8 bits, rounding or truncating, and store them multiplied by 256 or
    // 257.
    constexpr double tolerance = 1.5 * 257;
    if (palette.size() < 256 || !is_opaque(palette)) return std::nullopt;
    const auto& last = palette.back();
    if (last[0] + last[1] + last[2] == 0) return std::nullopt;
    for (std::size_t n = 0; n < palette.size(); ++n) {
        const double share = static_cast<double>(n) / static_cast<double>(palette.size() - 1);
        for (std::size_t color = 0; color < 3; ++color) {
            if (std::abs(palette[n].at(color) - share * last.at(color)) > tolerance) return std::nullopt;
        }
    }
    return Color{(last[0] >> 8) / 255.0, (last[1] >> 8) / 255.0, (last[2] >> 8) / 255.0};
}

std::shared_ptr<const Palette> display_table(const Color& color, SampleType type) {
    const double highest = white_of(type);
    Palette table(static_cast<std::size_t>(highest) + 1);
    for (std::size_t n = 0; n < table.size(); ++n) {
        const auto code_value = [&](double last) {
            return static_cast<std::uint16_t>(std::round(last * static_cast<double>(n)) *
                                              (max_palette_value / highest));
        };
        table[n] = {code_value(color[0]), code_value(color[1]), code_value(color[2]), max_palette_value};
    }
    return std::make_shared<const Palette>(std::move(table));
}

bool has_8_bit_colors(const Palette& palette) {
    return std::ranges::all_of(palette, [](const auto& entry) {
        return std::ranges::all_of(
            entry, [](int code_value) { return code_value % 257 == 0 || code_value % 256 == 0; });
    });
}

bool is_opaque(const Palette& palette) {
    return std::ranges::all_of(palette, [](const auto& entry) { return entry[3] == max_palette_value; });
}

std::optional<std::size_t> transparent_index(const Palette& palette) {
    const auto is_translucent = [](const auto& entry) { return entry[3] != max_palette_value; };
    const auto first = std::ranges::find_if(palette, is_translucent);
    if (std::ranges::count_if(palette, is_translucent) != 1 || (*first)[3] != 0) return std::nullopt;
    return first - palette.begin();
}

std::shared_ptr<const Palette> with_transparent_entry(std::shared_ptr<const Palette> palette,
                                                      std::optional<double> nodata) {
    if (!nodata || !(*nodata >= 0 && *nodata < static_cast<double>(palette->size())) ||
        *nodata != std::floor(*nodata))
        return palette;
    Palette changed = *palette;
    changed[static_cast<std::size_t>(*nodata)][3] = 0;
    return std::make_shared<const Palette>(std::move(changed));
}

PixelConverter palette_converter(const Format& indices, const Palette& palette) {
    const bool is_narrow =
        has_8_bit_colors(palette) && (indices.channels == 1 || indices.type == SampleType::u8);
    Format colors{.type = is_narrow ? SampleType::u8 : SampleType::u16,
                  .channels = indices.channels + 2,
                  .alpha = indices.alpha,
                  .alpha_channel = indices.alpha_channel < 0 ? -1 : indices.alpha_channel + 2};
    if (colors.alpha == Alpha::none && !is_opaque(palette)) {
        ++colors.channels;
        colors.alpha = Alpha::straight;
    }
    if (!is_narrow) return general_palette_converter<std::uint16_t>(indices, colors, palette);
    if (indices.pixel_size() > 1) return general_palette_converter<std::uint8_t>(indices, colors, palette);
    return {indices, colors,
            std::bind_front(colors.channels == 3 ? look_up_bytes<3> : look_up_bytes<4>,
                            entries_of<std::uint8_t>(palette, indices.type))};
}

}  // namespace pixweld
