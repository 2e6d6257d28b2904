// Cutting a kernel into legs, and the legs that are just a stream or a chain.
#include "cpu/leg.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "cpu/march.hpp"
#include "cpu/yuv_legs.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::int64_t streaming_samples = 16 << 10;

/// A band should be this many times the work that it repeats of its neighbours'.
constexpr double band_to_halo = 16;

class PointwiseLeg final : public Leg {
public:
    PointwiseLeg(const Kernel& part, const Routines& routines) : Leg(part), stream_(part, routines) {}

    Course course_for(Size input) const override {
        const std::int64_t width = streaming_width(stream_.kernel());
        return {input, input, width, 1, width};
    }

    Tile sources_of(const Course& /*course*/, const Tile& tile) const override { return tile; }

    void run(const Course& /*course*/, Input& input, Output& output, const Tile& tile) const override {
        input.expect({tile.rows});
        for (std::int64_t y = tile.rows.begin; y < tile.rows.end; ++y)
            output.write(stream_, input.read(y, tile.columns), y, tile.columns);
    }

    /// The second of two rows that share their chroma sees it overwritten, which only a repacking ignores.
    bool keeps_rows() const override {
        const Kernel& kernel = stream_.kernel();
        return kernel.operations.empty() || kernel.source_arrangement.row_multiple() == 1;
    }

private:
    Stream stream_;
};

class FilterLeg final : public Leg {
public:
    FilterLeg(const Kernel& part, const Routines& routines) : Leg(part), chain_(part, routines) {}

    Course course_for(Size input) const override {
        const std::int64_t width = strip_width_for(chain_, input.width);
        const double rows =
            band_to_halo * std::max(chain_.repeated_rows, 0.5 * static_cast<double>(chain_.footprint.rows));
        return {input, input, width, std::max<std::int64_t>(std::llround(rows), batch_rows),
                width + 2 * chain_.footprint.columns};
    }

    Tile sources_of(const Course& course, const Tile& tile) const override {
        const auto hull = [](const BandInput& input, std::int64_t size) {
            return input.parts[1].size() > 0 ? Interval{0, size} : input.parts[0];
        };
        const auto [width, height] = course.input;
        return {hull(chain_.columns_for(tile.columns, width), width),
                hull(chain_.footprint.input_for(tile.rows, height), height)};
    }

    void run(const Course& /*course*/, Input& input, Output& output, const Tile& tile) const override {
        march(chain_, input, output, tile);
    }

    bool computes_halo() const override { return true; }

private:
    Chain chain_;
};

/// As Kernel::slice, but never widened. Between legs an image is planar, unless its pixels have only moved.
Kernel part_for_leg(const Kernel& kernel, std::size_t begin, std::size_t end, bool is_last) {
    const auto& all = kernel.operations;
    Kernel part = pointwise_part(kernel, begin, end,
                                 begin == 0 ? kernel.source_type : kernel.type_at(std::ptrdiff_t(begin)),
                                 is_last ? kernel.target_type : kernel.type_at(std::ptrdiff_t(end)));
    const bool has_only_moved = kernel.source_arrangement.is_interleaved() &&
                                std::all_of(all.data(), all.data() + end, [](const Operation& operation) {
                                    const auto* reshape = std::get_if<Reshape>(&operation.primitive);
                                    return reshape != nullptr && reshape->copies();
                                });
    if (begin == 0) part.source_arrangement = kernel.source_arrangement;
    part.target_arrangement = is_last ? kernel.target_arrangement : Arrangement{.planar = !has_only_moved};
    return part;
}

}  // namespace

Kernel pointwise_part(const Kernel& part, std::size_t begin, std::size_t end, SampleType from,
                      SampleType to) {
    const auto& all = part.operations;
    constexpr Arrangement planar{.planar = true};
    Kernel result = make_kernel(from, begin == 0 ? part.source_channels : all[begin - 1].channels,
                                {all.data() + begin, all.data() + end}, to, planar, planar);
    if (is_wide(from) && std::ranges::max(part.copies) < 0 && !part.is_exact())
        std::ranges::fill(result.copies, -1);
    return result;
}

std::int64_t streaming_width(const Kernel& part) {
    return round_up<std::int64_t>(streaming_samples / part.widest_pixel(), granule);
}

Legs legs_of(const Kernel& kernel, const Routines& routines) {
    const std::size_t count = kernel.operations.size();
    const std::size_t reading = yuv_reading_operations(kernel);
    const std::size_t writing = yuv_writing_operations(kernel);
    const std::size_t limit = count - writing;
    const auto past_pointwise = [&](std::size_t n) {
        while (n < limit && kernel.area_at(n) == nullptr && kernel.reshape_at(n) == nullptr) ++n;
        return n;
    };

    // Pointwise operations go with the leg before them, where there is one.
    Legs legs;
    std::size_t begin = 0;
    const auto take_until = [&](std::size_t end) {
        return part_for_leg(kernel, std::exchange(begin, end), end, end == count);
    };
    if (reading > 0) legs.push_back(make_yuv_reading_leg(take_until(past_pointwise(reading)), routines));
    for (std::size_t next = past_pointwise(begin); next < limit; next = begin) {
        if (const Reshape* reshape = kernel.reshape_at(next)) {
            const std::size_t place = next - begin;
            const auto make = reshape->copies() ? make_move_leg : make_resize_leg;
            legs.push_back(
                make(take_until(past_pointwise(next + reshapes_at(kernel, next))), place, routines));
        } else {
            legs.push_back(
                std::make_unique<FilterLeg>(take_until(short_chain_end(kernel, begin, limit)), routines));
        }
    }
    if (writing > 0) legs.push_back(make_yuv_writing_leg(take_until(count), routines));
    if (legs.empty()) legs.push_back(std::make_unique<PointwiseLeg>(kernel, routines));
    return legs;
}

}  // namespace pixweld::cpu
