// The names and the sizes of memory formats.
#include "core/formats.hpp"

#include "support/errors.hpp"
#include "support/scenario.hpp"

namespace {

using namespace pixweld;
using namespace support;

TEST(FormatNames, AreThoseThatTheOracleKnows) {
    EXPECT_THAT(format_names(), testing::UnorderedElementsAreArray(oracle::format_names()));
    for (const std::string& name : oracle::format_names()) {
        EXPECT_EQ(Format::named(name + "le"), Format::named(name));
        EXPECT_EQ(Format::named(name).is_yuv(), oracle::FormatLayout(Format::named(name)).is_yuv()) << name;
    }
    for (const char* wrong : {"", "le", "nv13", "p010be", "NV12"})
        EXPECT_THAT([=] { Format::named(wrong); }, fails_with<UsageError>("unknown memory format")) << wrong;
}

TEST(FormatSizes, RoundChromaAndGroupsUp) {
    EXPECT_EQ(Format::named("nv12").size_in_bytes(321, 241), 116323);
    EXPECT_EQ(Format::named("v210").size_in_bytes(1920, 1080), 5529600);
    EXPECT_EQ(Format::named("v210").size_in_bytes(1280, 1), 3456);
    EXPECT_EQ(Format::named("uyvp").size_in_bytes(1920, 1), 4800);
    EXPECT_EQ(Format::named("p216").size_in_bytes(100000, 100000), 40000000000);
    for (const std::string& name : oracle::format_names()) {
        const Format format = Format::named(name);
        for (const int width : {1, 2, 3, 5, 6, 7, 47, 48, 49}) {
            for (const int height : {1, 2, 3}) {
                EXPECT_EQ(Image(width, height, format).size_in_bytes(),
                          TestImage(width, height, format).bytes.size())
                    << width << "x" << height << " of " << name;
            }
        }
    }
}

TEST(FormatMembers, OfAPackingCannotBeChanged) {
    const auto changing = [](void (*change)(Format&)) {
        return [change] {
            Format format = Format::named("nv12");
            change(format);
            const Image image(2, 2, format);
        };
    };
    const auto is_fixed = fails_with<UsageError>("nv12 has a fixed sample type");
    EXPECT_THAT(changing([](Format& format) { format.type = SampleType::u16; }), is_fixed);
    EXPECT_THAT(changing([](Format& format) { format.channels = 4; }), is_fixed);
    EXPECT_THAT(changing([](Format& format) { format.planar = true; }), is_fixed);
    EXPECT_THAT(changing([](Format& format) { format.order = ChannelOrder::bgr; }), is_fixed);
}

}  // namespace
