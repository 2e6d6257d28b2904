#include "codecs/sidecars/sidecars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "codecs/sidecars/gdal_xml.hpp"
#include "codecs/sidecars/numbers.hpp"
#include "codecs/sidecars/reader.hpp"
#include "codecs/sidecars/rpc.hpp"
#include "codecs/tiff/handle.hpp"
#include "codecs/tiff/reading/classify.hpp"
#include "codecs/tiff/tiff.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

constexpr std::uint64_t max_sidecar_bytes = 64 << 20;

/// The factor by which an overview is smaller than `page`. Rounding makes it ambiguous for small sizes, where
/// a power of two is the likeliest.
std::int64_t overview_factor(const Page& page, Size copy) {
    const std::int64_t side = std::max(page.width, page.height);
    const std::int64_t reduced =
        std::max<std::int64_t>(page.width >= page.height ? copy.width : copy.height, 1);
    for (std::int64_t factor = 2; factor < 2 * side; factor *= 2) {
        if ((side + factor - 1) / factor == reduced) return factor;
    }
    return (side + reduced / 2) / reduced;
}

Overviews overviews_in_sidecar(const std::shared_ptr<const platform::File>& file, const Page& page) {
    constexpr int max_directories = 64;
    constexpr std::int64_t largest_factor = 1 << 30;
    Overviews overviews;
    const tiff::Handle handle(*file);
    std::set<int> factors;
    int directories = 0;
    do {
        const std::int64_t factor =
            overview_factor(page, {handle.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0),
                                   handle.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0)});
        if (factor >= 2 && factor <= largest_factor) factors.insert(static_cast<int>(factor));
    } while (++directories < max_directories && TIFFReadDirectory(handle.get()) == 1);
    overviews.factors.assign(factors.begin(), factors.end());
    const std::unique_ptr<Reader> reader = tiff::open_reader(file);
    for (const Tag& tag : reader->contents().pages.front().tags)
        overviews.nearest |= tag.number == Tag::gdal_metadata && tiff::states_nearest_overviews(tag.string());
    return overviews;
}

/// The values of NODATA_VALUES, which GDAL uses only if there is one for each channel.
std::vector<double> nodata_pixel_in(const GdalItems& items, const Page& page) {
    const GdalItem* const item = find_item(items, "NODATA_VALUES");
    if (item == nullptr || page.has_mask) return {};
    std::vector values = leading_numbers(item->value);
    return std::ssize(values) == page.format.channels ? values : std::vector<double>();
}

bool may_have_nodata_pixel(const Page& page) {
    const auto tag = std::ranges::find(page.tags, Tag::gdal_metadata, &Tag::number);
    return tag != page.tags.end() && has_substring(tag->string(), "NODATA_VALUES");
}

/// Moves nodata from the items into the page, unless it differs between channels.
void take_nodata_items(GdalItems& items, Page& page) {
    std::set<std::optional<std::string>> values;
    for (int band = 0; band < page.format.channels; ++band) {
        const GdalItem* const item = find_property(items, band, "nodata");
        values.insert(item != nullptr ? item->value : page.nodata);
    }
    if (values.size() != 1) return;
    page.nodata = *values.begin();
    std::erase_if(items, [](const GdalItem& item) { return item.role == "nodata"; });
}

/// A colour table overrides a palette. Without a palette it only says how GDAL displays the values.
void recolor_palette(const GdalItems& items, Page& page) {
    const auto table = std::ranges::find(items, "ColorTable", &GdalItem::name);
    if (!page.palette || table == items.end()) return;
    Palette palette = *page.palette;
    pugi::xml_document document;
    auto color = palette.begin();
    for (const pugi::xml_node& entry :
         parse_gdal_xml(table->value, "ColorTable", document).children("Entry")) {
        if (color == palette.end()) break;
        const auto part = [&](const char* name, int fallback) {
            return static_cast<std::uint16_t>(std::clamp(entry.attribute(name).as_int(fallback), 0, 255) *
                                              257);
        };
        *color++ = {part("c1", 0), part("c2", 0), part("c3", 0), part("c4", 255)};
    }
    page.palette = std::make_shared<const Palette>(std::move(palette));
}

/// Records in `info` whether the image is georeferenced, and by which files.
void describe_georeferencing(const Sidecars& sidecars, FileInfo& info) {
    const AuxXml& aux = sidecars.aux;
    if (info.georeferenced) info.georeferencing = {"GeoTIFF"};
    for (const Sidecar& file : sidecars.files) {
        const SidecarKind kind = file.name.kind;
        const bool georeferences =
            kind == SidecarKind::world_file || kind == SidecarKind::rpc || kind == SidecarKind::mapinfo ||
            (kind == SidecarKind::aux_xml &&
             (aux.transform || !aux.points.empty() || !aux.crs.definition.empty() || rpc_in(aux.items)));
        if (georeferences || kind == SidecarKind::projection)
            info.georeferencing.push_back(file.path.filename());
        info.georeferenced |= georeferences;
    }
}

class SidecarLoader {
public:
    explicit SidecarLoader(Contents& contents) : contents_(contents), page_(contents.pages.front()) {}

