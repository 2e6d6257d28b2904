#include "files/policy/samples/clipping_guard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/samples.hpp"
#include "files/policy/format_choice.hpp"
#include "ir/regions/roi.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

/// `count` samples of one type, `stride` samples apart.
struct StridedSamples {
    const std::byte* first;
    std::size_t count;
    std::size_t stride;
};

/// Counts of samples. `below` counts the valid ones that lie below the range.
struct ClippingTally {
    std::int64_t valid = 0;
    std::int64_t unclipped = 0;
    std::int64_t below = 0;
};

/// Converts `bounds` to the sample type without changing which samples lie inside, so that comparisons need
/// no conversion.
template <class Sample>
std::array<Sample, 2> bounds_as(Bounds bounds) {
    using Limits = std::numeric_limits<Sample>;
    if constexpr (Limits::is_integer) {
        bounds = {std::max<double>(std::ceil(bounds.low), Limits::min()),
                  std::min<double>(std::floor(bounds.high), Limits::max())};
    }
    return {static_cast<Sample>(bounds.low), static_cast<Sample>(bounds.high)};
}

/// The loop has no branches, so that the compiler can vectorise it.
template <class Sample>
ClippingTally tally_of(StridedSamples samples, Bounds unclipped, Bounds nodata, bool holds_infinity) {
    const std::array<Sample, 2> kept = bounds_as<Sample>(unclipped);
    const std::array<Sample, 2> missing = bounds_as<Sample>(nodata);
    std::int32_t valid = 0;
    std::int32_t inside = 0;
    std::int32_t below = 0;
    const auto count = [&](std::size_t stride) {
        for (std::size_t n = 0; n < samples.count; ++n) {
            Sample sample;
            std::memcpy(&sample, samples.first + n * stride * sizeof sample, sizeof sample);
            // Both comparisons are false for NaN.
            const int is_valid = int{sample < missing[0]} | int{sample > missing[1]};
            valid += is_valid;
            int is_kept = int{sample >= kept[0]} & int{sample <= kept[1]};
            if constexpr (std::is_floating_point_v<Sample>)
                is_kept |= int{holds_infinity} & int{std::abs(sample) > std::numeric_limits<Sample>::max()};
            inside += is_valid & is_kept;
            below += is_valid & int{sample < kept[0]};
        }
    };
    samples.stride == 1 ? count(1) : count(samples.stride);
    return {valid, inside, below};
}

/// The fallback for types that are too rare to get their own instantiation of the loop.
ClippingTally tally_as_doubles(SampleType type, StridedSamples samples, Bounds unclipped, Bounds nodata,
                               bool holds_infinity) {
    std::array<double, 1024> numbers{};
    const std::size_t max_count = numbers.size() / samples.stride;
    ClippingTally total;
    for (std::size_t done = 0; done < samples.count; done += max_count) {
        const std::size_t count = std::min(max_count, samples.count - done);
        load_samples(type, samples.first + done * samples.stride * size_of(type),
                     std::span(numbers).first((count - 1) * samples.stride + 1));
        const ClippingTally part =
            tally_of<double>({std::as_bytes(std::span(numbers)).data(), count, samples.stride}, unclipped,
                             nodata, holds_infinity);
        total = {total.valid + part.valid, total.unclipped + part.unclipped, total.below + part.below};
    }
    return total;
}

ClippingTally tally_of(const SamplePlan& sample_plan, StridedSamples samples) {
    const Bounds unclipped = sample_plan.unclipped.value();
    const std::optional<NodataRange> range = nodata_range(sample_plan.source);
    // Without a nodata value, the empty interval {1, 0} is used, as every number lies outside it.
    const Bounds nodata =
        range && !std::isnan(range->value) ? Bounds{range->lowest, range->highest} : Bounds{1, 0};
    const bool holds_infinity = is_float(sample_plan.result.format.type);
    switch (sample_plan.source.type) {
        case SampleType::u16: return tally_of<std::uint16_t>(samples, unclipped, nodata, holds_infinity);
        case SampleType::i16: return tally_of<std::int16_t>(samples, unclipped, nodata, holds_infinity);
        case SampleType::i32: return tally_of<std::int32_t>(samples, unclipped, nodata, holds_infinity);
        case SampleType::f32: return tally_of<float>(samples, unclipped, nodata, holds_infinity);
        case SampleType::f64: return tally_of<double>(samples, unclipped, nodata, holds_infinity);
        default: return tally_as_doubles(sample_plan.source.type, samples, unclipped, nodata, holds_infinity);
    }
}

std::vector<int> used_color_channels(const Plan& plan) {
    const std::vector<int> sources = plan.channel_sources();
    const bool mixes = std::ranges::count(sources, -1) > 0;
    std::vector<int> channels;
    for (int channel = 0; channel < plan.input.channels; ++channel) {
        if (channel != alpha_index(plan.input) && (mixes || std::ranges::count(sources, channel) > 0))
            channels.push_back(channel);
    }
    return channels;
}

