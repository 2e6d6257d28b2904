#include "filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "../rows.hpp"

namespace bench {
namespace {

using namespace pixweld;

std::vector<Filter> make_filters() {
    const Format rgb = Format::named("rgb24");
    Format bgra = Format::named("bgra");
    bgra.alpha = Alpha::premultiplied;
    // The min and max operations of sorting networks whose windows share columns. Each handles two samples at
    // half the rate, so it counts as one operation.
    constexpr int median3 = 13, median5 = 59;
    return {
        {"box3", "box(3)", bgra, {correlation(std::vector(9, 1.0 / 9))}, 7},
        {"laplacian", "laplacian()", bgra, {correlation({0, 1, 0, 1, -4, 1, 0, 1, 0}, 3)}, 4},
        {"sharpen", "sharpen()", rgb, {sharpen()}, 5},
        {"median3-bgra", "median(3)", bgra, {median(3)}, median3},
        {"median3", "median(3)", rgb, {median(3)}, median3},
        {"median5", "median(5)", rgb, {median(5)}, median5},
        {"gauss5", "gaussian(1, radius=2)", rgb, {gaussian(1, 2)}, 2 * 5},
        {"gauss13", "gaussian(2)", rgb, {gaussian(2, 6)}, 2 * 13},
        {"bilateral", "bilateral(3, 2, 0.1)", rgb, {bilateral(3, 2, 0.1 * 255)}, 49 * 19 / 3.0},
        random_correlation(15),
        random_correlation(63),
        {"photo",
         "median(3) | exposure(1.5) | sharpen()",
         rgb,
         {median(3), correlation({1.5}), sharpen()},
         median3 + 1 + 5},
    };
}

}  // namespace

Filter random_correlation(int side, int least) {
    const auto count = static_cast<std::size_t>(side);
    const std::vector<std::uint8_t> bytes = random_bytes(count * count);
    const double sum = std::accumulate(bytes.begin(), bytes.end(), 1.0 * least * side * side);
    std::vector<float> weights(bytes.size());
    std::ranges::transform(bytes, weights.begin(),
                           [&](double byte) { return static_cast<float>((byte + least) / sum); });
    std::vector<std::string> rows(count);
    for (std::size_t y = 0; y < count; ++y) {
        rows[y] = fmt::format("[{}]", fmt::join(std::span(weights).subspan(y * count, count), ", "));
    }
    return {fmt::format("conv{}", side),
            fmt::format("correlate([{}])", fmt::join(rows, ", ")),
            Format::named("grayf32"),
            {correlation({weights.begin(), weights.end()})},
            static_cast<double>(weights.size()),
            4096,
            4096,
            weights};
}

std::vector<std::uint8_t> Filter::make_input() const {
    std::vector<std::uint8_t> bytes = random_bytes(format.pixel_size() * width * height);
    if (format.type == SampleType::f32) convert_to_unit_floats(bytes);
    return bytes;
}

void Filter::check(std::span<const std::uint8_t> input, std::span<const std::uint8_t> output) const {
    check_against(
        apply_steps(image_function_of({input.data(), width, height, format}), steps, {width, height}),
        {output.data(), width, height, format});
}

const std::vector<Filter>& filters() {
    static const std::vector<Filter> all = make_filters();
    return all;
}

const Filter& filter_named(std::string_view name) {
    const auto found = std::ranges::find(filters(), name, &Filter::name);
    if (found == filters().end()) throw std::logic_error(fmt::format("there is no filter '{}'", name));
    return *found;
}

}  // namespace bench
