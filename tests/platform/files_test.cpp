#include "platform/files.hpp"

#include "pixweld/error.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace {

using namespace pixweld;
using namespace support;
namespace fs = std::filesystem;

void write_text(platform::NewFile& file, std::string_view text) {
    file.write(0, std::as_bytes(std::span(text)));
}

TEST(NewFile, LeavesNoTraceUnlessCommitted) {
    const ScratchFolder folder;
    std::ofstream(folder.path / "a") << "older";
    {
        platform::NewFile file(folder.path / "a");
        write_text(file, "newer");
        EXPECT_EQ(contents(folder.path / "a"), "older");
    }
    EXPECT_EQ(contents(folder.path / "a"), "older");
    EXPECT_EQ(folder.entries(), 1);
}

TEST(NewFile, ReplacesAFileAndKeepsItsPermissions) {
    const ScratchFolder folder;
    std::ofstream(folder.path / "a") << "older and longer";
    fs::permissions(folder.path / "a", fs::perms::owner_all);
    platform::NewFile file(folder.path / "a");
    write_text(file, "newer");
    file.commit();
    EXPECT_EQ(contents(folder.path / "a"), "newer");
    EXPECT_EQ(fs::status(folder.path / "a").permissions(), fs::perms::owner_all);
    EXPECT_EQ(folder.entries(), 1);
}

TEST(File, NamesTheCause) {
    const ScratchFolder folder;
    EXPECT_THAT([&] { platform::File(folder.path / "a"); }, fails_with<FileError>("No such file"));
    EXPECT_THAT([&] { platform::File{folder.path}; }, fails_with<FileError>("is a folder"));
    EXPECT_THAT([&] { platform::NewFile(folder.path / "a" / "b"); }, fails_with<FileError>("No such file"));
}

}  // namespace
