// The fuzz targets for JPEG and PNG.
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

/// Recomputes the CRC of each chunk. Otherwise the reader would refuse nearly every mutation at once.
std::string with_right_checksums(std::string png) {
    // After the 8-byte signature, each chunk has a length, a type, its data and a CRC: 12 bytes more than the
    // data. The CRC covers the type and the data.
    for (std::size_t start = 8, size = 0; start + 12 <= png.size(); start += size + 12) {
        size = photo::number_at(png, start, 4);
        if (start + size + 12 > png.size()) break;
        const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(&png[start + 4]), size + 4);
        png.replace(start + size + 8, 4, photo::big_endian(checksum, 4));
    }
    return png;
}

/// Applies the metadata rules as if the image were cropped and rotated by 90 degrees.
void update_metadata(const Page& input) {
    PixelTransform transform({}, input.size());
    transform.output = {(input.height + 1) / 2, input.width};
    transform.axes = {{{1, static_cast<double>(transform.output.width), -1}, {0}}};
    Page output = input;
    output.width = transform.output.width;
    output.height = transform.output.height;
    Findings findings;
    update_tags(output,
                {input, output, transform, /*sources=*/{}, /*keeps_channels=*/true, ValueEffect::keeps,
                 /*keeps_encoding=*/true, /*gain=*/1, /*drops_pages=*/false, findings},
                Container::jpeg);
}

/// Like `round_trip`, for compressed formats, in which a few bytes can describe a large image.
template <class OpenReader, class OpenWriter>
bool read_and_rewrite(OpenReader open_reader, OpenWriter open_writer, bool is_exact, std::string_view input) {
    const auto read_all = [&](const std::filesystem::path& path) {
        const std::unique_ptr<Reader> reader = open_reader(std::make_shared<platform::File>(path));
        const FileInfo& info = reader->contents().info;
        if (!info.unsupported.empty() || info.width * info.height > 1 << 16) throw FileError("skipped");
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
    update_metadata(page);

    const std::filesystem::path path = fresh_path("output");
    Output output(path, /*piped=*/false, {});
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
    return read_and_rewrite(pixweld::jpeg::open_reader, pixweld::jpeg::open_writer, /*is_exact=*/false,
                            input);
}

bool png(std::string_view input) {
    return read_and_rewrite(pixweld::png::open_reader, pixweld::png::open_writer, /*is_exact=*/true,
                            with_right_checksums(std::string(input)));
}

}  // namespace fuzz
