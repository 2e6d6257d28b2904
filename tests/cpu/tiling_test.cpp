// Tests that tiles cover an image exactly once and load the threads evenly.
#include "cpu/schedule/tiling.hpp"

#include <algorithm>

#include "cpu/trial.hpp"

namespace {

using namespace pixweld;
using namespace support;

std::int64_t area_of(const cpu::Tile& tile) { return tile.columns.size() * tile.rows.size(); }

TEST(CpuTiling, TilesCoverTheWholeOnce) {
    for (int seed = 0; seed < rounds(200); ++seed) {
        Random random(seed);
        const cpu::Tile whole{{3, 3 + from_one_to(40, random)}, {8, 8 + from_one_to(500, random)}};
        const cpu::BandCosts costs{.row_work = 1e7 / from_one_to(100, random),
                                   .efficient_rows = 1.0 * from_one_to(40, random),
                                   .min_rows = 1,
                                   .multiple = seed % 2 == 0 ? 4 : 16};
        const std::int64_t strip_width = from_one_to(50, random);
        const cpu::Tiling tiling(whole, strip_width, costs, from_one_to(20, random));
        std::int64_t x = whole.columns.begin;
        std::int64_t y = whole.rows.begin;
        for (std::size_t n = 0; n < tiling.size(); ++n) {
            const cpu::Tile tile = tiling[n];
            ASSERT_EQ(std::pair(tile.columns.begin, tile.rows.begin), std::pair(x, y)) << seed;
            ASSERT_GT(area_of(tile), 0) << seed;
            ASSERT_EQ((y - whole.rows.begin) % costs.multiple, 0) << seed;
            x = tile.columns.end == whole.columns.end ? whole.columns.begin : tile.columns.end;
            if (x == whole.columns.begin) y = tile.rows.end;
        }
        EXPECT_EQ(y, whole.rows.end) << seed;
    }
}

TEST(CpuTiling, ThreadsThatTakeTilesInTurnFinishTogether) {
    const Format format = Format::named("rgb24");
    for (const char* text : {"box(3)", "median(5)", "gaussian(2)", "bilateral(3, 2, 0.1)"}) {
        const Pipeline pipeline(text);
        const cpu::StencilChain stencils(PipelineAccess::plan(pipeline, format, format).chain,
                                         best_routines());
        for (const int threads : {2, 6, 16}) {
            const cpu::Tiling tiling(stencils, 3840, 2160, threads, /*whole_rows=*/false);
            // Each tile goes to the thread that has done the least so far.
            std::vector<std::int64_t> work(threads);
            for (std::size_t n = 0; n < tiling.size(); ++n)
                *std::ranges::min_element(work) += area_of(tiling[n]);
            EXPECT_LT(std::ranges::max(work) * threads, 1.07 * 3840 * 2160) << text << " on " << threads;
        }
    }
}

}  // namespace
