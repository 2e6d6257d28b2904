// The direct engine: one filter that reads its windows straight from global memory. It has one thread for
// each sample, or for each pixel if the filter uses whole pixels. It is the slowest engine, but has no limit
// on the window's size or the number of channels.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/filters/stage.hpp"
#include "pixweld/device/formats/samples.hpp"
#include "pixweld/device/jobs/stencil_job.hpp"

namespace pixweld::device {

/// The sample that a thread computes, in a grid where each block covers a piece of one row.
struct SamplePlace {
    int x;
    int row;      ///< The row in the target.
    int channel;  ///< From 0 to `samples` - 1.

    PIXWELD_DEVICE SamplePlace(const StencilJob& job, Word samples) {
        const TilePlace tile =
            job.place_of(blockIdx.x, (job.width * samples + sample_threads - 1) / sample_threads);
        const Word index = tile.column * sample_threads + threadIdx.x;
        x = int(index / samples);
        row = int(tile.row);
        channel = int(index % samples);
    }
};

/// A pixel has `Widening` times `Channels` samples. `Widening` must be 1 if the filter uses whole pixels.
template <class SourceSample, int Channels, int Widening, class ThisStage, class TargetSample, class Jobs>
class Direct {
public:
    static constexpr int threads = sample_threads;
    using Arguments = StencilArguments<Jobs, ThisStage::constant_count>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const SamplePlace place(job, Widening * Channels / own_channels);
        wait_for_earlier_kernels();
        if (place.x >= job.width) return;

        const int first_channel = place.channel % Channels;
        const auto at = [&](int /*n*/, int dx, int dy) {
            const int x = extend(ThisStage::border, place.x + dx, job.width);
            const int y = extend(ThisStage::border, job.first_row + place.row + dy, job.height);
            const Offset sample = Offset{x} * Channels * Widening + place.channel - first_channel;
            const bool filled = ThisStage::border == Border::constant &&
                                (x != place.x + dx || y != job.first_row + place.row + dy);
            return StoredPixel{job.source.data + y * job.source.pitch + sample * SourceSample::size,
                               filled ? arguments.constants : nullptr};
        };
        Pixel<ThisStage::Filter::uses_whole_pixels ? ThisStage::count : 1> results[1];
        const float* constants = ThisStage::filter_constants(arguments.constants);
        if constexpr (ThisStage::Filter::uses_whole_pixels) {
            ThisStage::Filter::apply(at, constants, results);
        } else if (first_channel < ThisStage::count) {
            ThisStage::Filter::apply([&](int n, int dx, int dy) { return at(n, dx, dy)[first_channel]; },
                                     constants, results[0].samples);
        }

        Byte* target = job.target.data + place.row * job.target.pitch +
                       (Offset{place.x} * Channels * Widening + place.channel) * TargetSample::size;
        for (int n = 0; n < own_channels; ++n) {
            const float result =
                first_channel + n < ThisStage::count ? results[0][n] : at(0, 0, 0)[first_channel + n];
            store_sample<TargetSample>(target + n * TargetSample::size, TargetSample::encode(result));
        }
    }

private:
    /// The channels that one thread computes.
    static constexpr int own_channels = ThisStage::Filter::uses_whole_pixels ? Channels : 1;

    /// A source pixel whose samples are loaded only when they are indexed.
    struct StoredPixel {
        const Byte* address;
        const float* fills;  ///< Null unless the pixel lies in a constant border.

        PIXWELD_DEVICE float operator[](int channel) const {
            if (fills != nullptr) return ThisStage::fill(fills, channel);
            return SourceSample::decode(load_sample<SourceSample>(address + channel * SourceSample::size));
        }
    };
};

/// Copies the stored bits of channels that no step changed from the source to the target, for types that
/// float32 could not carry through the filters. Constants: for each target channel, its source channel or -1.
template <class Sample, int SourceChannels, int TargetChannels, class Jobs>
class Restore {
public:
    static constexpr int threads = sample_threads;
    using Arguments = StencilArguments<Jobs, TargetChannels>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const SamplePlace place(job, TargetChannels);
        wait_for_earlier_kernels();
        const int source = int(arguments.constants[place.channel]);
        if (place.x >= job.width || source < 0) return;
        const Byte* source_row = job.source.data + (job.first_row + place.row) * job.source.pitch;
        Byte* target_row = job.target.data + place.row * job.target.pitch;
        store_sample<Sample>(
            target_row + (Offset{place.x} * TargetChannels + place.channel) * Sample::size,
            load_sample<Sample>(source_row + (Offset{place.x} * SourceChannels + source) * Sample::size));
    }
};

}  // namespace pixweld::device
