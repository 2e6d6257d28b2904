// The fuzz target for TIFF: reading in bands must give the same pixels as reading whole pages.
#include "codecs/tiff/tiff.hpp"

#include <algorithm>
#include <iterator>

#include "fuzz/files.hpp"
#include "fuzz/targets.hpp"
#include "pixweld/error.hpp"

namespace fuzz {

// libtiff parses the directories, but pixweld's own code reads LZW, PackBits, packed bits, masks, SubIFDs and
// stacks.
bool tiff(std::string_view input) {
    using namespace pixweld;
    const auto file = std::make_shared<platform::File>(file_with(input));
    const auto read_all = [&](std::int64_t band) {
        const std::unique_ptr<Reader> reader = pixweld::tiff::open_reader(file);
        const Contents& contents = reader->contents();
        if (!contents.info.unsupported.empty()) throw FileError(contents.info.unsupported);
        reader->set_decode_ahead_budget(1 << 20);
        std::vector<std::byte> pixels;
        for (std::size_t number = 0; number < contents.pages.size(); ++number) {
            const Page& page = contents.pages[number];
            if (pixels.size() + page.height * page.row_size() > 1 << 18 ||
                reader->memory_for(number) > 1 << 22)
                throw FileError("skipped");
            std::vector<std::uint8_t> mask(page.has_mask ? page.height * page.width : 0);
            for (std::int64_t y = 0; y < page.height; y += band) {
                const std::int64_t rows = std::min(band, page.height - y);
                const std::size_t start = pixels.size();
                pixels.resize(start + rows * page.row_size());
                reader->read(number, y, rows, &pixels[start]);
                if (y % 2 == 1) reader->decode_ahead();
                if (page.has_mask) reader->read_mask(number, y, rows, &mask[y * page.width]);
            }
            std::ranges::copy(std::as_bytes(std::span(mask)), std::back_inserter(pixels));
        }
        return pixels;
    };
    std::vector<std::byte> whole;
    try {
        whole = read_all(1 << 18);
    } catch (const FileError&) {
        return false;
    }
    require(read_all(3) == whole, "bands have the rows of the whole");
    return true;
}

}  // namespace fuzz
