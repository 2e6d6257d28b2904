// A format for a few adjacent channels of an interleaved image that has too many channels to process at once,
// with its specialisations of Ingest and Exgest. They access one sample at a time, at any alignment.
#pragma once

#include "pixweld/device/engines/frame/exgest.hpp"
#include "pixweld/device/engines/frame/ingest.hpp"

namespace pixweld::device {

/// `Channels` out of `Total` channels, starting with the one that the frame's address points to.
template <class Sample, int Channels, int Total>
struct ChannelGroup {
    static constexpr int channels = Channels;

    static PIXWELD_DEVICE Byte* locate(const Surface& surface, Offset x, Word y, int channel) {
        return surface.data + y * surface.pitch + (x * Total + channel) * Sample::size;
    }
};

template <class Sample, int Channels, int Total, int Pixels, bool Aligned>
class Ingest<ChannelGroup<Sample, Channels, Total>, Pixels, Aligned> {
    using Format = ChannelGroup<Sample, Channels, Total>;

public:
    using Row = FloatRow<Pixels, Channels>;
    using Loaded = Row;

    PIXWELD_DEVICE Ingest(const FrameJob& job, int x)
        : surface_(job.source.planes[0]), x_(x), width_(job.width) {}

    PIXWELD_DEVICE Row load(Word y) const {
        Row row;
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Channels; ++n) {
            const int x = extend(Border::replicate, x_ + n / Channels, width_);
            row.values[n % Channels][n / Channels] =
                Sample::decode(load_sample<Sample>(Format::locate(surface_, x, y, n % Channels)));
        }
        return row;
    }

    PIXWELD_DEVICE void prefetch_row(Word /*y*/) const {}
    static PIXWELD_DEVICE Row decode(const Row& row, Word /*y*/) { return row; }

private:
    Surface surface_;
    int x_;
    int width_;
};

template <class Sample, int Channels, int Total, int Pixels, bool Aligned>
class Exgest<ChannelGroup<Sample, Channels, Total>, Pixels, Aligned, /*Averages=*/false> {
    using Format = ChannelGroup<Sample, Channels, Total>;

public:
    PIXWELD_DEVICE Exgest(const FrameJob& job, const Strip& strip, StoringLanes lanes, int y)
        : surface_(job.target.planes[0]),
          x_(strip.x + lane_index() * Pixels),
          y_(y),
          inside_(lanes.has_own() ? strip.width - x_ : 0) {}

    PIXWELD_DEVICE void store(const FloatRow<Pixels, Channels>& row) {
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Channels; ++n) {
            if (n / Channels >= inside_) continue;
            store_sample<Sample>(Format::locate(surface_, x_ + n / Channels, y_, n % Channels),
                                 Sample::encode(row.values[n % Channels][n / Channels]));
        }
        ++y_;
    }

private:
    Surface surface_;
    int x_;
    int y_;
    int inside_;  ///< How many of the lane's pixels lie in the image, or more if all do.
};

}  // namespace pixweld::device
