#include "cpu/literal.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "cpu/backend.hpp"
#include "pixweld/device/ops/blend.hpp"
#include "runtime/tasks.hpp"

namespace support {
namespace {

using namespace pixweld;

/// An image of interleaved floats. `channels` counts those of the chain, which may be flattened.
struct FloatImage {
    std::int64_t width;
    std::int64_t height;
    int channels;
    int widening;
    std::vector<float> samples = std::vector<float>(width * widening * height * channels);

    View view() {
        return {samples.data(),
                width,
                height,
                {SampleType::f32, channels * widening},
                width * widening * channels * 4};
    }
};

/// Has the CPU backend apply pointwise `operations`, and convert between the views' sample types.
void run_pointwise(const ConstView& input, const View& output, int widening,
                   std::vector<Operation> operations = {}) {
    const OpChain chain{input.format.type,
                        output.format.type,
                        input.format.channels / widening,
                        std::move(operations),
                        std::vector(output.format.channels / widening, -1),
                        widening};
    const Task task{input, output};
    cpu::backend().prepare(chain)->run({&task, 1}, {.threads = 1});
}

/// Reads the neighbours of one sample, with the stencil's border rule.
struct Neighbourhood {
    const FloatImage& image;
    const Stencil& stencil;
    std::int64_t x;
    std::int64_t y;
    int channel;

    float operator()(int dx, int dy) const {
        const std::int64_t column = x / image.widening + dx;
        const std::int64_t inside_x = device::extend(stencil.border, column, image.width);
        const std::int64_t inside_y = device::extend(stencil.border, y + dy, image.height);
        if (stencil.border == Border::constant && (inside_x != column || inside_y != y + dy))
            return channel == stencil.count - 1 ? stencil.last_fill : stencil.fill;
        const std::int64_t pixel = (inside_y * image.width + inside_x) * image.widening + x % image.widening;
        return image.samples[pixel * image.channels + channel];
    }

