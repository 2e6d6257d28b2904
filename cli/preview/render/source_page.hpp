// The page or frame that is being previewed, held in memory, and the "before" and "after" images derived from
// it. Several threads may use a SourcePage at once.
#pragma once

#include <memory>

#include "display/grid_sampler.hpp"
#include "files/facade/page_reader.hpp"
#include "preview/render/lazy_image.hpp"

namespace pixweld::cli {

class SourcePage {
public:
    SourcePage(PageReader& reader, int threads);

    const PageInfo& info() const { return info_; }

    /// A grid of the page's pixels in the plain format, for choosing a stretch.
    ConstView grid() const { return sampler_.view(); }

    /// The source after only those steps that move pixels, so that it lines up with the result.
    LazyImage before(const Pipeline& pipeline) const;

    /// The pixels that `run` would write. Throws an Error if `run` would fail.
    LazyImage after(const Pipeline& pipeline, DeviceRunner& runner) const;

private:
    /// The plain pixels, converted to RGB if they are CMYK and the steps need RGB.
    std::shared_ptr<const ResidentImage> input_for(const PagePlan& plan) const;

    /// A video frame is computed whole, as regions of interest do not support subsampled chroma or interlaced
    /// fields.
    LazyImage whole_frame(const PagePlan& plan, DeviceRunner& runner) const;

    const PageInfo info_;
    StreamTags tags_;     ///< The tags of a video frame.
    const Image stored_;  ///< The pixels as they were read, which may be packed or YUV.
    const std::shared_ptr<const ResidentImage> plain_;  ///< The same pixels in a plain format.
    GridSampler sampler_;

    mutable std::mutex rgb_mutex_;
    mutable std::shared_ptr<const ResidentImage> rgb_;

    mutable std::mutex frame_mutex_;
    /// The most recent whole frame, with the text of its pipeline.
    mutable std::optional<std::pair<std::string, LazyImage>> last_frame_;
};

}  // namespace pixweld::cli
