#include "codecs/codec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "codecs/jpeg/jpeg.hpp"
#include "codecs/npy/npy.hpp"
#include "codecs/png/png.hpp"
#include "codecs/pnm/pnm.hpp"
#include "codecs/text/text.hpp"
#include "codecs/tiff/tiff.hpp"
#include "core/formats.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld {

std::unique_ptr<Writer> open_writer(Output& output, Container container, std::vector<Page> pages,
                                    std::vector<std::string>& warnings) {
    if (container == Container::tiff) return tiff::open_writer(output, std::move(pages), warnings);
    if (container == Container::pnm || container == Container::pam)
        return pnm::open_writer(output, std::move(pages), container, warnings);
    if (container == Container::png) return png::open_writer(output, std::move(pages.front()), warnings);
    if (container == Container::jpeg) return jpeg::open_writer(output, std::move(pages.front()), warnings);
    if (container == Container::npy) return npy::open_writer(output, std::move(pages), warnings);
    const auto separator = container == Container::csv ? text::Separator::commas : text::Separator::blanks;
    return text::open_writer(output, pages, separator, warnings);
}

void warn_of_losses(const Page& page, std::string_view container, std::vector<std::string>& warnings) {
    std::vector<std::string> names;
    for (const std::vector<Tag>* tags : {&page.tags, &page.png_chunks, &page.jpeg_segments}) {
        for (const Tag& tag : *tags) {
            if (std::ranges::count(names, tag.name) == 0) names.push_back(tag.name);
        }
    }
    if (!page.exif.camera.empty()) names.emplace_back("EXIF");
    if (!page.exif.gps.empty()) names.emplace_back("GPS");
    if (page.pfm_scale != 1) names.push_back(fmt::format("the PFM scale ({})", page.pfm_scale));
    if (page.nodata) names.push_back(fmt::format("nodata ({:.40})", *page.nodata));
    if (!names.empty())
        warnings.push_back(
            fmt::format("not kept, as {} cannot hold them: {}", container, fmt::join(names, ", ")));
    if (page.storage.compression.value_or(Compression::none) != Compression::none)
        warnings.emplace_back("the output is not compressed: --compress is for TIFF");
}

RawFrames RawFrames::parse(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    RawFrames raw{std::string(text.substr(0, colon))};
    const char* next = text.data() + colon;
    const char* const end = text.data() + text.size();
    const auto take = [&](char before, std::int64_t& side) {
        if (next != end && *next == before) next = std::from_chars(next + 1, end, side).ptr;
    };
    take(':', raw.size.width);
    take('x', raw.size.height);
    if (next != end || raw.size.width == 0 || raw.size.height == 0)
        throw UsageError(fmt::format("expected FORMAT:WxH, such as nv12:1920x1080, not '{}'", text));
    validate(raw);
    return raw;
}

void validate(const RawFrames& raw) {
    if (raw.size.width <= 0 || raw.size.height <= 0) throw UsageError("a raw frame is at least 1x1");
    validate(raw.size.width, raw.size.height, Format::named(raw.format));
}

std::string name_of(const Format& format) {
    Format plain = format;
    plain.yuv = {};
    if (plain.alpha == Alpha::premultiplied) plain.alpha = Alpha::straight;
    for (const std::string_view name : format_names()) {
        if (Format::named(name) == plain) return std::string(name);
    }
    return to_string(format);
}

Extension extension_of(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    const auto among = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, extension) > 0;
    };
    if (among({".tif", ".tiff", ".btf"})) return Extension::tiff;
    if (among({".jpg", ".jpeg", ".jpe", ".jfif"})) return Extension::jpeg;
    if (among({".pnm", ".pbm", ".pgm", ".ppm"})) return Extension::pnm;
    if (extension == ".png") return Extension::png;
    if (extension == ".pfm") return Extension::pfm;
    if (extension == ".pam") return Extension::pam;
    if (extension == ".npy") return Extension::npy;
    if (among({".raw", ".yuv"})) return Extension::raw;
    if (extension == ".y4m") return Extension::y4m;
    return extension == ".txt" ? Extension::txt : extension == ".csv" ? Extension::csv : Extension::unknown;
}

std::optional<Container> container_of(Extension extension) {
    switch (extension) {
        case Extension::tiff: return Container::tiff;
        case Extension::txt: return Container::text;
        case Extension::csv: return Container::csv;
        case Extension::y4m: return Container::y4m;
        case Extension::raw: return Container::raw;
        case Extension::png: return Container::png;
        case Extension::jpeg: return Container::jpeg;
        case Extension::pnm:
        case Extension::pfm: return Container::pnm;
        case Extension::pam: return Container::pam;
        case Extension::npy: return Container::npy;
        default: return std::nullopt;
    }
}

}  // namespace pixweld