    std::vector<float> pixel(int dx, int dy) const {
        std::vector<float> all(stencil.count);
        for (int n = 0; n < stencil.count; ++n) all[n] = Neighbourhood{image, stencil, x, y, n}(dx, dy);
        return all;
    }
};

float weighted_sum(const Neighbourhood& at) {
    const Stencil& stencil = at.stencil;
    const bool line = stencil.kind == Stencil::Kind::line;
    const bool by_rows = !line && device::adds_by_rows(stencil.radius_x, stencil.radius_y);
    const float* weight = stencil.constants.data();
    float total = 0;
    float sum = 0;
    for (int dy = -stencil.radius_y; dy <= stencil.radius_y; ++dy) {
        for (int dx = -stencil.radius_x; dx <= stencil.radius_x; ++dx, ++weight) {
            if (line && weight == stencil.constants.data()) {
                sum = *weight * at(dx, dy);
            } else if (line || *weight != 0) {
                sum = std::fma(*weight, at(dx, dy), sum);
            }
        }
        if (by_rows) total += std::exchange(sum, 0);
    }
    return by_rows ? total : sum;
}

/// The minimum, median or maximum of a window, without its nodata samples. -0 ranks below +0.
float ranked(const Neighbourhood& at) {
    const Stencil& stencil = at.stencil;
    if (stencil.nodata_samples && at(0, 0) == stencil.nodata_value()) return stencil.nodata_value();
    std::vector<float> cells;
    for (int dx = -stencil.radius_x; dx <= stencil.radius_x; ++dx) {
        const int column_radius = device::column_radius(stencil.shape, stencil.radius_y, dx);
        for (int dy = -column_radius; dy <= column_radius; ++dy) {
            if (stencil.nodata_samples && at(dx, dy) == stencil.nodata_value()) continue;
            if (std::isnan(cells.emplace_back(at(dx, dy)))) return NAN;
        }
    }
    const std::size_t rank = stencil.kind == Stencil::Kind::minimum   ? 0
                             : stencil.kind == Stencil::Kind::maximum ? cells.size() - 1
                                                                      : (cells.size() - 1) / 2;
    std::nth_element(cells.data(), cells.data() + rank, cells.data() + cells.size(),
                     [](float a, float b) { return a == b ? std::signbit(a) && !std::signbit(b) : a < b; });
    return cells[rank];
}

template <device::NodataPattern Kind>
void bilateral(const Neighbourhood& at, float* result) {
    using Sums = device::BilateralSums<Kind>;
    const Stencil& stencil = at.stencil;
    const std::vector<float> centre = at.pixel(0, 0);
    std::vector<float> sums(stencil.count);
    std::vector<float> totals(stencil.count);
    // The first constant is for differences of colour, and the spatial weights follow it.
    const float* space = &stencil.constants[1];
    std::vector<float> group(stencil.count);
    std::vector<float> weights(stencil.count);
    for (int dx = -stencil.radius_x; dx <= stencil.radius_x; ++dx) {
        for (int dy = -stencil.radius_y; dy <= stencil.radius_y; ++dy)
            Sums::add_tap(at.pixel(dx, dy), centre, stencil.count, stencil.constants[0], *space++, group,
                          weights);
        if (dx < stencil.radius_x && !device::adds_by_rows(stencil.radius_x, stencil.radius_y)) continue;
        Sums::add_group(group, weights, stencil.count, sums, totals);
        std::ranges::fill(group, 0);
        std::ranges::fill(weights, 0);
    }
    Sums::finish(centre, stencil.count, sums, totals);
    std::ranges::copy(sums, result);
}

template <class Function>
float stencil(const Neighbourhood& at) {
    const float* constants = at.stencil.constants.data();
    return at.stencil.nodata_samples
               ? device::apply_around_nodata<Function>(at, at.stencil.nodata_value(), constants)
               : Function::apply(at, constants);
}

float filtered(const Neighbourhood& at) {
    switch (at.stencil.kind) {
        case Stencil::Kind::laplacian: return stencil<device::Laplacian>(at);
        case Stencil::Kind::sharpen: return stencil<device::Sharpen>(at);
        case Stencil::Kind::sobel: return stencil<device::Sobel>(at);
        case Stencil::Kind::minimum:
        case Stencil::Kind::median:
        case Stencil::Kind::maximum: return ranked(at);
        case Stencil::Kind::line:
        case Stencil::Kind::dense: return weighted_sum(at);
        case Stencil::Kind::bilateral: break;
    }
    throw std::logic_error("a bilateral filter computes all its channels together");
}

/// Resamples along one axis. `Sum` is the type of the sums, or void if the resample only copies.
template <class Sum>
FloatImage resampled(const FloatImage& before, const AxisMap& map, bool down) {
    FloatImage after{down ? before.width : map.to, down ? map.to : before.height, before.channels, 1};
    const std::shared_ptr<const Taps> taps = taps_of(map);
    const std::int64_t step = down ? before.width * before.channels : before.channels;
    const float* weights = taps->weights.data();
    float* result = after.samples.data();
    for (std::int64_t y = 0; y < after.height; ++y) {
        for (std::int64_t x = 0; x < after.width; ++x) {
            const std::int64_t n = down ? y : x;
            const std::int64_t pixel =
                down ? taps->firsts[n] * before.width + x : y * before.width + taps->firsts[n];
            const std::size_t begin = taps->starts[n];
            const std::size_t end = taps->starts[n + 1];
            for (int channel = 0; channel < after.channels; ++channel, ++result) {
                const float* source = &before.samples[pixel * before.channels + channel];
                if constexpr (std::is_void_v<Sum>) {
                    *result = *source;
                } else {
                    Sum sum = 0;
                    for (std::size_t tap = begin; tap < end; ++tap) {
                        if (weights[tap] != 0)
                            sum = std::fma(Sum{weights[tap]}, Sum{source[(tap - begin) * step]}, sum);
                    }
                    *result = static_cast<float>(sum);
                    if (!down && *result == 0) *result = 0;  // Turns -0 into +0.
                }
            }
        }
    }
    return after;
}

FloatImage resampled_image(const Resample& resample, const FloatImage& before) {
    if (resample.kind == Resample::Kind::transpose) {
        FloatImage after{before.height, before.width, before.channels, 1};
        for (std::int64_t pixel = 0; pixel < after.width * after.height; ++pixel) {
            const std::int64_t source = pixel % after.width * before.width + pixel / after.width;
            std::copy_n(&before.samples[source * before.channels], before.channels,
                        &after.samples[pixel * after.channels]);
        }
        return after;
    }
    const AxisMap across = resample.across({before.width, before.height});
    const AxisMap down = resample.down({before.width, before.height});
    const auto along = resample.only_copies()                           ? resampled<void>
                       : across.has_long_sums() || down.has_long_sums() ? resampled<double>
                                                                        : resampled<float>;
    FloatImage after = along(along(before, down, /*down=*/true), across, /*down=*/false);
    // The last `nearest_channels` channels come from the nearest source pixel, unfiltered.
    if (resample.nearest_channels == 0) return after;
    const FloatImage nearest =
        along(along(before, resample.nearest().down({before.width, before.height}), /*down=*/true),
              resample.nearest().across({before.width, before.height}), /*down=*/false);
    for (std::size_t n = 0; n < after.samples.size(); ++n) {
        if (static_cast<int>(n % after.channels) >= after.channels - resample.nearest_channels)
            after.samples[n] = nearest.samples[n];
    }
    return after;
}

template <class... Functions>
float blended(const Blend& blend, const float* first, device::FunctionList<Functions...> /*list*/) {
    const std::array functions = {Functions::template apply<device::Strided>...};
    return functions.at(blend.function.index)({first, blend.count}, blend.constants.data());
}

/// An image of `channels` channels, for which `compute(source, result, x, y)` writes the first of each pixel.
/// The others are the last channels of `before`.
template <class Compute>
FloatImage mapped(const FloatImage& before, int channels, const Compute& compute) {
    FloatImage after{before.width, before.height, channels, before.widening};
    const std::int64_t row = before.width * before.widening;
    for (std::int64_t pixel = 0; pixel < row * before.height; ++pixel) {
        const float* source = &before.samples[pixel * before.channels];
        float* result = &after.samples[pixel * channels];
        std::copy_n(source + before.channels - channels, channels, result);
        compute(source, result, pixel % row, pixel / row);
    }
    return after;
}

void filter_pixel(const FloatImage& image, const Stencil& stencil, std::int64_t x, std::int64_t y,
                  float* result) {
    if (stencil.kind == Stencil::Kind::bilateral) {
        using enum device::NodataPattern;
        const std::array by_nodata = {bilateral<none>, bilateral<pixels>, bilateral<samples>};
        return by_nodata.at(static_cast<std::size_t>(stencil.nodata_pattern()))({image, stencil, x, y, 0},
                                                                                result);
    }
    for (int n = 0; n < stencil.count; ++n) result[n] = filtered({image, stencil, x, y, n});
}

FloatImage applied(const Operation& operation, FloatImage before) {
    const auto delegated = [&] {
        FloatImage after{before.width, before.height, operation.channels, before.widening};
        run_pointwise(before.view(), after.view(), before.widening, {operation});
        return after;
    };
    return match(
        operation.primitive, [&](const Tone& /*tone*/) { return delegated(); },
        [&](const Matrix& /*matrix*/) { return delegated(); },
        [&](const Select& /*select*/) { return delegated(); },
        [&](const Blend& blend) {
            return mapped(before, operation.channels,
                          [&](const float* source, float* result, auto /*x*/, auto /*y*/) {
                              for (int n = 0; n < blend.count; ++n)
                                  result[n] = blended(blend, source + n, device::BlendFunctions{});
                          });
        },
        [&](const Stencil& stencil) {
            return mapped(before, operation.channels,
                          [&](const float* /*source*/, float* result, auto x, auto y) {
                              filter_pixel(before, stencil, x, y, result);
                          });
        },
        [&](const Resample& resample) { return resampled_image(resample, before); });
}

/// For each pixel of the result, the index of the input pixel that it is a copy of.
std::vector<float> origins_of(const OpChain& chain, Size size) {
    FloatImage numbers{size.width, size.height, 1, 1};
    std::iota(numbers.samples.begin(), numbers.samples.end(), 0.0F);
    for (std::size_t n = 0; n < chain.operations.size(); ++n) {
        switch (chain.operations[n].access()) {
            case Access::pointwise:
            case Access::stencil: break;
            case Access::resample: numbers = resampled_image(*chain.resample_at(n), numbers); break;
        }
    }
    return numbers.samples;
}

void run_interleaved(const OpChain& chain, const TestImage& input, TestImage& output);

/// Runs an exact chain. Floats cannot hold its samples, so each is replaced by its rank among all of them.
void run_on_ordinals(OpChain chain, const TestImage& input, TestImage& output) {
    const auto precedes = [](double a, double b) {
        return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
    };
    std::vector<double> samples = input.samples();
    std::vector<double> order = samples;
    std::optional<NodataRange> nodata_samples;
    for (const Operation& operation : chain.operations) {
        if (const auto* select = std::get_if<Select>(&operation.primitive)) order.push_back(select->fill);
        if (const auto* stencil = std::get_if<Stencil>(&operation.primitive)) {
            order.push_back(stencil->exact_fill.value());
            nodata_samples = stencil->nodata_samples;
        }
    }
    std::erase_if(order, [](double sample) { return std::isnan(sample); });
    std::ranges::sort(order, precedes);
    const auto rank_of = [&](double sample) {
        return std::isnan(sample)
                   ? NAN
                   : static_cast<float>(std::ranges::lower_bound(order, sample, precedes) - order.begin());
    };
    // Nodata gets the rank -1.
    for (double& sample : samples)
        sample = nodata_samples && nodata_samples->contains(sample) ? -1 : rank_of(sample);
    for (Operation& operation : chain.operations) {
        if (auto* select = std::get_if<Select>(&operation.primitive)) select->fill = rank_of(select->fill);
        if (auto* stencil = std::get_if<Stencil>(&operation.primitive)) {
            stencil->fill = stencil->last_fill =
                rank_of(std::exchange(stencil->exact_fill, std::nullopt).value());
            if (nodata_samples) stencil->nodata_samples = {-1};
        }
    }
    const auto height = static_cast<int>(input.size().height);
    TestImage ranks(output.size().width, output.size().height, {SampleType::f32, output.format().channels});
    run_interleaved(chain, TestImage::of({SampleType::f32, input.format().channels}, samples, height), ranks);
    samples = ranks.samples();
    for (double& sample : samples) {
        if (!std::isnan(sample))
            sample = sample < 0 ? nodata_samples.value().value : order[static_cast<std::size_t>(sample)];
    }
    output.set_samples(samples);
}

void run_interleaved(const OpChain& chain, const TestImage& input, TestImage& output) {
    if (chain.is_exact()) return run_on_ordinals(chain, input, output);
    const Task task = checked_task(input.view(), output.view(), output.size());
    FloatImage image{task.input.width, task.input.height, chain.source_channels, chain.widening};
    run_pointwise(task.input, image.view(), chain.widening);
    for (const Operation& operation : chain.operations) image = applied(operation, std::move(image));
    run_pointwise(image.view(), task.output, chain.widening);

    // Channels that the chain only copies are overwritten with the input's stored bits.
    if (std::ranges::max(chain.copied_channels) < 0) return;
    const std::size_t size = size_of(chain.source_type);
    const std::vector<float> origins = origins_of(chain, input.size());
    for (std::size_t channel = 0; channel < chain.copied_channels.size(); ++channel) {
        for (std::int64_t pixel = 0; chain.copied_channels[channel] >= 0 && pixel < output.pixels();
             ++pixel) {
            const auto origin = static_cast<std::int64_t>(origins[pixel]);
            std::memcpy(&output.bytes[output.offset_of(pixel) + channel * size],
                        &input.bytes[input.offset_of(origin) + chain.copied_channels[channel] * size],
                        size * chain.widening);
        }
    }
}

/// Rotates the channels of YUV pixels: a TestImage orders them Y, U, V, and a chain U, V, Y.
std::vector<double> rotated(std::vector<double> samples, const Format& format, int first) {
    for (auto pixel = samples.begin(); format.is_yuv() && pixel != samples.end(); pixel += 3)
        std::rotate(pixel, pixel + first, pixel + 3);
    return samples;
}

}  // namespace

void run_literally(const OpChain& chain, const TestImage& input, TestImage& output) {
    if (chain.is_interleaved()) return run_interleaved(chain, input, output);
    const Format& from = input.format();
    const Format& to = output.format();
    TestImage result(output.size().width, output.size().height, {to.type, to.channels});
    run_interleaved(chain,
                    TestImage::of({from.type, from.channels}, rotated(input.samples(), from, 1),
                                  static_cast<int>(input.size().height)),
                    result);
    std::vector<double> samples = rotated(result.samples(), to, 2);
    for (std::size_t n = 0; to.packing != nullptr && n < samples.size(); ++n)
        samples[n] = std::min(samples[n], (1 << to.packing->bits) - 1.0);
    output.set_samples(samples);
}

}  // namespace support
