// What a pipeline makes of one file, worked out from its headers.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codecs/input.hpp"
#include "files/policy/file_context.hpp"
#include "files/policy/samples/opened_reader.hpp"
#include "files/run/fields.hpp"
#include "ir/plan.hpp"

namespace pixweld {

/// Throws a FileError if an image of `size` has more pixels than the options allow, before or after a
/// reshape.
void check_sizes(Size size, std::span<const Resample> resamples, const FileOptions& options);

struct FilePlan {
    /// The output's container is `chosen`, or else the input's. Throws an Error if the file cannot be read,
    /// or does not suit the pipeline or the options.
    FilePlan(const Pipeline& pipeline, Input opened, std::optional<Container> chosen,
             const FileOptions& options, FileContext file_context = {}, Purpose purpose = Purpose::file);

    /// Whether it goes through in whole frames, rather than in bands.
    bool is_framed() const { return input.frames || has_frames(container); }

    /// The pages that are processed, as they are stored.
    std::span<const Page> inputs() const {
        return std::span(input.contents().pages)
            .subspan(input.frames ? 0 : only_page.value_or(0), only_page ? 1 : std::dynamic_extent);
    }

    /// Calls `run` with what makes a whole frame that has `tags`: once, or once for each field.
    void run_frame(std::size_t page, const StreamTags& tags, const Task& frame,
                   const std::function<void(const Pipeline&, const Task&)>& run) const;

    Input input;
    Container container;
    std::optional<std::size_t> only_page;  ///< Or frame. If set, the output has no other.

    // For each page, or one for all frames.
    Routes routes;
    std::vector<const Plan*> plans;  ///< They belong to the routes' pipelines.

    std::vector<Page> outputs;
    std::optional<Fields> fields;  ///< If the frames are interlaced.
    FileContext context;
    SidecarChanges sidecars;
    Findings findings;
    std::vector<std::string> notes;  ///< For the summary, if the file gets written.
    std::int64_t pixels = 0;         ///< Of the input. For frames, at most; for those of a pipe, 0.
    std::int64_t output_pixels = 0;  ///< Of `outputs`.
    std::uint64_t table_bytes = 0;   ///< What an unusual number of pages or of resize weights takes.
};

}  // namespace pixweld
