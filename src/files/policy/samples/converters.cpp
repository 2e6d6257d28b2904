#include "files/policy/samples/converters.hpp"

#include <algorithm>
#include <array>

#include "core/buffer.hpp"
#include "core/numbers.hpp"
#include "core/samples.hpp"

namespace pixweld {

void convert_pixels(const PixelConverters& converters, const PixelSpan& pixels) {
    // The pixels are split into pieces that stay in the cache from one converter to the next.
    constexpr std::size_t piece_samples = 8192;
    const std::size_t max_count =
        count_that_fits(piece_samples, static_cast<std::size_t>(converters.front().from.channels));
    std::array<Buffer, 2> between;
    std::vector<std::uint8_t> unwanted_mask(pixels.mask == nullptr ? max_count : 0);
    for (std::size_t done = 0; done < pixels.count; done += max_count) {
        PixelSpan piece{pixels.from + done * converters.front().from.pixel_size(), nullptr,
                        pixels.mask == nullptr ? unwanted_mask.data() : pixels.mask + done,
                        std::min(max_count, pixels.count - done)};
        for (std::size_t n = 0; n < converters.size(); ++n) {
            const std::size_t size = converters[n].to.pixel_size();
            piece.to = n + 1 == converters.size() ? pixels.to + done * size
                                                  : between.at(n % 2).reserve(max_count * size);
            converters[n].convert(piece);
            piece.from = piece.to;
        }
    }
}

PixelConverter numeric_converter(const Format& from, const Format& to,
                                 std::function<void(const double*, double*, const PixelSpan&)> convert) {
    return {from, to, [from, to, convert = std::move(convert)](const PixelSpan& pixels) {
                const std::size_t input_samples = pixels.count * static_cast<std::size_t>(from.channels);
                const std::size_t output_samples = pixels.count * static_cast<std::size_t>(to.channels);
                const Buffer buffer((input_samples + output_samples) * sizeof(double));
                auto* const numbers = reinterpret_cast<double*>(buffer.data());
                load_samples(from.type, pixels.from, {numbers, input_samples});
                convert(numbers, numbers + input_samples, pixels);
                store_samples(to.type, {numbers + input_samples, output_samples}, pixels.to);
            }};
}

}  // namespace pixweld
