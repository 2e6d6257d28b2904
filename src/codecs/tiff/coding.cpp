#include "codecs/tiff/coding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "codecs/tiff/samples.hpp"
#include "core/buffer.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

template <class Code>
std::int64_t largest_code(int bits) {
    return (std::int64_t{1} << (bits - std::is_signed_v<Code>)) - 1;
}

/// Rounds to the nearest. No two codes meet, so a valid sample never becomes nodata.
template <class Code>
Code stretched(Code code, std::int64_t from, std::int64_t to) {
    const std::int64_t size = (std::abs(std::int64_t{code}) * to + from / 2) / from;
    return static_cast<Code>(
        std::max<std::int64_t>(std::cmp_less(code, 0) ? -size : size, std::numeric_limits<Code>::min()));
}

template <class Code>
void stretch(std::span<Code> codes, int bits) {
    const std::int64_t from = largest_code<Code>(bits);
    const std::int64_t to = std::numeric_limits<Code>::max();
    if (std::is_unsigned_v<Code> && to % from == 0) {
        const auto factor = static_cast<Code>(to / from);
        for (Code& code : codes) code = static_cast<Code>(code * factor);
    } else {
        for (Code& code : codes) code = stretched(code, from, to);
    }
}

template <class Code>
Code inverted(const Coding& coding, Code code) {
    if constexpr (std::is_floating_point_v<Code>) {
        // The subtraction rounds, which could make nodata of a valid sample.
        const Code value = 1 - code;
        if (!coding.nodata) return value;
        const auto nodata = static_cast<Code>(*coding.nodata);
        return code != nodata && value == 1 - nodata ? std::nextafter(value, value > 0 ? Code{0} : Code{1})
                                                     : value;
    } else {
        return static_cast<Code>(std::is_signed_v<Code> ? ~code : largest_code<Code>(coding.bits) - code);
    }
}

template <class Code, class Sample>
void look_up(const Coding& coding, const Code* codes, Sample* pixels, std::int64_t count) {
    const int stored = coding.channels;
    const int given = coding.result.channels;
    const std::uint16_t* const palette = coding.palette.data();
    const std::int64_t absent = coding.nodata ? static_cast<std::int64_t>(*coding.nodata) : -1;
    const int alpha = alpha_index(coding.result);
    const int cleared = coding.result.alpha == Alpha::premultiplied ? 3 : 0;
    constexpr Sample opaque = std::numeric_limits<Sample>::max();
    for (; count > 0; --count, codes += stored, pixels += given) {
        const std::uint16_t* const color = palette + 3 * std::size_t{*codes};
        pixels[0] = static_cast<Sample>(color[0]);
        pixels[1] = static_cast<Sample>(color[1]);
        pixels[2] = static_cast<Sample>(color[2]);
        if (given == 3) continue;
        pixels[given - 1] = opaque;
        for (int extra = 1; extra < stored; ++extra)
            pixels[2 + extra] = stretched<Sample>(codes[extra], largest_code<Code>(coding.bits), opaque);
        if (*codes != absent) continue;
        pixels[alpha] = 0;
        std::fill_n(pixels, cleared, 0);
    }
}

template <class Code>
void look_up(const Coding& coding, const std::byte* codes, std::byte* pixels, std::int64_t count) {
    const auto* const indices = reinterpret_cast<const Code*>(codes);
    if (coding.result.type == SampleType::u8) {
        look_up(coding, indices, reinterpret_cast<std::uint8_t*>(pixels), count);
    } else {
        look_up(coding, indices, reinterpret_cast<std::uint16_t*>(pixels), count);
    }
}

/// Unset unless `text` is a value that a code can have.
std::optional<double> code_in(std::string_view text, const Coding& coding) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t+")));
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
    if (is_float(coding.type)) {
        const double most = std::numeric_limits<float>::max();
        return coding.type == SampleType::f64 || !std::isfinite(value) ? value
                                                                       : std::clamp(value, -most, most);
    }
    const double codes = std::ldexp(1, coding.bits);
    const double least = is_signed_integer(coding.type) ? -codes / 2 : 0;
    if (value != std::floor(value) || value < least || value >= least + codes) return std::nullopt;
    return value;
}

}  // namespace

bool Coding::is_scaled() const {
    return !is_whole() && !is_float(type) && model != Model::palette && result.bits == 0;
}

void Coding::resolve(const std::byte* codes, std::byte* pixels, std::int64_t count) const {
    if (model == Model::palette) {
        return type == SampleType::u8 ? look_up<std::uint8_t>(*this, codes, pixels, count)
                                      : look_up<std::uint16_t>(*this, codes, pixels, count);
    }
    if (model == Model::ycbcr) ycbcr.to_rgb(pixels, type, channels, count);
    if (model != Model::white_is_zero && !is_scaled()) return;
    with_codes(type, pixels, count * channels, [this]<class Code>(std::span<Code> row) {
        if (model == Model::white_is_zero) {
            for (std::size_t n = 0; n < row.size(); n += static_cast<std::size_t>(channels))
                row[n] = inverted(*this, row[n]);
        }
        if constexpr (std::is_integral_v<Code>) {
            if (is_scaled()) stretch(row, bits);
        }
    });
}

void Coding::follow_nodata(Page& page, Findings& findings) {
    if (!page.nodata) return;
    nodata = code_in(*page.nodata, *this);
    if (model == Model::palette) {
        findings.warn(nodata ? fmt::format("the palette's nodata index ({}) becomes alpha 0", *nodata)
                             : "its nodata value is not kept, as it is no index of the palette");
        page.nodata.reset();
        if (!nodata || result.alpha != Alpha::none) return;
        ++result.channels;
        result.alpha = Alpha::straight;
        page.format = result;
        return;
    }
    if (model != Model::white_is_zero && !is_scaled()) return;
    if (!nodata) {
        findings.warn("its nodata value is not kept, as no stored sample can have it");
        page.nodata.reset();
        return;
    }
    Buffer pixel(result.pixel_size());
    fill_codes(type, pixel.data(), channels, *nodata);
    resolve(pixel.data(), pixel.data(), 1);
    with_codes(type, pixel.data(), 1,
               [&](auto first) { page.nodata = fmt::format("{}", static_cast<double>(first[0])); });
    if (model == Model::white_is_zero && channels > (result.alpha == Alpha::none ? 1 : 2)) {
        findings.warn(
            fmt::format("nodata becomes {} with the white-is-zero band, and no longer marks "
                        "the same samples of the other bands",
                        *page.nodata));
    }
}

}  // namespace pixweld::tiff
