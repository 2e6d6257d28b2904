// The gather engine: each sample of the result is a copy of one source sample, bit for bit if the types are
// the same. It rotates images and converts between planar and interleaved layouts, for any sample type and
// any number of channels.
#pragma once

#include "pixweld/device/engines/common/block.hpp"
#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/formats/frame.hpp"
#include "pixweld/device/jobs/frame_job.hpp"

namespace pixweld::device {

/// Both formats must be Plain.
template <class Source, bool Transposed, class Target, class Jobs>
class Gather {
public:
    static constexpr int threads = sample_threads;
    using Arguments = StencilArguments<Jobs, padded(1)>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const GatherJob& job = arguments.jobs.find(blockIdx.x);
        const auto [column, row] = job.place_of(blockIdx.x - job.first_tile);
        wait_for_earlier_kernels();
        if constexpr (Transposed && TransposedTile::is_worthwhile(channels, Target::planes)) {
            transpose(job, int(column) * tile.columns(), int(row) * tile.rows());
        } else {
            copy(job, column * threads + threadIdx.x, int(row) * gather_rows);
        }
    }

private:
    using From = typename Source::Sample;
    using To = typename Target::Sample;
    static constexpr int channels = Source::channels;
    static constexpr Offset pixel_size = Source::run_size(0, 1);
    static constexpr TransposedTile tile = {channels, To::size};

    /// Transposes a tile through shared memory, so that both the reads and the writes run along rows. A warp
    /// writes each row of the result.
    static PIXWELD_DEVICE void transpose(const GatherJob& job, int x, int y) {
        constexpr int batch = 16;  // The number of loads in flight.
        constexpr int stride = tile.stride(), target_size = channels * To::size;
        const int columns = smaller(job.result_width - x, tile.columns());
        const int rows = smaller(job.rows - y, tile.rows());
        const int row = threadIdx.x / channels, channel = threadIdx.x % channels;
        if (row < rows) {
            const Surface source = channel_of<Source>(job.source, channel);
            const Byte* const from = source.data + job.lines[job.first_row + y + row] * pixel_size;
            Byte* const to = shared_memory<Byte>() + 4 * stride * row + channel * To::size;
            PIXWELD_NO_UNROLL
            for (int first = 0; first < columns; first += batch) {
                typename From::Raw samples[batch];
                PIXWELD_UNROLL
                for (int n = 0; n < batch; ++n)
                    samples[n] = load_sample<From>(from + job.columns[x + smaller(first + n, columns - 1)] *
                                                              source.pitch);
                PIXWELD_UNROLL
                for (int n = 0; n < batch; ++n)
                    store_in_tile(to + (first + n) * target_size, converted(samples[n]));
            }
        }
        __syncthreads();
        const Surface target = job.target.planes[0];
        PIXWELD_NO_UNROLL
        for (int n = threadIdx.x / warp_size; n < rows; n += threads / warp_size) {
            store_staged<tile.columns() * target_size>(
                shared_memory<Word>() + n * stride,
                target.data + (y + n) * target.pitch + Offset{x} * target_size, columns * target_size);
        }
    }

    /// Stores one sample in the tile in shared memory.
    static PIXWELD_DEVICE void store_in_tile(Byte* place, typename To::Raw raw) {
        Bytes<To::size> bytes;
        To::put(bytes, 0, raw);
        if constexpr (To::size < 4) {
            bytes.store_part(place, 0, To::size);
        } else {
            bytes.store_shared(place);
        }
    }

    /// Each thread copies one sample from each of several consecutive rows. In a transposition those are
    /// close together in the source, so most come from the cache.
    static PIXWELD_DEVICE void copy(const GatherJob& job, Word index, int first) {
        constexpr int batch = 8;
        if (index >= Word(job.result_width) * channels) return;

        const int x = int(Target::planes > 1 ? index % job.result_width : index / channels);
        const int channel = int(Target::planes > 1 ? index / job.result_width : index % channels);
        const Surface source = channel_of<Source>(job.source, channel);
        const Surface target = channel_of<Target>(job.target, channel);
        const Byte* const from = source.data + job.columns[x] * (Transposed ? source.pitch : pixel_size);
        Byte* const to = target.data + Target::offset_of(0, x);

        const int end = first + gather_rows < job.rows ? first + gather_rows : job.rows;
        PIXWELD_NO_UNROLL
        for (int y = first; y < end; y += batch) {
            typename From::Raw samples[batch];
            PIXWELD_UNROLL
            for (int n = 0; n < batch; ++n) {
                const int line = job.lines[job.first_row + (y + n < end ? y + n : y)];
                samples[n] = load_sample<From>(from + line * (Transposed ? pixel_size : source.pitch));
            }
            PIXWELD_UNROLL
            for (int n = 0; n < batch; ++n) {
                if (y + n < end) store_sample<To>(to + (y + n) * target.pitch, converted(samples[n]));
            }
        }
    }

    /// The address of a channel's first sample, and its pitch.
    template <class Format>
    static PIXWELD_DEVICE Surface channel_of(const Frame& frame, int channel) {
        if constexpr (Format::planes > 1) return frame.plane(channel);
        return {frame.planes[0].data + channel * Format::Sample::size, frame.planes[0].pitch};
    }

    static PIXWELD_DEVICE typename To::Raw converted(typename From::Raw raw) {
        if constexpr (is_same<From, To>) {
            return raw;
        } else {
            return To::encode(From::decode(raw));
        }
    }
};

}  // namespace pixweld::device
