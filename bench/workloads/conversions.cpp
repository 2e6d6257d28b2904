#include "conversions.hpp"

#include <array>

namespace bench {
namespace {

using namespace pixweld;

constexpr Size large{3840, 2160}, half{1920, 1080}, small{640, 360};

double normalized(const ImageFunction& before, int x, int y, int channel) {
    return (before(x, y, channel) / 255 - std::array{0.485, 0.456, 0.406}.at(channel)) /
           std::array{0.229, 0.224, 0.225}.at(channel);
}

Conversion tensors(Size from, int frames) {
    return {"tensor",
            "resize(640, 360, area) | normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])",
            with_nearest_chroma("nv12"),
            Format::named("rgbpf32"),
            from,
            small,
            {resize(from, small, ResizeFilter::area), normalized},
            // Each input pixel takes 12 operations to convert to RGB, and 3 to add to its column.
            15.0 * static_cast<double>(from.width * from.height) / (small.width * small.height) + 3 * 3 + 3,
            frames};
}

std::vector<Conversion> make_conversions() {
    const Format rgb = Format::named("rgb24");
    const Format nv12 = with_nearest_chroma("nv12");
    const Format yuv420p = with_nearest_chroma("yuv420p");
    return {
        {"to-yuv", "", rgb, yuv420p, large, large, {}, 9 + 3},
        {"from-yuv", "", nv12, rgb, large, large, {}, 12},
        {"down",
         "resize(1920, 1080)",
         rgb,
         rgb,
         large,
         half,
         {resize(large, half, ResizeFilter::lanczos)},
         3 * (2 * 12 + 12)},
        {"up",
         "resize(3840, 2160, cubic)",
         rgb,
         rgb,
         half,
         large,
         {resize(half, large, ResizeFilter::cubic)},
         3 * (4 / 2.0 + 4)},
        {"video",
         "gaussian(1, radius=2) | exposure(1.5) | sharpen()",
         nv12,
         yuv420p,
         large,
         large,
         {gaussian(1, 2), correlation({1.5}), sharpen()},
         12 + 3 * (10 + 1 + 5) + 12},
        tensors(half, 32),
    };
}

}  // namespace

Format with_nearest_chroma(std::string_view name) {
    Format format = Format::named(name);
    format.yuv.chroma = ChromaFilter::nearest;
    return format;
}

void Conversion::check(std::span<const std::uint8_t> source, std::span<const std::uint8_t> result) const {
    constexpr double largest_normalized = 4;
    ImageFunction expected = image_function_of({source.data(), from.width, from.height, input});
    if (input.is_yuv()) expected = apply_steps(expected, {from_yuv()}, from);
    expected = apply_steps(expected, steps, to);
    if (output.is_yuv()) expected = apply_steps(expected, {to_yuv420()}, to);
    check_against(expected, {result.data(), to.width, to.height, output}, largest_normalized);
}

const std::vector<Conversion>& conversions() {
    static const std::vector<Conversion> all = make_conversions();
    return all;
}

std::vector<Conversion> branches() {
    const Format nv12 = with_nearest_chroma("nv12");
    return {{"frame", "exposure(1.5)", nv12, nv12, large, large, {correlation({1.5})}}, tensors(large, 1)};
}

}  // namespace bench
