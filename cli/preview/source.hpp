// The page that is being looked at, and the two images that are made of it.
#pragma once

#include <memory>

#include "preview/page_reader.hpp"
#include "preview/part.hpp"

namespace pixweld::cli {

/// An image that is computed only where it is looked at.
struct Layer {
    std::shared_ptr<const Resident> input;
    Pipeline pipeline;
    Format format;
    std::vector<std::string> remarks = {};  ///< What `run` would warn of, or note.
    std::string device = {};  ///< Set if `input` is the result already: where that was computed.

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

    /// Of the plain pixels.
    ConstView sample() const { return sampler_.view(); }

    /// The source after just those steps that move pixels, so that it lines up with the result.
    Layer before(const Pipeline& pipeline) const;

    /// The pixels that `run` would write. Throws an Error if it would fail.
    Layer after(const Pipeline& pipeline, Engine& engine) const;

private:
    /// The plain pixels, or their RGB if they are inks and the steps need that.
    std::shared_ptr<const Resident> rows_for(const SampleRoute& route) const;

    /// Shared chroma and fields have no excerpts, so a frame is computed whole.
    Layer whole_frame(const FilePlan& conversion, Engine& engine) const;

    const PageFacts facts_;
    StreamTags tags_;
    const Image stored_;
    const std::shared_ptr<const Resident> plain_;
    Sampler sampler_;

    mutable std::mutex converting_;
    mutable std::shared_ptr<const Resident> rgb_;

    mutable std::mutex framing_;
    mutable std::optional<std::pair<std::string, Layer>> last_frame_;  ///< With its pipeline's text.
};

}  // namespace pixweld::cli
