#include "support/test_image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "oracle/samples.hpp"

namespace support {
namespace {

using Location = oracle::FormatLayout::Location;

constexpr std::byte canary{0xa5};

}  // namespace

template <class Visit>
void TestImage::for_each_row(const Visit& visit) const {
    for (int plane = 0; plane < std::ssize(planes_); ++plane) {
        for (std::int64_t row = 0; row < planes_[plane].rows; ++row)
            visit(Location{plane, row, 0}, planes_[plane].row_size);
    }
}

TestImage::TestImage(std::int64_t width, std::int64_t height, const pixweld::Format& format,
                     BufferLayout buffer_layout)
    : width_(width), height_(height), format_(format), layout_(format), planes_(layout_.planes()) {
    const int count = layout_.planes();
    std::int64_t end = buffer_layout.offset;
    for (int n = 0; n < count; ++n) {
        const int plane = buffer_layout.planes_reversed ? count - 1 - n : n;
        const std::int64_t size = layout_.row_size(plane, width);
        const std::int64_t rows = layout_.rows(plane, height);
        const int padding = buffer_layout.padding +
                            buffer_layout.plane_padding_step * (count > 3 ? std::min(plane, 1) : plane);
        const std::int64_t pitch = size + padding;
        const std::int64_t last = end + std::max<std::int64_t>(rows - 1, 0) * pitch;
        planes_[plane] =
            buffer_layout.bottom_up ? Plane{last, -pitch, size, rows} : Plane{end, pitch, size, rows};
        end = last + (rows > 0 ? size : 0) + buffer_layout.gap;
    }
    bytes.assign(end, canary);
}

TestImage TestImage::of(const pixweld::Format& format, const std::vector<double>& samples, int height,
                        BufferLayout buffer_layout) {
    TestImage test_image(std::ssize(samples) / format.channels / height, height, format, buffer_layout);
    test_image.set_samples(samples);
    return test_image;
}

std::size_t TestImage::offset_of(const Location& location) const {
    const Plane& plane = planes_[location.plane];
    return plane.top + location.row * plane.pitch + location.byte;
}

std::size_t TestImage::offset_of(std::int64_t pixel, int channel) const {
    return offset_of(layout_.location_of(channel, pixel % width_, pixel / width_));
}

pixweld::View TestImage::view_at(void* base, pixweld::Memory memory) const {
    auto* const start = static_cast<std::byte*>(base);
    pixweld::View view{start + planes_[0].top, width_, height_, format_, planes_[0].pitch, memory};
    for (std::size_t n = 1; n < planes_.size() && n < 3; ++n)
        view.planes[n - 1] = {start + planes_[n].top, planes_[n].pitch};
    return view;
}

std::vector<double> TestImage::samples() const {
    std::vector<double> all(pixels() * format_.channels);
    double* next = all.data();
    for (std::int64_t pixel = 0; pixel < pixels(); ++pixel) {
        for (int channel = 0; channel < format_.channels; ++channel) {
            const Location location = layout_.location_of(channel, pixel % width_, pixel / width_);
            *next++ = layout_.read(&bytes[offset_of(location)], location.shift);
        }
    }
    return all;
}

void TestImage::set_samples(const std::vector<double>& samples) {
    for_each_row(
        [&](const Location& row, std::int64_t size) { std::memset(&bytes[offset_of(row)], 0, size); });
    // Going backwards, the first pixel that shares a chroma sample writes it last.
    for (std::int64_t pixel = pixels() - 1; pixel >= 0; --pixel) {
        for (int channel = 0; channel < format_.channels; ++channel) {
            const Location location = layout_.location_of(channel, pixel % width_, pixel / width_);
            layout_.write(&bytes[offset_of(location)], location.shift,
                          samples[pixel * format_.channels + channel]);
        }
    }
}

void TestImage::fill_random(Random& random) {
    const pixweld::SampleType type = format_.type;
    const double white = layout_.white();
    std::uniform_real_distribution<double> any(oracle::is_float(type) ? -0.25 : oracle::lowest(type) / white,
                                               oracle::is_float(type) ? 1.25 : 1);
    const bool premultiplied = format_.alpha == pixweld::Alpha::premultiplied;
    const int alpha_channel = format_.alpha_channel < 0 ? format_.channels - 1 : format_.alpha_channel;
    std::vector<double> all(pixels() * format_.channels);
    for (std::int64_t pixel = 0; pixel < pixels(); ++pixel) {
        const double alpha = premultiplied ? static_cast<double>(random() % 9) / 8 : 1;
        for (int channel = 0; channel < format_.channels; ++channel) {
            double value = random() % 16 == 0 ? static_cast<double>(random() % 2) : any(random);
            if (premultiplied && channel == alpha_channel) value = alpha;
            if (premultiplied && channel != alpha_channel && alpha > 0) value *= alpha;
            all[pixel * format_.channels + channel] = value * white;
        }
    }
    set_samples(all);
    scatter_nodata(random);
}

/// Writes runs of nodata, in one channel or in all. The density is random too: some images get few nodata
/// samples, and others mostly nodata.
void TestImage::scatter_nodata(Random& random) {
    if (!format_.nodata) return;
    const std::int64_t rarity = std::array{200, 30, 4}[random() % 3];
    for (std::int64_t runs = 1 + pixels() * format_.channels / rarity; runs > 0; --runs) {
        const auto first = static_cast<std::int64_t>(random() % pixels());
        const auto chosen_channel = static_cast<int>(random() % format_.channels);
        const bool is_whole_pixel = random() % 4 == 0;
        const std::int64_t end = std::min(first + (random() % 4 == 0 ? 12 : 1), pixels());
        for (std::int64_t pixel = first; pixel < end; ++pixel) {
            for (int channel = 0; channel < format_.channels; ++channel) {
                if (is_whole_pixel || channel == chosen_channel)
                    oracle::write_sample(&bytes[offset_of(pixel, channel)], format_.type, *format_.nodata);
            }
        }
    }
}

void TestImage::fill_random_bits(Random& random) {
    constexpr std::array special = {0.0,       -0.0,        1.0,   -1.0, 0.5,    HUGE_VAL,
                                    -HUGE_VAL, double{NAN}, 1e-40, 6e-8, 65504.0};
    const int step = layout_.is_packed() ? 1 : static_cast<int>(size_of(format_.type));
    const bool floats = oracle::is_float(format_.type);
    for_each_row([&](const Location& row, std::int64_t size) {
        std::byte* const first = &bytes[offset_of(row)];
        for (std::byte* sample = first; sample != first + size; sample += step) {
            const std::uint64_t bits = random();
            std::memcpy(sample, &bits, step);
            if (floats && random() % 4 == 0)
                oracle::write_sample(sample, format_.type, special[random() % special.size()]);
        }
    });
    scatter_nodata(random);
}

testing::AssertionResult TestImage::has_bytes_of(const TestImage& other) const {
    if (size() != other.size()) return testing::AssertionFailure() << "the sizes differ";
    if (bytes == other.bytes) return testing::AssertionSuccess();
    bool same_rows = true;
    for_each_row([&](const Location& row, std::int64_t size) {
        same_rows &= std::memcmp(&bytes[offset_of(row)], &other.bytes[other.offset_of(row)], size) == 0;
    });
    if (same_rows) return has_untouched_padding();

    const std::vector<double> mine = samples();
    const std::vector<double> theirs = other.samples();
    for (std::size_t n = 0; n < mine.size(); ++n) {
        if (mine[n] == theirs[n] && std::signbit(mine[n]) == std::signbit(theirs[n])) continue;
        if (std::isnan(mine[n]) && std::isnan(theirs[n])) continue;
        const std::size_t pixel = n / format_.channels;
        return testing::AssertionFailure()
               << "pixel (" << pixel % width_ << ", " << pixel / width_ << "), channel "
               << n % format_.channels << " is " << mine[n] << ", not " << theirs[n];
    }
    if (layout_.is_packed()) return testing::AssertionFailure() << "bits that belong to no sample differ";
    return has_untouched_padding();
}

testing::AssertionResult TestImage::has_untouched_padding() const {
    std::vector<std::byte> rest = bytes;
    for_each_row([&](const Location& row, std::int64_t size) {
        std::memset(&rest[offset_of(row)], static_cast<int>(canary), size);
    });
    // All bytes are the canary if the first is, and each equals the next.
    if (rest.empty() ||
        (rest[0] == canary && std::memcmp(rest.data(), rest.data() + 1, rest.size() - 1) == 0))
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "padding was overwritten";
}

testing::AssertionResult TestImage::has_zero_spare_bits() const {
    if (!layout_.is_packed()) return testing::AssertionSuccess();
    TestImage clean = *this;
    clean.set_samples(samples());
    return has_bytes_of(clean);
}

TestImage run_on_cpu(const std::string& pipeline, const TestImage& input,
                     std::optional<pixweld::Format> output) {
    const pixweld::Pipeline steps(pipeline);
    const pixweld::Size size = steps.output_size(input.size());
    TestImage target(size.width, size.height, output ? *output : steps.output_format(input.format()));
    steps.run(input.view(), target.view(), {.device = pixweld::Device::cpu()});
    return target;
}

std::vector<double> run_row(const std::string& pipeline, const pixweld::Format& input,
                            const std::vector<double>& samples, std::optional<pixweld::Format> output) {
    return run_on_cpu(pipeline, TestImage::of(input, samples), output).samples();
}

}  // namespace support
