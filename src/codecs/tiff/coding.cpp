#include "codecs/tiff/coding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "codecs/tiff/samples.hpp"
#include "core/formats.hpp"

namespace pixweld::tiff {
namespace {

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
        return static_cast<Code>(std::is_signed_v<Code> ? ~code
                                                        : (std::int64_t{1} << coding.bits) - 1 - code);
    }
}

std::optional<double> number_at_start(std::string_view text) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t+")));
    double value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
    return value;
}

/// Unset unless a code can have `value`.
std::optional<double> as_code(double value, const Coding& coding) {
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

void Coding::resolve(std::byte* pixels, std::int64_t count) const {
    if (model == Model::ycbcr) ycbcr.to_rgb(pixels, type, channels, count);
    if (model == Model::lab) lab_to_srgb(pixels, type, channels, count, lab);
    if (model != Model::white_is_zero) return;
    with_codes(type, pixels, count * channels, [this]<class Code>(std::span<Code> row) {
        for (std::size_t n = 0; n < row.size(); n += static_cast<std::size_t>(channels))
            row[n] = inverted(*this, row[n]);
    });
}

void Coding::follow_nodata(Page& page, Findings& findings) {
    const std::optional<double> stated = page.nodata ? number_at_start(*page.nodata) : std::nullopt;
    if (stated) nodata = as_code(*stated, *this);
    if (page.nodata && model == Model::lab) {
        findings.drop("nodata value for Lab samples", Cause::unsupported);
        page.nodata.reset();
    }
    if (!stated || model != Model::white_is_zero) return;
    // A value that no sample can have follows too, as the writer turns it back.
    const double top = is_signed_integer(type) ? -1 : std::ldexp(1, bits) - 1;
    const double value = type == SampleType::f32   ? 1 - static_cast<float>(nodata.value())
                         : type == SampleType::f64 ? 1 - *stated
                                                   : top - *stated;
    page.nodata = fmt::to_string(value);
    if (color_channels(page.format) > 1) {
        findings.lose(
            fmt::format("nodata becomes {} with the white-is-zero band, and no longer marks "
                        "the same samples of the other bands",
                        *page.nodata));
    }
}

}  // namespace pixweld::tiff
