#include "display/clipping.hpp"

#include <cstring>
#include <limits>
#include <mutex>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/numbers.hpp"
#include "core/views.hpp"
#include "platform/thread_pool.hpp"

namespace pixweld::cli {
namespace {

/// Counts the clipped pixels in rows whose samples have the integer type `Number`.
template <class Number>
class ClipCounter {
public:
    explicit ClipCounter(const Format& format)
        : channels_(format.channels),
          alpha_(alpha_index(format)),
          black_(format.cmyk ? 3 : -1),
          nodata_(stored_nodata(format)),
          highest_(static_cast<Number>(highest_stored_value(format))) {
        // If the nodata value is the lowest or highest code value, valid samples clip at the one next to it.
        if (nodata_ == lowest_) ++lowest_;
        if (nodata_ == highest_) --highest_;
    }

    void count(const std::byte* row, std::int64_t width, ClippingCounts& total) const {
        // The common channel counts are passed as constants, so that the compiler unrolls the loop over
        // channels.
        if (channels_ == 4 && alpha_ == 3) return count_special_row(row, width, 4, 3, total);
        if (alpha_ >= 0 || black_ >= 0 || nodata_)
            return count_special_row(row, width, channels_, alpha_, total);
        if (channels_ == 1) return count_plain_row(row, width, 1, total);
        if (channels_ == 3) return count_plain_row(row, width, 3, total);
        count_plain_row(row, width, channels_, total);
    }

private:
    /// Counts a row that may have alpha, nodata or black ink. `alpha` is a channel's index, or -1.
    [[gnu::always_inline]] void count_special_row(const std::byte* row, std::int64_t width, int channels,
                                                  int alpha, ClippingCounts& total) const {
        ClippingCounts part;  // A local stays in registers. `total` cannot, as `row` may alias it.
        for (std::int64_t x = 0; x < width; ++x) {
            const auto sample_at = [&](int channel) {
                Number sample;
                std::memcpy(&sample, row + (x * channels + channel) * sizeof sample, sizeof sample);
                return sample;
            };
            if (alpha >= 0 && sample_at(alpha) <= 0) continue;
            bool has_data = false;
            bool low = false;
            bool high = false;
#pragma GCC unroll 4
            for (int channel = 0; channel < channels; ++channel) {
                if (channel == alpha) continue;
                const Number sample = sample_at(channel);
                has_data |= nodata_ != sample;
                low |= sample == lowest_ && channel != black_;
                high |= sample == highest_;
            }
            part += {has_data, low, high, low || high};
        }
        total += part;
    }

    /// Counts a row in which every sample is an ordinary colour.
    [[gnu::always_inline]] void count_plain_row(const std::byte* row, std::int64_t width, int channels,
                                                ClippingCounts& total) const {
        // The samples are flagged first, in chunks of a fixed length, so that the compiler vectorises the
        // loop.
        constexpr int chunk = 1024;
        constexpr std::uint8_t is_low = 1;
        constexpr std::uint8_t is_high = 2;
        std::array<Number, chunk> samples{};
        std::array<std::uint8_t, chunk> flags{};
        for (std::int64_t x = 0; x < width; x += chunk / channels) {
            const auto pixels = static_cast<int>(std::min<std::int64_t>(chunk / channels, width - x));
            std::memcpy(samples.data(), row + x * channels * sizeof(Number),
                        sizeof(Number) * pixels * channels);
            std::uint8_t any = 0;
            for (int n = 0; n < chunk; ++n) {
                flags[n] = (samples[n] == lowest_ ? is_low : 0) | (samples[n] == highest_ ? is_high : 0);
                any |= flags[n];
            }
            // Four 16-bit counters, indexed by a pixel's combined flags.
            std::uint64_t counts = 0;
            for (int pixel = 0; any != 0 && pixel < pixels; ++pixel) {
                int pixel_flags = 0;
#pragma GCC unroll 3
                for (int channel = 0; channel < channels; ++channel)
                    pixel_flags |= flags[pixel * channels + channel];
                counts += std::uint64_t{1} << 16 * pixel_flags;
            }
            const auto pixels_with = [counts](int pixel_flags) {
                return static_cast<std::int64_t>(counts >> 16 * pixel_flags & 0xffff);
            };
            const std::int64_t low_and_high = pixels_with(is_low | is_high);
            total += {pixels, pixels_with(is_low) + low_and_high, pixels_with(is_high) + low_and_high,
                      pixels_with(is_low) + pixels_with(is_high) + low_and_high};
        }
    }

    int channels_;
    int alpha_;  ///< The alpha channel, or -1.
    int black_;  ///< The K channel of CMYK, or -1.
    std::optional<double> nodata_;
    Number lowest_ = std::numeric_limits<Number>::min();
    Number highest_;
};

template <class Number>
ClippingCounts count_clipped_as(const ConstView& image, int threads) {
    const ClipCounter<Number> counter(image.format);
    // Each thread takes about 256 KiB at a time.
    const std::int64_t rows = count_that_fits<std::int64_t>(256 << 10, row_size(image));
    ClippingCounts total;
    std::mutex mutex;
    platform::parallel_for(divide_up(image.height, rows), threads, [&](std::int64_t piece) {
        ClippingCounts part;
        for (std::int64_t y = piece * rows; y < std::min((piece + 1) * rows, image.height); ++y)
            counter.count(row_of(image, y), image.width, part);
        const std::lock_guard lock(mutex);
        total += part;
    });
    return total;
}

}  // namespace

ClippingCounts& ClippingCounts::operator+=(const ClippingCounts& other) {
    pixels += other.pixels;
    low += other.low;
    high += other.high;
    either += other.either;
    return *this;
}

ClippingCounts count_clipped(const ConstView& image, int threads) {
    switch (image.format.type) {
        case SampleType::u8: return count_clipped_as<std::uint8_t>(image, threads);
        case SampleType::i8: return count_clipped_as<std::int8_t>(image, threads);
        case SampleType::u16: return count_clipped_as<std::uint16_t>(image, threads);
        case SampleType::i16: return count_clipped_as<std::int16_t>(image, threads);
        case SampleType::u32: return count_clipped_as<std::uint32_t>(image, threads);
        case SampleType::i32: return count_clipped_as<std::int32_t>(image, threads);
        default: return {};
    }
}

}  // namespace pixweld::cli
