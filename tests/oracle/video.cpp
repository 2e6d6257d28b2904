#include "oracle/video.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "oracle/layout.hpp"

namespace oracle {
namespace {

using pixweld::Alpha;
using pixweld::ChromaFilter;
using pixweld::ChromaSiting;
using pixweld::Format;

/// The equations of BT.601, BT.709 and BT.2020, with the quantisation of BT.2100.
class YuvEquations {
public:
    YuvEquations(int matrix, bool limited, int bits)
        : red_(matrix == 601   ? 0.299
               : matrix == 709 ? 0.2126
                               : 0.2627),
          blue_(matrix == 601   ? 0.114
                : matrix == 709 ? 0.0722
                                : 0.0593) {
        const double code_of_8_bits = std::exp2(bits - 8) / (std::exp2(bits) - 1);
        black_ = limited ? 16 * code_of_8_bits : 0;
        neutral_ = 128 * code_of_8_bits;
        luma_span_ = limited ? 219 * code_of_8_bits : 1;
        chroma_span_ = limited ? 224 * code_of_8_bits : 1;
    }

    explicit YuvEquations(const Format& format)
        : YuvEquations(std::stoi(to_string(format.yuv.matrix)),
                       format.yuv.range == pixweld::YuvRange::limited, FormatLayout(format).packed.bits) {}

    void to_yuv(Image& image) const {
        for (Pixel& pixel : image.pixels) {
            double* const colors = pixel.colors.data();
            const double coverage = pixel.kind == Alpha::premultiplied ? pixel.alpha : 1;
            const double y = red_ * colors[0] + (1 - red_ - blue_) * colors[1] + blue_ * colors[2];
            const double u = (colors[2] - y) / (2 * (1 - blue_));
            const double v = (colors[0] - y) / (2 * (1 - red_));
            colors[0] = black_ * coverage + luma_span_ * y;
            colors[1] = neutral_ * coverage + chroma_span_ * u;
            colors[2] = neutral_ * coverage + chroma_span_ * v;
        }
    }

