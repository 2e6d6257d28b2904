// The errors for wrong arguments of filters, and convolution kernels that are read from files.
#include <sys/stat.h>

#include "pixweld/pixweld.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace {

using namespace pixweld;
using support::fails_with;

std::string ones(int width, int height) {
    std::string row;
    for (int x = 0; x < width; ++x) row += "1 ";
    std::string text;
    for (int y = 0; y < height; ++y) text += row + "\n";
    return text;
}

TEST(FilterArguments, SayWhatIsWrong) {
    const std::pair<const char*, const char*> cases[] = {
        {"median(4)", "median: size must be a number that is odd and from 1 to 31, not 4"},
        {"erode(33)", "from 1 to 31, not 33"},
        {"dilate(-3)", "not -3"},
        {"median(2.5)", "not 2.5"},
        {"median([3, 3])", "not a list"},
        {"median(3, circle)", "shape must be one of square, cross, disk, not 'circle'"},
        {"box(0)", "from 1 to 255"},
        {"box([3])", "or a list of two: width and height, not a list of 1"},
        {"box([3, 4])", "not 4"},
        {"box(3, 5)", "border must be one of replicate, reflect, mirror, wrap, constant, not 5"},
        {"box(3, border=nearest)", "not 'nearest'"},
        {"box(3, fill=nan)", "fill must be a number, not nan"},
        {"gaussian(nan)", "sigma must be a number above 0 and up to 200, not nan"},
        {"gaussian(NaN)", "not 'NaN'"},
        {"gaussian(0)", "not 0"},
        {"gaussian(201)", "not 201"},
        {"gaussian(1, 1.5)", "radius must be a number that is whole and from 0 to 1000, or auto, not 1.5"},
        {"unsharp(2, inf)", "amount must be a number, not inf"},
        {"sharpen(1e39)", "beyond the range of float32"},
        {"sobel(3)", "border must be one of"},
        {"bilateral(3, 2)", "sigma_color is missing"},
        {"bilateral(128, 2, 1)", "from 0 to 127, not 128"},
        {"bilateral(3, 2, 0)", "sigma_color must be a number above 0, not 0"},
        {"convolve()", "kernel is missing"},
        {"convolve([1, 2, 1])", "not a flat list: write one row as [[1, 2, 1]]"},
        {"convolve([])", "not an empty list"},
        {"convolve([[]])", "not an empty list"},
        {"convolve([[1, 2], [3]])", "a row of 1 after a row of 2"},
        {"convolve([[1, nan]])", "not nan"},
        {"convolve([[[1]]])", "not a list here"},
        {"convolve(3)", "expected a list of rows"},
        {"correlate(data/psf.txt)", "a file's name in quotes, as in \"correlate('kernel.txt')\""},
    };
    for (const auto& [text, words] : cases) {
        const auto parse = [source = text] { return Pipeline(source); };
        EXPECT_THAT(parse, fails_with<PipelineError>(words));
    }
}

class KernelFile : public testing::Test {
protected:
    Pipeline parse() const { return Pipeline("convolve('" + path.string() + "')"); }

    Pipeline parse(const std::string& contents) const {
        std::ofstream(path, std::ios::binary) << contents;
        return parse();
    }

    auto refused(const std::string& cause) const {
        return fails_with<PipelineError>("column 10: convolve: kernel file '" + path.string() +
                                         "': " + cause);
    }

    support::ScratchFolder folder;
    std::filesystem::path path = folder.path / "psf.txt";
};

TEST_F(KernelFile, BecomesItsNumbers) {
    const Pipeline pipeline = parse("Measured kernel\r\n0,1;-2\r\n3e-60;4\r\n");
    std::filesystem::remove(path);
    EXPECT_EQ(pipeline.text(), "convolve([[0.1, -2], [3e-60, 4]], border=replicate, fill=0)");
    EXPECT_EQ(Pipeline(pipeline.text()).text(), pipeline.text());
    EXPECT_EQ(parse("1,2\n3,4").text(), Pipeline("convolve([[1, 2], [3, 4]])").text());
}

TEST_F(KernelFile, HasALimit) {
    EXPECT_EQ(std::ranges::count(parse(ones(255, 255)).text(), '1'), 255 * 255);
    EXPECT_THAT([&] { parse(ones(256, 1)); },
                refused("line 1: a row of 256, but a kernel is at most 255x255"));
    EXPECT_THAT([&] { parse(ones(1, 300)); }, refused("line 256: one row too many"));
    std::filesystem::resize_file(path, std::uintmax_t{1} << 30);
    EXPECT_THAT([&] { parse(); }, refused("it has 1024 MiB, but a kernel is at most 255x255"));
}

TEST_F(KernelFile, NamesTheLineAndTheCause) {
    EXPECT_THAT([&] { parse(""); }, refused("the file is empty"));
    EXPECT_THAT([&] { parse("# none\n"); }, refused("there are no numbers"));
    EXPECT_THAT([&] { parse("1 2\n\n3\n"); }, refused("line 3: a row of 1 after a row of 2"));
    EXPECT_THAT([&] { parse("1 2\n3 NaN\n"); }, refused("line 2: a weight must be finite, not nan"));
    EXPECT_THAT([&] { parse("-inf"); }, refused("line 1: a weight must be finite, not -inf"));
    EXPECT_THAT([&] { parse("1e39"); }, refused("line 1: '1e39' is beyond the range of float32"));
    EXPECT_THAT([&] { parse("1 x\n3 4\n"); }, refused("line 1: 'x' is not a number"));
    EXPECT_THAT([&] { parse("0,25\n0,5\n0,25\n"); }, refused("line 1: '0,25' is ambiguous"));
    EXPECT_THAT([&] { parse("-0,5\n1,0\n-0,5\n"); }, refused("line 1: '-0,5' is ambiguous"));
    EXPECT_THAT([&] { parse("1,2,1\n,,\n1,2,1\n"); }, refused("line 2: the cells are empty"));
}

TEST_F(KernelFile, MustBeARegularFile) {
    EXPECT_THAT([&] { parse(); }, refused("cannot open: No such file"));
    std::filesystem::create_directory(path);
    EXPECT_THAT([&] { parse(); }, refused("is a folder"));
    std::filesystem::remove(path);
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    EXPECT_THAT([&] { parse(); }, refused("is not a regular file"));
}

}  // namespace
