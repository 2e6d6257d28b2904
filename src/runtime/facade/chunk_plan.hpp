// Plans how to compute a pipeline's result chunk by chunk, for a front end whose input is itself cut into
// chunks, such as a Dask array. The chunks have exactly the bytes that one run on the whole image would give.
//
// For each chunk of the result, the caller joins the rows and columns that `input_ranges` names, in order,
// into one smaller image. It runs the pipeline from `chunk_pipeline` on that image, and cuts the chunk out
// of the output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/interval.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

struct Plan;

/// Where an image is cut into chunks. Each list rises from 0 to the image's size along its axis.
struct ChunkGrid {
    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
};

/// The input that one chunk needs. An axis has several ranges where a border wraps around to the far end.
struct ChunkInput {
    std::vector<Interval> rows;
    std::vector<Interval> columns;
};

struct ChunkPipeline {
    Pipeline pipeline;  ///< Valid only for running on the joined input of its chunk.
    std::int64_t top;   ///< The position of the chunk in that pipeline's output.
    std::int64_t left;
};

class ChunkPlan {
public:
    /// `size` is that of the whole input. Throws a UsageError if the steps do not suit the input, or if
    /// either format is packed or YUV.
    ChunkPlan(const Pipeline& pipeline, Size size, const Format& input, const Format& result);

    const std::vector<std::string>& warnings() const;

    /// The result's grid that follows the input's, so that each chunk comes mostly from one input chunk.
    ChunkGrid result_grid(const ChunkGrid& input) const;

    // `rows` and `columns` give a chunk of the result. These throw a UsageError if it is empty or reaches
    // beyond the result.
    ChunkInput input_ranges(Interval rows, Interval columns) const;
    ChunkPipeline chunk_pipeline(Interval rows, Interval columns) const;

private:
    Pipeline pipeline_;
    Size size_;
    const Plan* plan_;  ///< Owned by `pipeline_`.
};

}  // namespace pixweld