std::string_view clipping_remedy(const SamplePlan& sample_plan, bool has_negatives) {
    const SampleType result = sample_plan.result.format.type;
    if (is_float(result)) return "choose a wider `--type`";
    if (has_negatives && !is_signed_integer(result)) return "choose a signed or a float `--type`";
    if (sample_plan.gain != 1) return "give `--keep-values` to keep the numbers";
    return is_float(sample_plan.stored.type) ? "choose a wider `--type`"
                                             : "choose a wider `--type`, give `--rescale`";
}

/// `has_negatives` says that most of the clipped samples lie below the range.
std::string clipping_message(const SamplePlan& sample_plan, bool has_negatives) {
    const Format& result = sample_plan.result.format;
    const Bounds representable = representable_range(result);
    const double low = representable.low / sample_plan.gain;
    const double high = representable.high / sample_plan.gain;
    return fmt::format(
        "the change from {} to {} would clip more than half of its valid samples, as they lie outside "
        "{:.10g} to {:.10g}: {}, or bring them into range with normalize(). To clip them all the same, end "
        "the pipeline with clamp({:.10g}, {:.10g}, units='stored')",
        type_name(sample_plan.stored), type_name(result), low, high,
        clipping_remedy(sample_plan, has_negatives), low, high);
}

}  // namespace

Bounds representable_range(const Format& format) {
    if (!is_float(format.type))
        return {is_signed_integer(format.type) ? -highest_stored_value(format) - 1 : 0,
                highest_stored_value(format)};
    const double largest = format.type == SampleType::f16   ? 65504
                           : format.type == SampleType::f32 ? std::numeric_limits<float>::max()
                                                            : std::numeric_limits<double>::max();
    return {-largest, largest};
}

bool ClippingGuard::is_needed(const FilePlan& file_plan) {
    return std::ranges::any_of(file_plan.sample_plans,
                               [](const auto& sample_plan) { return sample_plan->unclipped.has_value(); });
}

ClippingGuard::ClippingGuard(Reader& reader, const FilePlan& file_plan)
    : reader_(reader), file_plan_(file_plan), regions_(file_plan.sample_plans.size()) {
    for (std::size_t n = 0; n < regions_.size(); ++n) {
        if (!file_plan.sample_plans[n]->unclipped) continue;
        const Plan& plan = *file_plan.plans[n];
        const Page& result = file_plan.outputs[n];
        RoiPlan used =
            plan_roi(plan.chain, {file_plan.inputs()[n].size(), {0, result.width}, {0, result.height}});
        Region& region = regions_[n];
        region = {std::move(used.rows), std::move(used.columns), used_color_channels(plan)};
        uncounted_ += region.rows.size() * region.columns.size() * std::ssize(region.channels);
    }
}

void ClippingGuard::read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) {
    reader_.read(page, first_row, rows, pixels);
    const SamplePlan& sample_plan = *file_plan_.sample_plans[index_of(page)];
    const Region& region = regions_[index_of(page)];
    const std::size_t row_size = contents().pages[page].row_size();
    for (const Interval part : region.rows.parts()) {
        const std::int64_t end = std::min(part.end, first_row + rows);
        for (std::int64_t row = std::max(part.begin, first_row); row < end && !has_passed(); ++row)
            count_row(sample_plan, region, pixels + (row - first_row) * row_size);
    }
}

void ClippingGuard::verify(std::size_t page, std::int64_t first_row, std::int64_t rows) {
    const std::int64_t end = first_row + rows;
    for (const Interval part : regions_[index_of(page)].rows.parts()) {
        const std::int64_t last = std::min(part.end, end);
        for (std::int64_t row = std::max(part.begin, first_row); row < last && !has_passed(); ++row) {
            if (first_row < row) reader_.verify(page, first_row, row - first_row);
            read(page, row, 1, skipped_row_.reserve(contents().pages[page].row_size()));
            first_row = row + 1;
        }
    }
    if (first_row < end) reader_.verify(page, first_row, end - first_row);
}

void ClippingGuard::count_row(const SamplePlan& sample_plan, const Region& region, const std::byte* row) {
    const Format& format = sample_plan.source;
    const auto channels = static_cast<std::size_t>(format.channels);
    const auto count = [&](StridedSamples samples) {
        const ClippingTally tally = tally_of(sample_plan, samples);
        uncounted_ -= static_cast<std::int64_t>(samples.count);
        unclipped_ += tally.unclipped;
        clipped_ += tally.valid - tally.unclipped;
        below_ += tally.below;
    };
    for (const Interval part : region.columns.parts()) {
        const std::byte* const first = row + part.begin * format.pixel_size();
        const auto pixels = static_cast<std::size_t>(part.size());
        if (region.channels.size() == channels) {
            count({first, pixels * channels, 1});
        } else {
            for (const int channel : region.channels)
                count({first + channel * size_of(format.type), pixels, channels});
        }
    }
    if (clipped_ > unclipped_ + uncounted_)
        throw FileError(clipping_message(sample_plan, 2 * below_ > clipped_));
}

}  // namespace pixweld
