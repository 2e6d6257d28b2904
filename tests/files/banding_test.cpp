#include "files/run/bands/banding.hpp"

#include <gmock/gmock.h>

#include "core/numbers.hpp"
#include "runtime/pipeline_access.hpp"

namespace {

using namespace pixweld;

TEST(Banding, ReadsAPageABoundedNumberOfTimesThroughAnyResizes) {
    const Format rgb = Format::named("rgb24");
    for (const std::int64_t side : {8000, 60000}) {
        for (const int small : {1, 8, 50, 1000}) {
            const std::string shrink = "resize(width=" + std::to_string(small) + ")";
            for (const std::string& text : {shrink, shrink + " | gaussian(9)",
                                            shrink + " | resize(width=" + std::to_string(side) + ")"}) {
                const Pipeline pipeline(text);
                const Size size{side, side};
                const Banding banding(PipelineAccess::plan(pipeline, rgb, rgb, size), size, false, 1);
                const std::int64_t bands = divide_up(pipeline.output_size(size).height, banding.rows);
                EXPECT_LE(bands * banding.input_rows, 16 * side) << text << " on " << side;
            }
        }
    }
}

}  // namespace
