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
#include "pixweld/error.hpp"

namespace pixweld {

std::unique_ptr<Writer> open_writer(Output& output, Container container, std::vector<Page> pages,
                                    Findings& findings) {
    if (container == Container::tiff) return tiff::open_writer(output, std::move(pages), findings);
    if (container == Container::pnm || container == Container::pam)
        return pnm::open_writer(output, std::move(pages), container, findings);
    if (container == Container::png) return png::open_writer(output, std::move(pages.front()), findings);
    if (container == Container::jpeg) return jpeg::open_writer(output, std::move(pages.front()), findings);
    if (container == Container::npy) return npy::open_writer(output, pages, findings);
    const auto separator = container == Container::csv ? text::Separator::commas : text::Separator::blanks;
    return text::open_writer(output, pages, separator, findings);
}

void drop_unwritten(const Page& page, Findings& findings) {
    for (const std::vector<Tag>* tags : {&page.tags, &page.png_chunks, &page.jpeg_segments}) {
        for (const Tag& tag : *tags) findings.drop(tag.name, Cause::container, tag.role);
    }
    if (!page.exif.camera.empty()) findings.drop("EXIF", Cause::container);
    if (!page.exif.gps.empty()) findings.drop("GPS position", Cause::container);
    if (page.pfm_scale != 1) findings.drop(fmt::format("PFM scale ({})", page.pfm_scale), Cause::container);
    if (page.nodata) findings.drop(fmt::format("nodata ({:.40})", *page.nodata), Cause::container);
    if (page.trailer) findings.drop(page.trailer->name, Cause::container);
    if (page.storage.compression.value_or(Compression::none) != Compression::none)
        findings.warn("the output is not compressed: `--compress` is for TIFF");
}

std::string_view name_of(Container container) {
    // In the order of Container.
    constexpr std::array names = {"TIFF", "text", "text", "Y4M",   "raw video",
                                  "PNG",  "JPEG", "PNM",  "NumPy", "PAM"};
    return names.at(static_cast<std::size_t>(container));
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
    Format canonical = format;
    canonical.yuv = {};
    if (canonical.alpha == Alpha::premultiplied) canonical.alpha = Alpha::straight;
    for (const std::string_view name : format_names()) {
        if (Format::named(name) == canonical) return std::string(name);
    }
    return to_string(format);
}

}  // namespace pixweld
