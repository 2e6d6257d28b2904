// The plan for processing one file: which pages are read, how their samples are converted, and what the
// output's pages, metadata and sidecars will be. It is worked out from the headers, and writes nothing.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codecs/input.hpp"
#include "files/policy/file_context.hpp"
#include "files/policy/samples/converting_reader.hpp"
#include "files/run/interlaced_fields.hpp"
#include "ir/plan.hpp"

namespace pixweld {

/// Throws a FileError if an image of `size` exceeds the options' pixel limit, before or after any of
/// `resamples`.
void check_sizes(Size size, std::span<const Resample> resamples, const FileOptions& options);

struct FilePlan {
    /// The output's container is `chosen`, or the input's if that is unset. `pipeline` must outlive the plan.
    /// Throws an Error if the file cannot be read, or does not suit the pipeline or the options.
    FilePlan(const Pipeline& pipeline, Input opened, std::optional<Container> chosen,
             const FileOptions& options, FileContext file_context = {}, Purpose purpose = Purpose::file);

    /// Whether the file is processed in whole frames instead of bands, because its input or its output is
    /// video.
    bool is_framed() const { return input.frames || has_frames(container); }

    /// The input pages that are processed, as they are stored.
    std::span<const Page> inputs() const {
        return std::span(input.contents().pages)
            .subspan(input.frames ? 0 : only_page.value_or(0), only_page ? 1 : std::dynamic_extent);
    }

    /// Calls `run` with the pipeline and task for a whole frame that has `tags`: once, or once per field if
    /// the fields are processed separately.
    void run_frame(std::size_t page, const StreamTags& tags, const Task& frame,
                   const std::function<void(const Pipeline&, const Task&)>& run) const;

    Input input;
    Container container;
    std::optional<std::size_t> only_page;  ///< If set, the output has only this page or frame of the input.

    // The next three have one element per page of `inputs()`. For video input, one element serves all frames.
    SamplePlans sample_plans;
    std::vector<const Plan*> plans;  ///< Owned by the pipelines in `sample_plans`.

    std::vector<Page> outputs;
    std::optional<InterlacedFields> fields;  ///< Set if the frames are interlaced.
    FileContext context;
    SidecarChanges sidecars;
    Findings findings;
    std::vector<std::string> notes;  ///< Notes for the summary, shown only if the file is written.
    std::int64_t pixels = 0;         ///< Input pixels. An upper bound for video, and 0 for piped video.
    std::int64_t output_pixels = 0;  ///< The pixels of all `outputs`.
    std::uint64_t table_bytes = 0;   ///< Extra memory for very many pages or very large resize weight tables.
};

}  // namespace pixweld
