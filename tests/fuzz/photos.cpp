#include <zlib.h>

#include "codecs/jpeg/jpeg.hpp"
#include "codecs/photo/bytes.hpp"
#include "codecs/png/png.hpp"
#include "files/metadata/metadata.hpp"
#include "fuzz/files.hpp"
#include "fuzz/targets.hpp"

namespace fuzz {
namespace {

using namespace pixweld;

/// No mutation would get past them otherwise.
std::string with_right_checksums(std::string png) {
    for (std::size_t start = 8, size = 0; start + 12 <= png.size(); start += size + 12) {
        size = photo::number_at(png, start, 4);
        if (start + size + 12 > png.size()) break;
        const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(&png[start + 4]), size + 4);
        png.replace(start + size + 8, 4, photo::big_endian(checksum, 4));
    }
    return png;
}

/// Takes the metadata through its rules, as for a quarter turn of a crop.
void follow_metadata(const Page& input) {
    PixelTransform placement({}, input.size());
    placement.output = {(input.height + 1) / 2, input.width};
    placement.axes = {{{1, static_cast<double>(placement.output.width), -1}, {0}}};
    Page output = input;
    output.width = placement.output.width;
    output.height = placement.output.height;
    Findings findings;
    follow_tags(output, {input, output, placement, {}, true, ValueEffect::keeps, true, 1, false, findings},
                Container::jpeg);
}

/// Like `round_trip`, for formats in which a few bytes can be a large image.
template <class OpenReader, class OpenWriter>
bool read_and_rewrite(OpenReader open_reader, OpenWriter open_writer, bool is_exact, std::string_view input) {
    const auto read_all = [&](const std::filesystem::path& path) {
        const std::unique_ptr<Reader> reader = open_reader(std::make_shared<platform::File>(path));
        const FileInfo& info = reader->contents().info;
        if (!info.unsupported.empty() || info.width * info.height > 1 << 16) throw FileError("passed over");
        const Page& page = reader->contents().pages.at(0);
        std::vector<std::byte> pixels(page.height * page.row_size());
        reader->read(0, 0, page.height, pixels.data());
        std::vector<std::uint8_t> mask(page.has_mask ? page.height * page.width : 0);
        if (page.has_mask) reader->read_mask(0, 0, page.height, mask.data());
        return std::pair(page, std::move(pixels));
    };
    std::pair<Page, std::vector<std::byte>> first;
    try {
        first = read_all(file_with(input));
    } catch (const FileError&) {
        return false;
    }
    const auto& [page, pixels] = first;
    follow_metadata(page);

    const std::filesystem::path path = fresh_path("output");
    Output output(path, false, {});
    Findings losses;
    const std::unique_ptr<Writer> writer = open_writer(output, page, losses);
    writer->write(0, 0, page.height, std::vector(pixels).data());
    writer->commit();

    const auto [page_again, pixels_again] = read_all(path);
    require(page.size() == page_again.size() && page.format == page_again.format, "the page comes back");
    require(!is_exact || pixels == pixels_again, "the pixels come back");
    return true;
}

}  // namespace

bool jpeg(std::string_view input) {
    return read_and_rewrite(pixweld::jpeg::open_reader, pixweld::jpeg::open_writer, false, input);
}

bool png(std::string_view input) {
    return read_and_rewrite(pixweld::png::open_reader, pixweld::png::open_writer, true,
                            with_right_checksums(std::string(input)));
}

}  // namespace fuzz
