// The Writer of PNM, PAM and PFM files.
#include <fmt/format.h>

#include <utility>

#include "codecs/extensions.hpp"
#include "codecs/packed_samples.hpp"
#include "codecs/pnm/header.hpp"
#include "codecs/pnm/pnm.hpp"
#include "codecs/raster.hpp"
#include "core/text.hpp"

namespace pixweld::pnm {
namespace {

bool is_pfm(const Page& page) { return page.format.type == SampleType::f32; }

/// Any PNM may be called .pnm, but programs expect floats only there and in a .pfm, and no integers in a
/// .pfm.
void check_name(const std::filesystem::path& path, const Page& page) {
    const Extension extension = extension_of(path);
    const std::string name = lower_case(path.extension().string());
    if (is_pfm(page) ? extension != Extension::pnm || name == ".pnm" : extension != Extension::pfm) return;
    throw FileError(fmt::format(
        "a {} file cannot hold {} samples: choose {}", name, to_string(page.format.type),
        is_pfm(page) ? "`--type u8` or `--type u16`, or write a .pfm" : "`--type f32`, or write a .pnm"));
}

/// Takes the description out of `page`. Every line becomes a comment, so that none can be read as a field or
/// as samples.
std::string take_description(Page& page, std::size_t longest_line) {
    const auto tag = std::ranges::find(page.tags, Tag::description, &Tag::number);
    if (tag == page.tags.end() || tag->type != Tag::text) return "";
    std::string_view rest = tag->string();
    if (rest.size() >= Comments::max_bytes || rest.find('\0') != std::string_view::npos ||
        tag->describes == Tag::Describes::layout)
        return "";
    std::string comments;
    while (true) {
        const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
        if (line.size() > longest_line) return "";
        comments += fmt::format("# {}\n", line);
        rest.remove_prefix(line.size());
        if (rest.empty()) break;
        rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
    }
    page.tags.erase(tag);
    return comments;
}

/// A bilevel image is written as PBM, unless the extension is .pgm or .ppm.
bool is_pbm(const Page& page, Container container, const std::filesystem::path& path) {
    const std::string name = lower_case(path.extension().string());
    return container == Container::pnm && page.maximum == 1 && page.format.channels == 1 && name != ".pgm" &&
           name != ".ppm";
}

/// Builds the header, and takes the metadata that it holds out of `page`.
std::string take_header(Page& page, Container container, bool is_bitmap) {
    const Format& format = page.format;
    const double maxval = page.maximum != 0 ? page.maximum : white_of(format.type);
    if (is_bitmap)
        return fmt::format("P4\n{}{} {}\n", take_description(page, Comments::max_bytes), page.width,
                           page.height);
    if (is_pfm(page)) {
        const double scale = std::exchange(page.pfm_scale, 1);
        return fmt::format("P{}\n{} {}\n-{}\n", format.channels == 3 ? 'F' : 'f', page.width, page.height,
                           scale == 1 ? "1.0" : fmt::to_string(scale));
    }
    if (container != Container::pam) {
        return fmt::format("P{}\n{}{} {}\n{}\n", format.channels == 3 ? 6 : 5,
                           take_description(page, Comments::max_bytes), page.width, page.height, maxval);
    }
    // Netpbm reads a line of a PAM header into 256 bytes.
    const std::string comments = take_description(page, 250);
    std::string type = tuple_type_of(format, page.rgb);
    if (constexpr std::string_view gray = "GRAYSCALE"; maxval == 1 && type.starts_with(gray))
        type.replace(0, gray.size(), "BLACKANDWHITE");
    return fmt::format("P7\n{}WIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\n{}ENDHDR\n", comments, page.width,
                       page.height, format.channels, maxval,
                       type.empty() ? "" : fmt::format("TUPLTYPE {}\n", type));
}

class PnmWriter final : public Writer {
public:
    PnmWriter(Output& output, std::vector<Page> pages, Container container, Findings& findings)
        : output_(output), pages_(std::move(pages)), in_order_(std::ranges::none_of(pages_, is_pfm)) {
        for (Page& page : pages_) {
            check_name(output.path(), page);
            headers_.push_back(take_header(page, container, is_pbm(page, container, output.path())));
            drop_unwritten(page, findings);
        }
    }

    std::int64_t row_multiple(std::size_t /*page*/) const override { return 1; }

    void write(std::size_t index, std::int64_t first_row, std::int64_t rows, std::byte* pixels) override {
        const Page& page = pages_[index];
        const bool is_bitmap = headers_[index].starts_with("P4");
        const std::size_t row_size = is_bitmap ? (page.row_size() + 7) / 8 : page.row_size();
        if (first_row == 0) {
            put(end_, std::as_bytes(std::span(headers_[index])));
            start_ = end_ + headers_[index].size();
            end_ = start_ + page.height * row_size;
        }
        std::span samples(pixels, rows * page.row_size());
        if (is_bitmap) {
            for (std::byte& sample : samples) sample ^= std::byte{1};
            samples = pack_samples(samples, page.row_size(), 1, 1);
        }
        raster::reorder(samples, size_of(page.format.type),
                        is_pfm(page) ? std::endian::little : std::endian::big);
        if (is_pfm(page)) raster::flip_rows(samples, page.row_size());
        put(start_ + (is_pfm(page) ? page.height - first_row - rows : first_row) * row_size, samples);
    }

    void commit() override { output_.commit(); }

private:
    void put(std::uint64_t offset, std::span<const std::byte> bytes) {
        in_order_ ? output_.append(bytes) : output_.file().write(offset, bytes);
    }

    Output& output_;
    std::vector<Page> pages_;
    const bool in_order_;  ///< False for PFM, which stores its last row first.
    std::vector<std::string> headers_;
    std::uint64_t start_ = 0;  ///< The file offset of the current page's samples.
    std::uint64_t end_ = 0;
};

}  // namespace

std::unique_ptr<Writer> open_writer(Output& output, std::vector<Page> pages, Container container,
                                    Findings& findings) {
    return std::make_unique<PnmWriter>(output, std::move(pages), container, findings);
}

}  // namespace pixweld::pnm
