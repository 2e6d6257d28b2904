#include "codecs/tiff/writing/downsampler.hpp"

#include <algorithm>
#include <cmath>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/samples.hpp"

namespace pixweld::tiff {

Downsampler::Downsampler(const Page& page, Size from, Size to, bool nearest)
    : format_(page.format),
      nodata_(nodata_range(page.format)),
      nodata_pixel_(page.nodata_pixel),
      nearest_(nearest),
      from_(from),
      to_(to),
      pixels_(to.width * format_.pixel_size()),
      mask_(page.has_mask ? to.width : 0) {
    if (nearest_) return;
    const auto samples = static_cast<std::size_t>(from.width * format_.channels);
    numbers_.resize(samples);
    sums_.resize(samples);
    if (page.has_mask || nodata_ || is_float(format_.type) || format_.alpha == Alpha::straight)
        weights_.resize(samples);
    if (page.has_mask) any_valid_.resize(from.width);
}

std::uint64_t Downsampler::memory_for(const Page& page, Size from) {
    return from.width * (page.format.channels * 4 * sizeof(double) + page.format.pixel_size() + 2);
}

bool Downsampler::add(const std::byte* pixels, const std::uint8_t* mask) {
    if (nearest_) return pick(pixels, mask);
    load_samples(format_.type, pixels, numbers_);
    // In these units a row of the source is `to_.height` tall, and one of the result `from_.height`.
    const std::int64_t overhang = ++rows_taken_ * to_.height - (rows_made_ + 1) * from_.height;
    const auto share_of = [this](std::int64_t units) {
        return static_cast<double>(units) / static_cast<double>(from_.height);
    };
    accumulate(mask, share_of(to_.height - std::max<std::int64_t>(overhang, 0)));
    if (overhang < 0) return false;
    finish_row();
    if (overhang > 0) accumulate(mask, share_of(overhang));
    return true;
}

bool Downsampler::pick(const std::byte* pixels, const std::uint8_t* mask) {
    const auto source_of = [](std::int64_t position, std::int64_t from, std::int64_t to) {
        return (position * from + to / 2) / to;
    };
    if (rows_taken_++ != source_of(rows_made_, from_.height, to_.height)) return false;
    const std::size_t size = format_.pixel_size();
    for (std::int64_t x = 0; x < to_.width; ++x) {
        const std::int64_t source = source_of(x, from_.width, to_.width);
        std::copy_n(pixels + source * size, size, &pixels_[x * size]);
        if (mask != nullptr) mask_[x] = mask[source];
    }
    ++rows_made_;
    return true;
}

void Downsampler::accumulate(const std::uint8_t* mask, double share) {
    if (weights_.empty()) {
        for (std::size_t n = 0; n < sums_.size(); ++n) sums_[n] += share * numbers_[n];
        return;
    }
    const int channels = format_.channels;
    const int alpha = format_.alpha == Alpha::straight ? alpha_index(format_) : -1;
    // If there is a mask, nodata is ignored.
    const NodataRange absent = mask == nullptr && nodata_ ? *nodata_ : NodataRange{std::nan("")};
    for (std::int64_t x = 0; x < from_.width; ++x) {
        if (mask != nullptr && mask[x] == 0) continue;
        if (mask != nullptr) any_valid_[x] = 1;
        const double opacity = alpha >= 0 ? std::max(0.0, numbers_[x * channels + alpha]) : 1;
        for (int channel = 0; channel < channels; ++channel) {
            const std::int64_t n = x * channels + channel;
            if (absent.contains(numbers_[n]) || std::isnan(numbers_[n])) continue;
            const double weight = channel == alpha ? share : share * opacity;
            sums_[n] += weight * numbers_[n];
            weights_[n] += weight;
        }
    }
}

void Downsampler::finish_row() {
    const auto channels = static_cast<std::size_t>(format_.channels);
    std::vector<double> means(to_.width * channels);
    for (std::int64_t x = 0; x < to_.width; ++x) {
        // In these units a column of the source is `to_.width` wide, and one of the result `from_.width`.
        const std::int64_t begin = x * from_.width;
        const std::int64_t end = begin + from_.width;
        const std::int64_t first = begin / to_.width;
        const std::int64_t last = (end - 1) / to_.width;
        for (std::size_t channel = 0; channel < channels; ++channel) {
            double sum = 0;
            double weight = 0;
            for (std::int64_t column = first; column <= last; ++column) {
                const auto share = static_cast<double>(std::min(end, (column + 1) * to_.width) -
                                                       std::max(begin, column * to_.width));
                sum += share * sums_[column * channels + channel];
                weight += weights_.empty() ? share : share * weights_[column * channels + channel];
            }
            means[x * channels + channel] = stored_mean(sum, weight, channel);
        }
        if (!mask_.empty())
            mask_[x] = *std::max_element(any_valid_.begin() + first, any_valid_.begin() + last + 1);
    }
    store_samples(format_.type, means, pixels_.data());
    std::ranges::fill(sums_, 0);
    std::ranges::fill(weights_, 0);
    std::ranges::fill(any_valid_, 0);
    ++rows_made_;
}

double Downsampler::stored_mean(double sum, double weight, std::size_t channel) const {
    if (weight == 0) {
        if (!nodata_pixel_.empty()) return nodata_pixel_[channel];
        const bool were_all_nan = mask_.empty() && format_.alpha == Alpha::none;
        return nodata_ ? nodata_->value : were_all_nan ? std::nan("") : 0;
    }
    const double mean = sum / weight;
    if (!nodata_ || !mask_.empty() || std::isnan(nodata_->value)) return mean;
    // A mean of valid samples must not be stored as nodata.
    const double rounded = is_float(format_.type) ? mean : std::nearbyint(mean);
    if (!nodata_->contains(as_sample(rounded, format_).value_or(rounded))) return mean;
    const NodataNeighbours neighbours = nodata_neighbours(format_);
    return mean < nodata_->value ? neighbours.below : neighbours.above;
}

}  // namespace pixweld::tiff
