#include "cpu/literal.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "cpu/backend.hpp"
#include "pixweld/device/ops/blend.hpp"
#include "runtime/tasks.hpp"

namespace support {
namespace {

using namespace pixweld;

/// Interleaved floats, in the kernel's own pixels.
struct Floats {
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

void run_pointwise(const ConstView& input, const View& output, int widening,
                   std::vector<Operation> operations = {}) {
    const Kernel kernel{input.format.type,
                        output.format.type,
                        input.format.channels / widening,
                        std::move(operations),
                        std::vector(output.format.channels / widening, -1),
                        widening};
    const Task task{input, output};
    cpu::backend().prepare(kernel)->run({&task, 1}, {.threads = 1});
}

/// The neighbours of one of the kernel's pixels.
struct Around {
    const Floats& image;
    const Area& area;
    std::int64_t x;
    std::int64_t y;
    int channel;

    float operator()(int dx, int dy) const {
        const std::int64_t column = x / image.widening + dx;
        const std::int64_t inside_x = device::extend(area.border, column, image.width);
        const std::int64_t inside_y = device::extend(area.border, y + dy, image.height);
        if (area.border == Border::constant && (inside_x != column || inside_y != y + dy))
            return channel == area.count - 1 ? area.last_fill : area.fill;
        const std::int64_t pixel = (inside_y * image.width + inside_x) * image.widening + x % image.widening;
        return image.samples[pixel * image.channels + channel];
    }

    std::vector<float> pixel(int dx, int dy) const {
        std::vector<float> all(area.count);
        for (int n = 0; n < area.count; ++n) all[n] = Around{image, area, x, y, n}(dx, dy);
        return all;
    }
};

float weighted_sum(const Around& at) {
    const Area& area = at.area;
    const bool line = area.kind == Area::Kind::line;
    const bool by_rows = !line && device::adds_by_rows(area.radius_x, area.radius_y);
    const float* weight = area.constants.data();
    float total = 0;
    float sum = 0;
    for (int dy = -area.radius_y; dy <= area.radius_y; ++dy) {
        for (int dx = -area.radius_x; dx <= area.radius_x; ++dx, ++weight) {
            if (line && weight == area.constants.data()) {
                sum = *weight * at(dx, dy);
            } else if (line || *weight != 0) {
                sum = std::fma(*weight, at(dx, dy), sum);
            }
        }
        if (by_rows) total += std::exchange(sum, 0);
    }
    return by_rows ? total : sum;
}

float ranked(const Around& at) {
    const Area& area = at.area;
    if (area.holes && at(0, 0) == area.hole()) return area.hole();
    std::vector<float> cells;
    for (int dx = -area.radius_x; dx <= area.radius_x; ++dx) {
        const int reach = device::column_reach(area.shape, area.radius_y, dx);
        for (int dy = -reach; dy <= reach; ++dy) {
            if (area.holes && at(dx, dy) == area.hole()) continue;
            if (std::isnan(cells.emplace_back(at(dx, dy)))) return NAN;
        }
    }
    const std::size_t rank = area.kind == Area::Kind::minimum   ? 0
                             : area.kind == Area::Kind::maximum ? cells.size() - 1
                                                                : (cells.size() - 1) / 2;
    std::nth_element(cells.data(), cells.data() + rank, cells.data() + cells.size(),
                     [](float a, float b) { return a == b ? std::signbit(a) && !std::signbit(b) : a < b; });
    return cells[rank];
}

template <device::Holes Kind>
void bilateral(const Around& at, float* result) {
    using Sums = device::BilateralSums<Kind>;
    const Area& area = at.area;
    const std::vector<float> centre = at.pixel(0, 0);
    std::vector<float> sums(area.count);
    std::vector<float> totals(area.count);
    const float* space = &area.constants[1];
    std::vector<float> group(area.count);
    std::vector<float> weights(area.count);
    for (int dx = -area.radius_x; dx <= area.radius_x; ++dx) {
        for (int dy = -area.radius_y; dy <= area.radius_y; ++dy)
            Sums::add_tap(at.pixel(dx, dy), centre, area.count, area.constants[0], *space++, group, weights);
        if (dx < area.radius_x && !device::adds_by_rows(area.radius_x, area.radius_y)) continue;
        Sums::add_group(group, weights, area.count, sums, totals);
        std::ranges::fill(group, 0);
        std::ranges::fill(weights, 0);
    }
    Sums::finish(centre, area.count, sums, totals);
    std::ranges::copy(sums, result);
}

template <class Function>
float stencil(const Around& at) {
    const float* constants = at.area.constants.data();
    return at.area.holes ? device::apply_around_holes<Function>(at, at.area.hole(), constants)
                         : Function::apply(at, constants);
}

float filtered(const Around& at) {
    switch (at.area.kind) {
        case Area::Kind::laplacian: return stencil<device::Laplacian>(at);
        case Area::Kind::sharpen: return stencil<device::Sharpen>(at);
        case Area::Kind::sobel: return stencil<device::Sobel>(at);
        default: return at.area.is_rank() ? ranked(at) : weighted_sum(at);
    }
}

/// One axis of a reshape. `Sum` is void for one that copies.
template <class Sum>
Floats resampled(const Floats& before, const AxisMap& map, bool down) {
    Floats after{down ? before.width : map.to, down ? map.to : before.height, before.channels, 1};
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
                    if (!down && *result == 0) *result = 0;
                }
            }
        }
    }
    return after;
}

