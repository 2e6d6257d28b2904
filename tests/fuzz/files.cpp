#include "fuzz/files.hpp"

#include <cmath>
#include <limits>

#include "codecs/raster.hpp"
#include "fuzz/targets.hpp"
#include "support/files.hpp"

namespace fuzz {
namespace {

using namespace pixweld;
using Pixels = std::vector<std::byte>;
using Source = std::shared_ptr<const platform::File>;

struct Decoded {
    Contents contents;
    std::vector<Pixels> pixels;  ///< The pixels of each page.
};

Decoded decode(const Codec& codec, const Source& file) {
    const std::unique_ptr<Reader> reader = codec.open_reader(file);
    Decoded decoded{reader->contents()};
    if (!decoded.contents.info.unsupported.empty()) throw FileError(decoded.contents.info.unsupported);
    require(!decoded.contents.pages.empty(), "a file has a page");
    for (const Page& page : decoded.contents.pages) {
        validate(page.width, page.height, page.format);
        const std::size_t bytes = page.height * page.row_size();
        require(bytes > 0 && bytes <= 8 * file->size(), "the file could hold its pixels");
        Pixels pixels(bytes);
        reader->read(decoded.pixels.size(), 0, page.height, pixels.data());
        std::vector<std::uint8_t> mask(page.has_mask ? page.height * page.width : 0);
        if (page.has_mask) reader->read_mask(decoded.pixels.size(), 0, page.height, mask.data());
        decoded.pixels.push_back(std::move(pixels));
    }
    return decoded;
}

/// Splits a page into bands of 1, 2, 3, ... rows, and calls `visit` with the first row and the height of
/// each.
template <class Visit>
void for_each_band(const Page& page, Visit visit) {
    for (std::int64_t y = 0, rows = 1; y < page.height; y += rows++)
        visit(y, std::min(rows, page.height - y));
}

Pixels band_of(const Decoded& decoded, std::size_t page, std::int64_t y, std::int64_t rows) {
    const std::size_t row_size = decoded.contents.pages[page].row_size();
    const std::byte* const start = decoded.pixels[page].data() + y * row_size;
    return {start, start + rows * row_size};
}

/// Reads the pages again in bands, which must match `decoded`. Every third band is only verified.
void compare_bands(Reader& reader, const Decoded& decoded) {
    for (std::size_t page = 0; page < decoded.pixels.size(); ++page) {
        for_each_band(decoded.contents.pages[page], [&](std::int64_t y, std::int64_t rows) {
            if ((rows + page) % 3 == 2) return reader.verify(page, y, rows);
            const Pixels expected = band_of(decoded, page, y, rows);
            Pixels band(expected.size());
            reader.read(page, y, rows, band.data());
            require(band == expected, "a band has the rows of the whole");
        });
    }
}

void canonicalise_nans(Pixels& doubles) {
    for (std::size_t at = 0; at < doubles.size(); at += sizeof(double)) {
        if (std::isnan(raster::load<double>(&doubles[at])))
            raster::store(&doubles[at], std::numeric_limits<double>::quiet_NaN());
    }
}

bool same_layout(const Page& a, const Page& b) {
    return a.size() == b.size() && a.format == b.format && a.pfm_scale == b.pfm_scale;
}

bool same_tags(const Page& a, const Page& b) {
    return std::ranges::equal(a.tags, b.tags, {}, &Tag::data, &Tag::data);
}

}  // namespace

std::filesystem::path fresh_path(std::string_view name) {
    static const support::ScratchFolder folder;
    std::filesystem::remove(folder.path / name);
    return folder.path / name;
}

std::filesystem::path file_with(std::string_view input) {
    std::filesystem::path path = fresh_path("input");
    std::ofstream(path, std::ios::binary) << input;
    return path;
}

bool round_trip(const Codec& codec, std::string_view input) {
    const Source file = std::make_shared<platform::File>(file_with(input));
    Decoded first;
    try {
        first = decode(codec, file);
    } catch (const FileError&) {
        return false;
    }
    compare_bands(*codec.open_reader(file), first);

    const std::vector<Page>& pages = first.contents.pages;
    const std::filesystem::path path = fresh_path("output");
    Output output(path, /*piped=*/false, {});
    Findings losses;
    const std::unique_ptr<Writer> writer = codec.open_writer(output, pages, losses);
    for (std::size_t page = 0; page < pages.size(); ++page) {
        for_each_band(pages[page], [&](std::int64_t y, std::int64_t rows) {
            writer->write(page, y, rows, band_of(first, page, y, rows).data());
        });
    }
    writer->commit();

    const Decoded second = decode(codec, std::make_shared<platform::File>(path));
    if (!codec.keeps_nan) canonicalise_nans(first.pixels.front());
    require(std::ranges::equal(pages, second.contents.pages, same_layout), "the pages come back");
    require(first.pixels == second.pixels, "the pixels come back");
    require(!losses.empty() || std::ranges::equal(pages, second.contents.pages, same_tags),
            "the tags come back, or are named as lost");
    return true;
}

}  // namespace fuzz
