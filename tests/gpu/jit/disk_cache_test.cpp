// The disk cache returns only intact entries, stays within its limit, and never fails.
#include "gpu/jit/disk_cache.hpp"

#include <gtest/gtest.h>

#include "support/files.hpp"

namespace {

using namespace support;
using pixweld::cuda::DiskCache;
namespace fs = std::filesystem;

fs::path entry_of(const ScratchFolder& folder, std::string_view key) {
    return folder.path / (pixweld::cuda::entry_name(key) + ".kernel");
}

TEST(DiskCache, ReturnsOnlyWhatWasStoredUnderTheKey) {
    const ScratchFolder folder;
    const DiskCache cache(folder.path);
    const std::string value("a\0b", 3);
    cache.store("key", value);
    EXPECT_EQ(cache.load("key"), value);
    EXPECT_EQ(cache.load("ke"), std::nullopt);
    fs::copy_file(entry_of(folder, "key"), entry_of(folder, "ke"));
    EXPECT_EQ(cache.load("ke"), std::nullopt);
}

TEST(DiskCache, NoticesAnyDamage) {
    const ScratchFolder folder;
    const DiskCache cache(folder.path);
    cache.store("key", "value");
    const std::string whole = contents(entry_of(folder, "key"));
    for (std::size_t n = 0; n < whole.size(); ++n) {
        std::string flipped = whole;
        flipped[n] ^= 1;
        for (const std::string& damaged : {flipped, whole.substr(0, n)}) {
            std::ofstream(entry_of(folder, "key")) << damaged;
            EXPECT_EQ(cache.load("key"), std::nullopt) << n;
        }
    }
}

TEST(DiskCache, DropsWhatHasGoneUnusedForLongest) {
    const ScratchFolder folder;
    const DiskCache cache(folder.path, 2500);
    for (const char* key : {"used", "unused"}) {
        cache.store(key, std::string(1000, 'x'));
        fs::last_write_time(entry_of(folder, key), fs::file_time_type::clock::now() - std::chrono::hours(1));
    }
    EXPECT_TRUE(cache.load("used"));
    cache.store("new", std::string(1000, 'x'));
    EXPECT_TRUE(cache.load("used") && cache.load("new"));
    EXPECT_EQ(folder.entries(), 2);
}

TEST(DiskCache, DoesWithoutAFolderThatCannotBeMade) {
    const ScratchFolder folder;
    std::ofstream(folder.path / "file") << "in the way";
    const DiskCache cache(folder.path / "file" / "cache");
    cache.store("key", "value");
    EXPECT_EQ(cache.load("key"), std::nullopt);
}

}  // namespace
