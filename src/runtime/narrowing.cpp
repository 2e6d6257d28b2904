#include "runtime/narrowing.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "core/buffer.hpp"
#include "core/float_environment.hpp"
#include "core/nodata.hpp"
#include "pixweld/device/formats/samples.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

template <class Number>
using WideSample = std::conditional_t<std::is_same_v<Number, double>, device::F64,
                                      std::conditional_t<std::is_signed_v<Number>, device::I32, device::U32>>;

/// Stores `convert(sample)` in `target` for each sample of `source`.
template <class From, class To, class Convert>
void convert_samples(const ConstView& source, const View& target, Convert convert) {
    const DefaultFloatEnvironment environment;
    for (int plane = 0; plane < plane_count(source.format); ++plane) {
        const ConstView from = plane_of(source, plane);
        const View to = plane_of(target, plane);
        const std::size_t count = row_size(from) / sizeof(From);
        for (std::int64_t y = 0; y < from.height; ++y) {
            const std::byte* in = row_of(from, y);
            std::byte* out = row_of(to, y);
            for (std::size_t n = 0; n < count; ++n) {
                From sample;
                std::memcpy(&sample, in + n * sizeof(From), sizeof sample);
                const To result = convert(sample);
                std::memcpy(out + n * sizeof(To), &result, sizeof result);
            }
        }
    }
}

/// Converts wide samples to floats, with the marker for nodata.
template <class Number>
void mark_wide(const ConstView& source, const View& floats) {
    const NodataRange nodata = nodata_range(source.format).value();
    using Sample = WideSample<Number>;
    convert_samples<Number, float>(source, floats, [nodata](Number sample) {
        const float value = Sample::decode(std::bit_cast<typename Sample::Raw>(sample));
        return nodata.contains(sample) ? device::nodata_marker : device::as_valid(value);
    });
}

/// Converts floats to wide samples. The marker becomes the nodata value, and valid results move off it.
template <class Number>
void store_wide(const ConstView& floats, const View& target) {
    const NodataRange nodata = nodata_range(target.format).value();
    const NodataNeighbours neighbours = nodata_neighbours(target.format);
    convert_samples<float, Number>(floats, target, [&](float value) {
        if (device::is_nodata(value)) return static_cast<Number>(nodata.value);
        const auto sample = std::bit_cast<Number>(WideSample<Number>::encode(value));
        if (!nodata.contains(sample)) return sample;
        return static_cast<Number>(value < nodata.value ? neighbours.below : neighbours.above);
    });
}

/// A contiguous float32 image in `buffer`, with the size and the arrangement of `view`.
View floats_like(ConstView view, Buffer& buffer) {
    view.format.type = SampleType::f32;
    return contiguous_like(view, buffer.reserve(contiguous_size(view)), Memory::host);
}

class HostConversion final : public Executable {
public:
    HostConversion(const Plan& plan, std::unique_ptr<Executable> inner)
        : plan_(plan), inner_(std::move(inner)) {}

    void run(std::span<const Task> tasks, const RunOptions& options) const override {
        for (const Task& task : tasks) {
            if (task.input.memory != Memory::device && task.output.memory != Memory::device) continue;
            const Format& format = float_distinguishes_nodata(plan_.input) ? plan_.output : plan_.input;
            throw UsageError(fmt::format("the nodata of {} needs images in host memory", to_string(format)));
        }
        Buffer input;
        Buffer output;
        for (const Task& task : tasks) {
            Task float_task = task;
            if (const SampleType type = plan_.input.type; type != plan_.chain.source_type) {
                const View floats = floats_like(task.input, input);
                (type == SampleType::f64   ? mark_wide<double>
                 : type == SampleType::i32 ? mark_wide<std::int32_t>
                                           : mark_wide<std::uint32_t>)(task.input, floats);
                float_task.input = floats;
            }
            const SampleType type = plan_.output.type;
            if (type != plan_.chain.target_type) float_task.output = floats_like(task.output, output);
            inner_->run({&float_task, 1}, options);
            if (type == plan_.chain.target_type) continue;
            (type == SampleType::f64   ? store_wide<double>
             : type == SampleType::i32 ? store_wide<std::int32_t>
                                       : store_wide<std::uint32_t>)(float_task.output, task.output);
        }
    }

private:
    const Plan& plan_;
    std::unique_ptr<Executable> inner_;
};

}  // namespace

std::unique_ptr<Executable> with_host_conversion(const Plan& plan, std::unique_ptr<Executable> inner) {
    return std::make_unique<HostConversion>(plan, std::move(inner));
}

}  // namespace pixweld
