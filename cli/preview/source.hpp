// The page or frame that is being previewed, held in memory, and the "before" and "after" images derived from
// it. Several threads may use a SourcePage at once.
#pragma once

#include <memory>

#include "preview/page_reader.hpp"
#include "preview/part.hpp"

namespace pixweld::cli {

/// A pipeline's result, which is computed only for the regions that are viewed.
struct Layer {
    std::shared_ptr<const Resident> input;
    Pipeline pipeline;
    Format format;
    std::vector<std::string> remarks = {};  ///< The warnings and notes that `run` would print.
    std::string device = {};  ///< If `input` already is the result, the device that computed it.

    Size size() const { return pipeline.output_size(size_of(input->on_host())); }

    Part part(Interval columns, Interval rows) const {
        const ConstView whole = input->on_host();
        return {pipeline, whole.format, format, {size_of(whole), columns, rows}};
    }
};

class Source {
public:
    Source(PageReader& reader, int threads);

    const PageFacts& facts() const { return facts_; }

    /// A grid of the page's pixels in the plain format, for choosing a stretch.
    ConstView sample() const { return sampler_.view(); }

    /// The source after only those steps that move pixels, so that it lines up with the result.
    Layer before(const Pipeline& pipeline) const;

    /// The pixels that `run` would write. Throws an Error if `run` would fail.
    Layer after(const Pipeline& pipeline, Engine& engine) const;

private:
    /// The plain pixels, converted to RGB if they are CMYK and the steps need RGB.
    std::shared_ptr<const Resident> rows_for(const SampleRoute& route) const;

    /// A video frame is computed whole, as regions of interest do not support subsampled chroma or interlaced
    /// fields.
    Layer whole_frame(const FilePlan& conversion, Engine& engine) const;

    const PageFacts facts_;
    StreamTags tags_;
    const Image stored_;
    const std::shared_ptr<const Resident> plain_;
    Sampler sampler_;

    mutable std::mutex converting_;
    mutable std::shared_ptr<const Resident> rgb_;

    mutable std::mutex framing_;
    /// The most recent whole frame, with the text of its pipeline.
    mutable std::optional<std::pair<std::string, Layer>> last_frame_;
};

}  // namespace pixweld::cli