Floats reshaped(const Reshape& reshape, const Floats& before) {
    if (reshape.kind == Reshape::Kind::transpose) {
        Floats after{before.height, before.width, before.channels, 1};
        for (std::int64_t pixel = 0; pixel < after.width * after.height; ++pixel) {
            const std::int64_t source = pixel % after.width * before.width + pixel / after.width;
            std::copy_n(&before.samples[source * before.channels], before.channels,
                        &after.samples[pixel * after.channels]);
        }
        return after;
    }
    const AxisMap across = reshape.across({before.width, before.height});
    const AxisMap down = reshape.down({before.width, before.height});
    const auto along = reshape.copies()                                 ? resampled<void>
                       : across.has_long_sums() || down.has_long_sums() ? resampled<double>
                                                                        : resampled<float>;
    Floats after = along(along(before, down, true), across, false);
    if (reshape.picked == 0) return after;
    const Floats nearest = along(along(before, reshape.nearest().down({before.width, before.height}), true),
                                 reshape.nearest().across({before.width, before.height}), false);
    for (std::size_t n = 0; n < after.samples.size(); ++n) {
        if (static_cast<int>(n % after.channels) >= after.channels - reshape.picked)
            after.samples[n] = nearest.samples[n];
    }
    return after;
}

template <class... Functions>
float blended(const Blend& blend, const float* first, device::FunctionList<Functions...> /*list*/) {
    const std::array functions = {Functions::template apply<device::Strided>...};
    return functions.at(blend.function.index)({first, blend.count}, blend.constants.data());
}

Floats applied(const Operation& operation, Floats before) {
    if (const auto* reshape = std::get_if<Reshape>(&operation.primitive)) return reshaped(*reshape, before);
    Floats after{before.width, before.height, operation.channels, before.widening};
    const auto* area = std::get_if<Area>(&operation.primitive);
    const auto* blend = std::get_if<Blend>(&operation.primitive);
    if (area == nullptr && blend == nullptr) {
        run_pointwise(before.view(), after.view(), before.widening, {operation});
        return after;
    }
    const std::int64_t row = before.width * before.widening;
    for (std::int64_t pixel = 0; pixel < row * before.height; ++pixel) {
        const float* source = &before.samples[pixel * before.channels];
        float* result = &after.samples[pixel * after.channels];
        std::copy_n(source + before.channels - after.channels, after.channels, result);
        if (blend != nullptr) {
            for (int n = 0; n < blend->count; ++n)
                result[n] = blended(*blend, source + n, device::BlendFunctions{});
        } else if (area->kind == Area::Kind::bilateral) {
            using enum device::Holes;
            const std::array by_holes = {bilateral<none>, bilateral<pixels>, bilateral<samples>};
            by_holes.at(static_cast<std::size_t>(area->kind_of_holes()))(
                {before, *area, pixel % row, pixel / row, 0}, result);
        } else {
            for (int n = 0; n < area->count; ++n)
                result[n] = filtered({before, *area, pixel % row, pixel / row, n});
        }
    }
    return after;
}

/// For each pixel of the result, the number of the one that it is a copy of.
std::vector<float> origins_of(const Kernel& kernel, Size size) {
    Floats numbers{size.width, size.height, 1, 1};
    std::iota(numbers.samples.begin(), numbers.samples.end(), 0.0F);
    for (std::size_t n = 0; n < kernel.operations.size(); ++n) {
        if (const Reshape* reshape = kernel.reshape_at(n)) numbers = reshaped(*reshape, numbers);
    }
    return numbers.samples;
}