    void load(const FoundSidecar& found) {
        try {
            if (is_in_use(found)) read({found}, std::make_shared<platform::File>(found.path));
        } catch (const FileError& error) {
            if (found.name.kind == SidecarKind::overviews) return;
            contents_.findings.drop(name_of(found.name, error.what()), Cause::damaged);
        }
    }

    Sidecars sidecars;
    std::shared_ptr<const platform::File> mask;

private:
    /// Whether a sidecar is to be read. It is not if it is derived data, or if another source takes
    /// precedence.
    bool is_in_use(const FoundSidecar& found) const {
        switch (found.name.kind) {
            case SidecarKind::derived: return false;
            case SidecarKind::mask: return !page_.has_mask;
            case SidecarKind::overviews: return page_.overviews.factors.empty();
            case SidecarKind::world_file:
            case SidecarKind::projection: return sidecars.find(found.name.kind) == nullptr;
            // Photo editors give a raw file an .xmp, but embed the XMP of the JPEG beside it. So a shared
            // .xmp is the raw file's.
            case SidecarKind::xmp: return !found.is_shared;
            default: return true;
        }
    }

    void read(Sidecar sidecar, const std::shared_ptr<const platform::File>& file) {
        const SidecarKind kind = sidecar.name.kind;
        if (kind == SidecarKind::overviews) {
            page_.overviews = overviews_in_sidecar(file, page_);
        } else if (kind == SidecarKind::mask) {
            check_mask_sidecar(file, page_, contents_.findings);
            mask = file;
            page_.has_mask = true;
        } else if (file->size() > max_sidecar_bytes) {
            return contents_.findings.drop(name_of(sidecar.name, "over 64 MiB"), Cause::unsupported);
        } else {
            sidecar.content = start_of_file(*file, max_sidecar_bytes);
            parse(kind, sidecar.content);
        }
        sidecars.files.push_back(std::move(sidecar));
    }

    void parse(SidecarKind kind, const std::string& content) {
        if (kind == SidecarKind::world_file) {
            sidecars.world_transform = parse_world_file(content);
            if (!sidecars.world_transform) throw FileError("not six numbers that make a transform");
        } else if (kind == SidecarKind::aux_xml) {
            std::optional aux = parse_aux_xml(content);
            if (!aux) throw FileError("malformed");
            sidecars.aux = std::move(*aux);
        } else if (kind == SidecarKind::rpc && !parse_rpc_file(content)) {
            throw FileError("incomplete");
        }
    }

    Contents& contents_;
    Page& page_;
};

}  // namespace

const Sidecar* Sidecars::find(SidecarKind kind) const {
    const auto found = std::ranges::find(files, kind, [](const Sidecar& file) { return file.name.kind; });
    return found == files.end() ? nullptr : &*found;
}

std::string wkt_in(std::string_view projection) {
    if (projection.starts_with("\xef\xbb\xbf")) projection.remove_prefix(3);
    const std::size_t begin = projection.find_first_not_of(" \t\r\n");
    const std::size_t keyword_end = projection.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", begin);
    const std::size_t end = projection.rfind(']');
    if (end == std::string_view::npos || keyword_end >= end || projection[keyword_end] != '[') return "";
    return std::string(projection.substr(begin, end + 1 - begin));
}

std::string name_of(const SidecarName& name, std::string_view remark) {
    // In the order of SidecarKind.
    constexpr std::array subjects = {"position on the ground",
                                     "coordinate system",
                                     "GDAL metadata",
                                     "mask",
                                     "overviews",
                                     "overviews",
                                     "RPC sensor model",
                                     "MapInfo position on the ground",
                                     "ERDAS metadata",
                                     "attribute table",
                                     "attribute table encoding",
                                     "XMP",
                                     "satellite scene metadata",
                                     "ArcGIS description"};
    return fmt::format("{} (sidecar {}{}{})", subjects.at(static_cast<std::size_t>(name.kind)), name.ending,
                       remark.empty() ? "" : ": ", remark);
}

Sidecars read_sidecars(const std::vector<FoundSidecar>& found, std::unique_ptr<Reader>& reader) {
    const std::vector<Page>& pages = reader->contents().pages;
    if (pages.empty() || (found.empty() && std::ranges::none_of(pages, may_have_nodata_pixel))) return {};

    Contents contents = reader->contents();
    SidecarLoader loader(contents);
    for (const FoundSidecar& sidecar : found) loader.load(sidecar);
    Sidecars& sidecars = loader.sidecars;

    Page& first = contents.pages.front();
    take_nodata_items(sidecars.aux.items, first);
    if (first.nodata != pages.front().nodata) contents.info.nodata = first.nodata;
    recolor_palette(sidecars.aux.items, first);
    for (Page& page : contents.pages) {
        page.nodata_pixel = nodata_pixel_in(
            overlay_items(gdal_items_in(page.tags), &page == &first ? sidecars.aux.items : GdalItems()),
            page);
    }
    describe_georeferencing(sidecars, contents.info);
    reader = with_sidecars(std::move(reader), std::move(contents), loader.mask);
    return std::move(sidecars);
}

}  // namespace pixweld
