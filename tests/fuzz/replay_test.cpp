// Replays the fuzzers' seeds and findings without libFuzzer, so that the targets keep working and the bugs
// that they found stay fixed.
#include <gtest/gtest.h>

#include <cstdlib>

#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace fuzz {
namespace {

/// The seeds must be accepted, or the fuzzer would start far from the code that matters.
void replay(bool (*target)(std::string_view), const std::string& name) {
    const char* moved = std::getenv("PIXWELD_FUZZ_FOLDER");
    const std::filesystem::path folder = moved != nullptr ? moved : PIXWELD_FUZZ_FOLDER;
    for (const auto& seed : std::filesystem::directory_iterator(folder / "seeds" / name)) {
        SCOPED_TRACE(seed.path());
        const std::string input = support::contents(seed.path());
        EXPECT_TRUE(target(input));
        for (std::size_t length = 0; length < input.size(); length += 1 + input.size() / 16)
            EXPECT_NO_THROW(target(input.substr(0, length))) << "cut to " << length;
    }
    if (!exists(folder / "findings" / name)) return;
    for (const auto& finding : std::filesystem::directory_iterator(folder / "findings" / name))
        EXPECT_NO_THROW(target(support::contents(finding.path()))) << finding.path();
}

TEST(Fuzz, Descriptions) { replay(descriptions, "descriptions"); }
TEST(Fuzz, Exif) { replay(exif, "exif"); }
TEST(Fuzz, Jpeg) { replay(jpeg, "jpeg"); }
TEST(Fuzz, Npy) { replay(npy, "npy"); }
TEST(Fuzz, Pipeline) { replay(pipeline, "pipeline"); }
TEST(Fuzz, Png) { replay(png, "png"); }
TEST(Fuzz, Pnm) { replay(pnm, "pnm"); }
TEST(Fuzz, Sidecars) { replay(sidecars, "sidecars"); }
TEST(Fuzz, Text) { replay(text, "text"); }
TEST(Fuzz, Tiff) { replay(tiff, "tiff"); }
TEST(Fuzz, Y4m) { replay(y4m, "y4m"); }

}  // namespace
}  // namespace fuzz
