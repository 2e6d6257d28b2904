#include "codecs/tiff/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "codecs/exif/catalog.hpp"
#include "codecs/tiff/directory.hpp"
#include "codecs/tiff/stacks.hpp"
#include "codecs/tiff/tags.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// Whether libtiff, in going on after this complaint, would have to guess at the picture.
bool spoils_picture(std::string_view complaint) {
    constexpr std::array signs = {
        "IO error",      "Bogus",           "Wrong \"StripByteCounts", "\"Predictor\"",    "\"FillOrder\"",
        "\"Photometric", "\"Orientation\"", "\"SampleFormat\"",        "\"ExtraSamples\"", "42113"};
    return std::ranges::any_of(signs, [&](const char* sign) { return mentions(complaint, sign); });
}

/// Metadata is read without libtiff, so what libtiff makes of such a tag says nothing of what is kept.
bool is_about_metadata(const Handle& handle, std::string_view complaint) {
    if (mentions(complaint, "TIFF_SETGET_UNDEFINED")) return true;
    const std::size_t start = complaint.find('"');
    if (start == std::string_view::npos) return false;
    const std::string name(complaint.substr(start + 1, complaint.find('"', start + 1) - start - 1));
    const TIFFField* const field = TIFFFieldWithName(handle.get(), name.c_str());
    return field != nullptr &&
           (TIFFFieldTag(field) == TIFFTAG_COLORMAP || !exif::is_about_storage(TIFFFieldTag(field)));
}

/// Whether a lone uncompressed strip is there in full, whatever size the directory gives it.
bool is_whole_strip(const Handle& handle, const Layout& layout) {
    if (layout.codec != COMPRESSION_NONE || layout.grid.tiled) return false;
    const std::vector<Extent> strips = read_extents(handle, layout);
    return strips.size() == 1 &&
           (layout.directory < strips[0].offset || layout.directory >= strips[0].offset + strips[0].size);
}

/// Whether an OME description sends its reader to other files for some of the planes.
bool spans_files(std::string_view description) {
    constexpr std::string_view key = " FileName=\"";
    std::set<std::string_view> names;
    for (std::size_t at = description.find(key); at != std::string_view::npos;
         at = description.find(key, at)) {
        at += key.size();
        names.insert(description.substr(at, description.find('"', at) - at));
    }
    return names.size() > 1 || mentions(description, "BinaryOnly");
}

class Surveyor {
public:
    Surveyor(Handle& handle, std::uint64_t file_size) : handle_(handle), file_size_(file_size) {}

    Survey run() && {
        visit();
        while (TIFFLastDirectory(handle_.get()) == 0) {
            if (TIFFReadDirectory(handle_.get()) != 1) {
                handle_.check(false,
                              fmt::format("truncated or damaged TIFF after page {}", pages().size() - 1));
            }
            visit();
        }
        info().pages = pages().size();
        drop_misleading_descriptions();
        if (overviews_ > 0) warnings_.insert(fmt::format("overviews are not kept (it has {})", overviews_));
        if (!dropped_.empty()) warnings_.insert(fmt::format("tags not kept: {}", fmt::join(dropped_, ", ")));
        for (const std::string& warning : warnings_) result_.contents.findings.warn(warning);
        return std::move(result_);
    }

private:
    std::vector<Page>& pages() { return result_.contents.pages; }
    FileInfo& info() { return result_.contents.info; }