void run_interleaved(const Kernel& kernel, const Canvas& input, Canvas& output);

/// Floats cannot hold the samples of an exact kernel, but they can hold their places in order.
void run_on_ordinals(Kernel kernel, const Canvas& input, Canvas& output) {
    const auto precedes = [](double a, double b) {
        return a == b ? std::signbit(a) && !std::signbit(b) : a < b;
    };
    std::vector<double> samples = input.samples();
    std::vector<double> order = samples;
    std::optional<NodataRange> holes;
    for (const Operation& operation : kernel.operations) {
        if (const auto* select = std::get_if<Select>(&operation.primitive)) order.push_back(select->fill);
        if (const auto* area = std::get_if<Area>(&operation.primitive)) {
            order.push_back(area->exact_fill.value());
            holes = area->holes;
        }
    }
    std::erase_if(order, [](double sample) { return std::isnan(sample); });
    std::ranges::sort(order, precedes);
    const auto place_of = [&](double sample) {
        return std::isnan(sample)
                   ? NAN
                   : static_cast<float>(std::ranges::lower_bound(order, sample, precedes) - order.begin());
    };
    for (double& sample : samples) sample = holes && holes->contains(sample) ? -1 : place_of(sample);
    for (Operation& operation : kernel.operations) {
        if (auto* select = std::get_if<Select>(&operation.primitive)) select->fill = place_of(select->fill);
        if (auto* area = std::get_if<Area>(&operation.primitive)) {
            area->fill = area->last_fill = place_of(std::exchange(area->exact_fill, std::nullopt).value());
            if (holes) area->holes = {-1};
        }
    }
    const auto height = static_cast<int>(input.size().height);
    Canvas places(output.size().width, output.size().height, {SampleType::f32, output.format().channels});
    run_interleaved(kernel, Canvas::of({SampleType::f32, input.format().channels}, samples, height), places);
    samples = places.samples();
    for (double& sample : samples) {
        if (!std::isnan(sample))
            sample = sample < 0 ? holes.value().value : order[static_cast<std::size_t>(sample)];
    }
    output.set_samples(samples);
}

void run_interleaved(const Kernel& kernel, const Canvas& input, Canvas& output) {
    if (kernel.is_exact()) return run_on_ordinals(kernel, input, output);
    const Task task = checked_task(input.view(), output.view(), output.size());
    Floats image{task.input.width, task.input.height, kernel.source_channels, kernel.widening};
    run_pointwise(task.input, image.view(), kernel.widening);
    for (const Operation& operation : kernel.operations) image = applied(operation, std::move(image));
    run_pointwise(image.view(), task.output, kernel.widening);

    if (std::ranges::max(kernel.copies) < 0) return;
    const std::size_t size = size_of(kernel.source_type);
    const std::vector<float> origins = origins_of(kernel, input.size());
    for (std::size_t channel = 0; channel < kernel.copies.size(); ++channel) {
        for (std::int64_t pixel = 0; kernel.copies[channel] >= 0 && pixel < output.pixels(); ++pixel) {
            const auto origin = static_cast<std::int64_t>(origins[pixel]);
            std::memcpy(&output.bytes[output.offset_of(pixel) + channel * size],
                        &input.bytes[input.offset_of(origin) + kernel.copies[channel] * size],
                        size * kernel.widening);
        }
    }
}

/// A canvas has Y, U and V, and a kernel U, V and Y.
std::vector<double> rotated(std::vector<double> samples, const Format& format, int first) {
    for (auto pixel = samples.begin(); format.is_yuv() && pixel != samples.end(); pixel += 3)
        std::rotate(pixel, pixel + first, pixel + 3);
    return samples;
}

}  // namespace

void run_literally(const Kernel& kernel, const Canvas& input, Canvas& output) {
    if (kernel.is_interleaved()) return run_interleaved(kernel, input, output);
    const Format& from = input.format();
    const Format& to = output.format();
    Canvas result(output.size().width, output.size().height, {to.type, to.channels});
    run_interleaved(kernel,
                    Canvas::of({from.type, from.channels}, rotated(input.samples(), from, 1),
                               static_cast<int>(input.size().height)),
                    result);
    std::vector<double> samples = rotated(result.samples(), to, 2);
    for (std::size_t n = 0; to.packing != nullptr && n < samples.size(); ++n)
        samples[n] = std::min(samples[n], (1 << to.packing->bits) - 1.0);
    output.set_samples(samples);
}

}  // namespace support
