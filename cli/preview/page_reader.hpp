// One page or frame of a file, with the formats and the checks that `run` would apply to it.
#pragma once

#include "display/sampler.hpp"
#include "files/policy/file_plan.hpp"

namespace pixweld::cli {

/// What the headers say. It holds no file.
class PageFacts {
public:
    /// `container` is the one chosen for the output, if any. Throws an Error if the page cannot be run.
    PageFacts(const Contents& contents, std::size_t number, std::optional<Container> container,
              FileOptions options);

    /// Throws an Error if the pipeline does not suit the page. The result points into `pipeline`.
    FilePlan convert(const Pipeline& pipeline) const;

    /// Whether the sides that a resize derives are rounded to even numbers, for subsampled chroma.
    bool has_even_sides() const;

    const Page& page() const { return contents_.pages.front(); }

    /// Has the one route that opens the page for showing: a palette as its colours, a mask as nodata, and
    /// CMYK as its inks. Only its opening stages and its source may be used.
    const Routes& routes() const { return routes_; }

    const Format& format() const { return routes_.front()->source; }

    /// Or frames. Of Y4M whose frames have tags, it may be too many.
    std::size_t pages() const { return pages_; }
    bool has_frames() const { return pixweld::has_frames(contents_.container); }

private:
    Contents contents_;  ///< Of that page alone.
    std::size_t pages_;
    std::optional<Container> container_;
    FileOptions options_;
    Routes routes_;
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
    std::optional<OpenedReader> opened_;
};

}  // namespace pixweld::cli