    void to_rgb(Image& image) const {
        for (Pixel& pixel : image.pixels) {
            double* const colors = pixel.colors.data();
            const double coverage = pixel.kind == Alpha::premultiplied ? pixel.alpha : 1;
            const double y = (colors[0] - black_ * coverage) / luma_span_;
            const double u = (colors[1] - neutral_ * coverage) / chroma_span_;
            const double v = (colors[2] - neutral_ * coverage) / chroma_span_;
            colors[0] = y + 2 * (1 - red_) * v;
            colors[2] = y + 2 * (1 - blue_) * u;
            colors[1] = (y - red_ * colors[0] - blue_ * colors[2]) / (1 - red_ - blue_);
        }
    }

private:
    double red_;
    double blue_;
    double black_;
    double neutral_;
    double luma_span_;
    double chroma_span_;
};

enum class Axis { horizontal, vertical };

bool is_subsampled(const Format& format, Axis axis) {
    const FormatLayout layout(format);
    return (axis == Axis::horizontal ? layout.packed.chroma_step_x : layout.packed.chroma_step_y) == 2;
}

/// Whether a chroma sample lies midway between its two pixels along `axis`, and not on the first.
bool is_centred(const Format& format, Axis axis) {
    return format.yuv.siting == ChromaSiting::center ||
           (format.yuv.siting == ChromaSiting::left && axis == Axis::vertical);
}

/// Applies `change` to each line of U and of V, along the axes that are subsampled.
void change_chroma(Image& image, const Format& format,
                   Numbers (*change)(const Numbers& line, bool nearest, bool centred)) {
    for (const Axis axis : {Axis::horizontal, Axis::vertical}) {
        if (!is_subsampled(format, axis)) continue;
        const bool horizontal = axis == Axis::horizontal;
        for (int line = 0; line < (horizontal ? image.height : image.width); ++line) {
            for (const int channel : {1, 2}) {
                const auto sample = [&](int n) -> double& {
                    return image.pixels[horizontal ? line * image.width + n : n * image.width + line]
                        .colors[channel];
                };
                Numbers values(horizontal ? image.width : image.height);
                for (int n = 0; n < std::ssize(values); ++n) values[n] = sample(n);
                values = change(values, format.yuv.chroma == ChromaFilter::nearest, is_centred(format, axis));
                for (int n = 0; n < std::ssize(values); ++n) sample(n) = values[n];
            }
        }
    }
}

/// Upsamples a line of chroma. The input has each chroma sample repeated at both of its pixels.
Numbers upsampled(const Numbers& line, bool nearest, bool centred) {
    if (nearest) return line;
    const auto last = static_cast<int>(line.size() - 1) / 2;
    const auto chroma = [&](double n) {
        return line[std::size_t{2} * std::clamp(static_cast<int>(n), 0, last)];
    };
    Numbers result;
    for (int x = 0; x < std::ssize(line); ++x) {
        const double position = (x - (centred ? 0.5 : 0)) / 2;
        const double before = std::floor(position);
        result.push_back(std::lerp(chroma(before), chroma(before + 1), position - before));
    }
    return result;
}

/// Downsamples a line of chroma. The result has each chroma sample repeated at both of its pixels.
Numbers downsampled(const Numbers& line, bool nearest, bool centred) {
    const auto pixel = [&](int x) { return line[std::clamp(x, 0, static_cast<int>(line.size()) - 1)]; };
    Numbers result;
    for (int n = 0; n < std::ssize(line); ++n) {
        const int x = n - n % 2;
        result.push_back(nearest   ? (pixel(x) + pixel(x + 1)) / 2
                         : centred ? (pixel(x - 1) + 3 * pixel(x) + 3 * pixel(x + 1) + pixel(x + 2)) / 8
                                   : (pixel(x - 1) + 2 * pixel(x) + pixel(x + 1)) / 4);
    }
    return result;
}

}  // namespace

Step to_yuv(int matrix, const std::string& range) {
    return {
        fmt::format("to_yuv({}, {})", matrix, range),
        [equations = YuvEquations(matrix, range == "limited", 8)](Image& image) { equations.to_yuv(image); }};
}

Step to_rgb(int matrix, const std::string& range) {
    return {
        fmt::format("to_rgb({}, {})", matrix, range),
        [equations = YuvEquations(matrix, range == "limited", 8)](Image& image) { equations.to_rgb(image); }};
}

Image unpacked(const Numbers& samples, pixweld::Size size, const Format& format) {
    Image image{static_cast<int>(size.width), static_cast<int>(size.height), {}};
    const double white = FormatLayout(format).white();
    for (auto first = samples.begin(); first != samples.end(); first += format.channels) {
        Pixel& pixel = image.pixels.emplace_back(Pixel{{first, first + format.channels}, format.alpha});
        Numbers& colors = pixel.colors;
        for (double& color : colors) color /= white;
        if (format.padding == pixweld::Padding::first) colors.erase(colors.begin());
        if (format.padding == pixweld::Padding::last) colors.pop_back();
        if (format.alpha != Alpha::none) {
            const auto alpha =
                format.alpha_channel < 0 ? colors.end() - 1 : colors.begin() + format.alpha_channel;
            pixel.alpha = *alpha;
            colors.erase(alpha);
        }
        if (format.order != pixweld::ChannelOrder::rgb) std::swap(colors[0], colors[2]);
        if (format.order == pixweld::ChannelOrder::gbr) std::swap(colors[1], colors[2]);
    }
    return image;
}

Image decoded(Image image, const Format& format) {
    if (!FormatLayout(format).is_yuv()) return image;
    change_chroma(image, format, upsampled);
    YuvEquations(format).to_rgb(image);
    return image;
}

Image encoded(Image image, const Format& format) {
    const int colors =
        format.channels - (format.alpha == Alpha::none && format.padding == pixweld::Padding::none ? 0 : 1);
    for (Pixel& pixel : image.pixels) {
        if (pixel.colors.size() == 1) pixel.colors = Numbers(colors, pixel.colors[0]);
        if (pixel.kind == Alpha::none) pixel.alpha = 1;
        pixel.kind = format.alpha;
    }
    if (!FormatLayout(format).is_yuv()) return image;
    YuvEquations(format).to_yuv(image);
    change_chroma(image, format, downsampled);
    return image;
}

bool is_repack(const Format& from, const Format& to) {
    const auto is_alike = [&](Axis axis) {
        return is_subsampled(from, axis) == is_subsampled(to, axis) &&
               (!is_subsampled(from, axis) || is_centred(from, axis) == is_centred(to, axis));
    };
    return FormatLayout(from).is_yuv() && FormatLayout(to).is_yuv() &&
           FormatLayout(from).white() == FormatLayout(to).white() && from.yuv.matrix == to.yuv.matrix &&
           from.yuv.range == to.yuv.range && is_alike(Axis::horizontal) && is_alike(Axis::vertical);
}

}  // namespace oracle
