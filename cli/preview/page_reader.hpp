// One page or frame of a file, with the formats and the checks that `run` would apply to it.
#pragma once

#include "batch/conversion.hpp"
#include "display/sampler.hpp"

namespace pixweld::cli {

/// What the headers say. It holds no file.
class PageFacts {
public:
    /// `container` is the one chosen for the output, if any. Throws an Error if the page cannot be run.
    PageFacts(const Contents& contents, std::size_t number, std::optional<Container> container,
              FileOptions options);

    /// Throws an Error if the pipeline does not suit the page. The result points into `pipeline`.
    Conversion convert(const Pipeline& pipeline) const;

    const Page& page() const { return contents_.pages.front(); }

    /// As it is stored, and with the meaning that the options give it.
    const Format& format() const { return format_; }

    /// Or frames. Of Y4M whose frames have tags, it may be too many.
    std::size_t pages() const { return pages_; }
    bool has_frames() const { return pixweld::has_frames(contents_.container); }

private:
    Contents contents_;  ///< Of that page alone.
    std::size_t pages_;
    std::optional<Container> container_;
    FileOptions options_;
    Format format_;
};

class PageReader {
public:
    /// `watch` is called between bands, and ends the reading by throwing.
    PageReader(Input input, std::size_t number, std::optional<Container> container,
               const FileOptions& options, platform::Watch watch);

    const PageFacts& facts() const { return facts_; }

    // Call one of these, once. They throw a FileError if it takes more memory than the options allow.

    /// `tags` gets those of a frame.
    Image read_all(StreamTags& tags);

    /// `sampler` is for the plain format.
    void read_sample(Sampler& sampler);

private:
    void check_memory(std::uint64_t bytes) const;

    Input input_;
    const std::size_t number_;
    const FileOptions& options_;
    const platform::Watch watch_;
    const PageFacts facts_;
};

}  // namespace pixweld::cli
