#include "files/policy/samples/converters.hpp"

#include <algorithm>
#include <array>

#include "core/buffer.hpp"
#include "core/numbers.hpp"
#include "core/samples.hpp"

namespace pixweld {

void convert_pixels(const PixelConverters& converters, const PixelRun& run) {
    // The run is split into pieces that stay in the cache from one converter to the next.
    constexpr std::size_t piece_samples = 8192;
    const std::size_t max_count =
        fitting(piece_samples, static_cast<std::size_t>(converters.front().from.channels));
    std::array<Buffer, 2> between;
    std::vector<std::uint8_t> unwanted_mask(run.mask == nullptr ? max_count : 0);
    for (std::size_t done = 0; done < run.count; done += max_count) {
        PixelRun piece{run.from + done * converters.front().from.pixel_size(), nullptr,
                       run.mask == nullptr ? unwanted_mask.data() : run.mask + done,
                       std::min(max_count, run.count - done)};
        for (std::size_t n = 0; n < converters.size(); ++n) {
            const std::size_t size = converters[n].to.pixel_size();
            piece.to = n + 1 == converters.size() ? run.to + done * size
                                                  : between.at(n % 2).reserve(max_count * size);
            converters[n].convert(piece);
            piece.from = piece.to;
        }
    }
}

PixelConverter numeric_converter(const Format& from, const Format& to,
                                 std::function<void(const double*, double*, const PixelRun&)> convert) {
    return {from, to, [from, to, convert = std::move(convert)](const PixelRun& run) {
                const std::size_t given = run.count * static_cast<std::size_t>(from.channels);
                const std::size_t made = run.count * static_cast<std::size_t>(to.channels);
                const Buffer room((given + made) * sizeof(double));
                auto* const numbers = reinterpret_cast<double*>(room.data());
                load_samples(from.type, run.from, {numbers, given});
                convert(numbers, numbers + given, run);
                store_samples(to.type, {numbers + given, made}, run.to);
            }};
}

}  // namespace pixweld
