#include "files/run/bands/band_reader.hpp"

#include <gtest/gtest.h>

#include <random>

#include "codecs/input.hpp"
#include "support/files.hpp"

namespace {

using namespace pixweld;

// Bands change their height within a page when the work moves between the CPU and a GPU.
TEST(BandReader, GivesBandsOfAnyHeightsTheRowsOfTheirFootprint) {
    const support::ScratchFolder folder;
    const std::filesystem::path path = folder.path / "rows.txt";
    std::mt19937 random(3);
    for (std::int64_t height = 1; height <= 30; ++height) {
        // Each row holds its own number. A text reader cannot seek backwards, so reading a row twice also
        // fails the test.
        std::ofstream(path, std::ios::app) << height - 1 << '\n';
        for (int round = 0; round < 20; ++round) {
            const Footprint footprint{.rows = round / 2, .wraps_rows = round % 2 == 1 && round > 1};
            const Input input = open_input(path, false);
            const Input again = open_input(path, false);
            BandReader reader(*input.pages, [&]() -> Reader& { return *again.pages; });
            for (Interval band; band.end < height; band.begin = band.end) {
                band.end = std::min(height, band.begin + 1 + static_cast<std::int64_t>(random() % 9));
                std::vector<float> expected;
                for (const Interval part : footprint.rows_for(band, height).parts) {
                    for (std::int64_t y = part.begin; y < part.end; ++y)
                        expected.push_back(static_cast<float>(y));
                }
                std::vector<float> rows(expected.size(), -1);
                reader.read(0, band, footprint, reinterpret_cast<std::byte*>(rows.data()));
                ASSERT_EQ(rows, expected) << "height " << height << ", halo " << footprint.rows;
            }
        }
    }
}

}  // namespace