    void visit() {
        ++directories_;
        const auto role = handle_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE, 0);
        const bool reduced = (role & FILETYPE_REDUCEDIMAGE) != 0;
        if (!pages().empty() && (role & FILETYPE_MASK) != 0) {
            warnings_.emplace("its transparency mask is not kept");
        } else if (!pages().empty() && reduced && is_smaller_than(pages().back())) {
            ++overviews_;
        } else {
            add_page(reduced);
        }
        collect_complaints();
    }

    bool is_smaller_than(const Page& page) const {
        return handle_.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0) < page.width ||
               handle_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0) < page.height;
    }

    void add_page(bool reduced) {
        Findings& findings = result_.contents.findings;
        auto [page, facts, layout] = read_directory(handle_, findings);
        for (std::string& name : read_tags(handle_, page)) {
            if (reduced && name.starts_with("SubIFD")) {
                facts.unsupported =
                    "its full image is in a SubIFD, as in camera raw files, which is not supported";
            }
            dropped_.insert(std::move(name));
        }
        count_metadata(page);
        if (layout.coding.model != Coding::Model::palette && handle_.stored_count(TIFFTAG_COLORMAP) > 0)
            dropped_.emplace("ColorMap (320)");
        facts.nodata = page.nodata;
        facts.georeferenced = is_georeferenced(page);
        Stack stack;
        if (facts.unsupported.empty()) {
            layout.coding.follow_nodata(page, findings);
            check_blocks(handle_, layout, file_size_, facts.nodata || facts.georeferenced);
            if (layout.sparse) {
                findings.warn(fmt::format("it is sparse: the {}s that it leaves out are read as {}",
                                          layout.block_kind(), layout.coding.nodata ? "nodata" : "0"));
            }
            // In a scan of few bits the numbers are only shades, but elsewhere they may be measurements.
            if (layout.coding.is_scaled() && (layout.coding.bits > 8 || facts.georeferenced)) {
                findings.warn(fmt::format("its {}-bit samples are scaled to the whole range of {}",
                                          layout.coding.bits, to_string(layout.coding.type)));
            }
            const bool only = directories_ == 1 && TIFFLastDirectory(handle_.get()) != 0;
            whole_strip_ = only && is_whole_strip(handle_, layout);
            stack = read_stack(handle_, layout, only, file_size_, page, findings);
        }

        if (pages().empty()) {
            info() = std::move(facts);
        } else if (info().unsupported.empty() && !facts.unsupported.empty()) {
            info().unsupported = fmt::format("page {}: {}", pages().size(), facts.unsupported);
        }
        append(std::move(page), std::make_shared<const Layout>(std::move(layout)), stack);
    }

    /// Any number of pages may point to one value, and each gets a copy.
    void count_metadata(const Page& page) {
        constexpr std::uint64_t most_shared = 256 << 20, entry_size = 12;
        for (const auto* tags :
             {&page.tags, &page.exif.camera, &page.exif.gps, &page.exif.interoperability}) {
            for (const Tag& tag : *tags) metadata_bytes_ += tag.data.size() + entry_size;
        }
        if (metadata_bytes_ > file_size_ + most_shared)
            throw FileError(fmt::format("its pages repeat more than {} MiB of metadata, which is the limit",
                                        most_shared >> 20));
    }

    /// The metadata of a stack stays with its first image, but for the resolution.
    void append(Page page, const std::shared_ptr<const Layout>& layout, Stack stack) {
        for (std::uint64_t image = 0; image < stack.images; ++image)
            result_.pages.push_back({layout, image * stack.step});
        directories_ += stack.images - 1;
        pages().push_back(std::move(page));
        if (stack.images == 1) return;
        Page later = pages().back();
        later.exif = {};
        std::erase_if(later.tags, [](const Tag& tag) {
            return tag.number != Tag::x_resolution && tag.number != Tag::y_resolution &&
                   tag.number != Tag::resolution_unit;
        });
        pages().resize(result_.pages.size(), later);
    }

    /// libtiff goes on past a tag that it cannot read, which is either damage or a loss to warn of.
    void collect_complaints() {
        for (const std::vector<std::string>& complaints : {handle_.take_errors(), handle_.take_warnings()}) {
            for (const std::string& complaint : complaints) {
                const bool mended = whole_strip_ && mentions(complaint, "Bogus \"StripByteCounts");
                if (!mended && spoils_picture(complaint))
                    throw FileError("truncated or damaged TIFF: " + complaint);
                if (warnings_.size() < 32 && !is_about_metadata(handle_, complaint))
                    warnings_.insert("libtiff says: " + complaint);
            }
        }
        handle_.take_errors();  // Those of looking for a tag's name.
    }

    /// A description of the layout counts directories, and may name files that this output is not part of.
    void drop_misleading_descriptions() {
        for (Page& page : pages()) {
            if (directories_ == pages().size() && !spans_files(description_of(page))) continue;
            std::erase_if(page.tags, [this](const Tag& tag) {
                if (tag.describes == Tag::Describes::layout) dropped_.insert(tag.name);
                return tag.describes == Tag::Describes::layout;
            });
        }
    }

    Handle& handle_;
    std::uint64_t file_size_;
    Survey result_;
    std::set<std::string> dropped_;
    std::set<std::string> warnings_;
    std::uint64_t metadata_bytes_ = 0;
    std::size_t directories_ = 0;
    std::size_t overviews_ = 0;
    bool whole_strip_ = false;
};

}  // namespace

Survey survey(Handle& handle, std::uint64_t file_size) { return Surveyor(handle, file_size).run(); }

}  // namespace pixweld::tiff
