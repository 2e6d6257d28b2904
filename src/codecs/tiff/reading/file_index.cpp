#include "codecs/tiff/reading/file_index.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "codecs/exif/used_bytes.hpp"
#include "codecs/tiff/reading/classify.hpp"
#include "codecs/tiff/reading/directory.hpp"
#include "codecs/tiff/reading/libtiff_diagnostics.hpp"
#include "codecs/tiff/reading/microscopes.hpp"
#include "codecs/tiff/reading/stacks.hpp"
#include "codecs/tiff/reading/tags.hpp"
#include "codecs/tiff/reading/unreferenced_data.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

/// The names of parts for Findings::drop.
constexpr const char* mask_part = "mask of valid pixels";
constexpr const char* attachment_part = "further picture";
constexpr const char* tags_only_part = "further directory of tags without an image";
constexpr const char* sub_image_part = "further image in a SubIFD";

/// Whether GDAL's structural metadata after the header says that the file is cloud-optimised, and has not
/// been edited since.
bool states_cloud_layout(const platform::File& file) {
    std::array<char, 256> start{};
    const std::string_view note(start.data(), file.read(0, std::as_writable_bytes(std::span(start))));
    return has_substring(note, "\nLAYOUT=IFDS_BEFORE_DATA") &&
           !has_substring(note, "KNOWN_INCOMPATIBLE_EDITION=YES");
}

/// The offset of the first tile that is present, or 0 if there is none.
std::uint64_t first_tile(IfdEntries& entries) {
    const std::vector<std::uint64_t> offsets = entries.offsets(TIFFTAG_TILEOFFSETS);
    const auto first = std::ranges::find_if(offsets, [](std::uint64_t offset) { return offset > 0; });
    return first == offsets.end() ? 0 : *first;
}

class IfdScanner {
public:
    explicit IfdScanner(Handle& handle) : handle_(handle), file_size_(handle.file().size()) {}

    FileIndex run() && {
        const std::uint64_t first_directory = handle_.offset();
        std::set<std::uint64_t> chain;
        for (std::uint64_t offset = first_directory; offset != 0; offset = visit_chained(offset)) {
            if (!chain.insert(offset).second) throw FileError("damaged TIFF: its directories form a loop");
        }
        info().pages = pages().size();
        pages().front().storage.cloud_optimized = is_cloud_optimized(first_directory);
        if (info().unsupported.empty())
            report_unreferenced_data(handle_, first_directory, known_extents_, pages(), findings());
        return std::move(result_);
    }

private:
    using Kind = IfdClass::Kind;

    std::vector<Page>& pages() { return result_.contents.pages; }
    FileInfo& info() { return result_.contents.info; }
    Findings& findings() { return result_.contents.findings; }

    /// Visits an IFD of the main chain, and returns the offset of the next. libtiff reads only the IFDs whose
    /// samples are needed.
    std::uint64_t visit_chained(std::uint64_t offset) {
        IfdEntries entries = entries_at(offset);
        last_directory_ = std::max(last_directory_, offset);
        const bool is_first = pages().empty();
        const IfdClass ifd_class =
            is_first ? IfdClass{} : classify_ifd(entries, pages(), producer_, /*in_sub_directory=*/false);
        if (is_first) recognize_producer(entries);
        if (ifd_class.kind == Kind::page) {
            if (!is_first)
                handle_.read_directory(
                    offset, fmt::format("truncated or damaged TIFF after page {}", pages().size() - 1));
            add_page(entries, /*is_attachment=*/false);
        }
        if (ifd_class.kind == Kind::attachment)
            add_optional(attachment_part, offset, [&] { add_page(entries, /*is_attachment=*/true); });
        if (ifd_class.kind == Kind::mask) add_optional(mask_part, offset, [&] { add_mask(entries); });
        if (ifd_class.kind == Kind::overview)
            add_overview(pages()[ifd_class.page], ifd_class.factor, entries, /*in_sub_directory=*/false);
        if (ifd_class.kind == Kind::tags_only) findings().drop(tags_only_part, Cause::unsupported);
        if (entries.has(TIFFTAG_SUBIFD)) visit_sub_directories(offset, entries);
        return entries.directory().next;
    }

    /// IFDs that do not overlap cannot take more bytes than the file has, which bounds the work of the scan.
    IfdEntries entries_at(std::uint64_t offset) {
        IfdEntries entries = handle_.entries_at(offset);
        // An entry takes at least 12 bytes, and a SubIFD's offset at least 4.
        directory_bytes_ += 12 * entries.directory().entries.size() +
                            std::min(entries.count(TIFFTAG_SUBIFD), file_size_ / 4) * 4;
        if (directory_bytes_ > 2 * file_size_) throw FileError("damaged TIFF: its directories overlap");
        record_use(exif::end_of(entries.reader(), entries.directory(), offset, last_directory_));
        return entries;
    }

    void record_use(std::uint64_t end) { known_extents_.end = std::max(known_extents_.end, end); }

    void recognize_producer(IfdEntries& first) {
        report_micro_manager_blocks(handle_.file(), first, findings());
        const bool is_plain =
            first.directory().next == 0 && !first.has(TIFFTAG_SUBIFD) && !first.has(lsm_info_tag);
        if (is_plain) return;
        // The entries are read again, as the description may be long and each IfdReader has a limited read
        // budget.
        IfdEntries entries = handle_.entries();
        producer_ = producer_of(entries);
        // These programs let their offsets overflow, which would lead to the samples of other pages.
        if ((producer_ == Producer::zeiss_lsm || producer_ == Producer::hamamatsu) && file_size_ > UINT32_MAX)
            throw FileError("Zeiss LSM and Hamamatsu NDPI files are supported only up to 4 GiB");
    }

    /// SubIFDs may be listed, chained or nested, or all three at once.
    void visit_sub_directories(std::uint64_t parent_offset, IfdEntries& parent) {
        std::vector<std::uint64_t> waiting = parent.offsets(TIFFTAG_SUBIFD);
        visited_.insert({0, parent_offset, parent.directory().next});
        while (!waiting.empty()) {
            const std::uint64_t offset = waiting.back();
            waiting.pop_back();
            if (!visited_.insert(offset).second) continue;
            IfdEntries entries = entries_at(offset);
            if (!entries.is_valid()) {
                findings().drop(sub_image_part, Cause::damaged);
                continue;
            }
            const std::vector<std::uint64_t> nested = entries.offsets(TIFFTAG_SUBIFD);
            waiting.insert(waiting.end(), nested.begin(), nested.end());
            waiting.push_back(entries.directory().next);
            visit_sub_directory(offset, entries);
        }
    }

    void visit_sub_directory(std::uint64_t offset, IfdEntries& entries) {
        Page& page = pages().back();
        const IfdClass ifd_class = classify_ifd(entries, {&page, 1}, producer_, /*in_sub_directory=*/true);
        if (ifd_class.kind == Kind::overview)
            add_overview(page, ifd_class.factor, entries, /*in_sub_directory=*/true);
        if (ifd_class.kind == Kind::mask) add_optional(mask_part, offset, [&] { add_mask(entries); });
        if (ifd_class.kind == Kind::tags_only) findings().drop(tags_only_part, Cause::unsupported);
        if (ifd_class.kind != Kind::page && ifd_class.kind != Kind::attachment) return;
        findings().drop(sub_image_part, Cause::unsupported);
        if ((page.subfile_type & FILETYPE_REDUCEDIMAGE) != 0 && !page.is_attachment &&
            info().unsupported.empty())
            info().unsupported =
                "its full image is in a SubIFD, as in camera raw files, which is not supported";
    }

    /// Adds a mask or an attachment. The pages are usable without it, so its damage does not fail the file.
    template <class Add>
    void add_optional(const std::string& part, std::uint64_t offset, Add add) {
        try {
            handle_.read_directory(offset, part);
            add();
        } catch (const FileError&) {
            findings().drop(part, Cause::damaged);
        }
    }

    /// Adds the image of the handle's current IFD as a page, or as several if it starts a stack.
    void add_page(IfdEntries& entries, bool is_attachment) {
        auto [page, image_info, layout] = read_directory(handle_, entries, findings());
        if (is_attachment && !image_info.unsupported.empty())
            return findings().drop(attachment_part, Cause::unsupported);
        page.is_attachment = is_attachment;
        read_tags(entries, layout.coding, page, findings());
        count_metadata(page);
        image_info.nodata = page.nodata;
        image_info.georeferenced = is_georeferenced(page);
        const bool is_only_ifd = pages().empty() && entries.directory().next == 0;
        layout.has_uncompressed_byte_counts =
            producer_ == Producer::zeiss_lsm && layout.codec == COMPRESSION_LZW;
        ImageStack stack;
        if (image_info.unsupported.empty()) {
            layout.coding.adopt_nodata(page, findings());
            const bool geographic = image_info.nodata || image_info.georeferenced;
            const std::uint64_t end = check_blocks(handle_, layout, geographic);
            // GDAL routinely leaves empty blocks out. In other files they may have been lost.
            if (layout.sparse && !geographic)
                findings().warn(fmt::format("it is sparse: the {}s that it leaves out are read as 0",
                                            layout.block_kind()));
            stack = read_stack(handle_, entries, layout, is_only_ifd, page);
            const Extent further_images{end, (stack.images - 1) * stack.stride};
            if (further_images.size > 0) known_extents_.stacks.push_back(further_images);
            record_use(end + further_images.size);
        }
        check_diagnostics(handle_, image_info.unsupported.empty() ? &layout : nullptr, is_only_ifd,
                          findings());

        if (pages().empty()) {
            info() = std::move(image_info);
        } else if (info().unsupported.empty() && !image_info.unsupported.empty()) {
            info().unsupported = fmt::format("page {}: {}", pages().size(), image_info.unsupported);
        }
        append(std::move(page), shared_layout(std::move(layout)), stack);
        translate_microscope_records(handle_.file(), entries, std::span(pages()).last(stack.images),
                                     findings());
    }

    /// Pages that are stored alike share a layout, so that a long stack takes little memory.
    std::shared_ptr<const Layout> shared_layout(Layout layout) {
        if (last_layout_) {
            const std::uint64_t own = std::exchange(layout.largest_block, last_layout_->largest_block);
            if (layout == *last_layout_) {
                last_layout_->largest_block = std::max(own, layout.largest_block);
                return last_layout_;
            }
            layout.largest_block = own;
        }
        return last_layout_ = std::make_shared<Layout>(std::move(layout));
    }

    void add_mask(IfdEntries& entries) {
        Findings unused;
        auto [mask, image_info, layout] = read_directory(handle_, entries, unused);
        Page& page = pages().back();
        if (!image_info.unsupported.empty() || page.has_mask || mask.size() != page.size() ||
            mask.format.channels != 1 || mask.format.type != SampleType::u8) {
            return findings().drop(mask_part, Cause::unsupported);
        }
        // Zero hides a pixel, whatever the mask's PhotometricInterpretation.
        layout.coding.model = Coding::Model::direct;
        record_use(check_blocks(handle_, layout, /*geographic=*/true));
        page.has_mask = true;
        result_.masks[pages().size() - 1] = {std::make_shared<const Layout>(std::move(layout)),
                                             handle_.offset()};
    }

    void add_overview(Page& page, int factor, IfdEntries& entries, bool in_sub_directory) {
        Overviews& overviews = page.overviews;
        if (overviews.factors.empty()) {
            const auto items = std::ranges::find(page.tags, Tag::gdal_metadata, &Tag::number);
            overview_tile_ = first_tile(entries);
            overviews.in_sub_directories = in_sub_directory;
            overviews.nearest = states_nearest_overviews(entries.text(Tag::gdal_metadata)) ||
                                (items != page.tags.end() && states_nearest_overviews(items->string()));
        }
        overviews.factors.insert(std::ranges::upper_bound(overviews.factors, factor), factor);
    }

    /// Before GDAL wrote its structural metadata, a COG showed only in the order of its parts: all IFDs, then
    /// the overviews, then the full image.
    bool is_cloud_optimized(std::uint64_t first_directory) {
        const Page& page = pages().front();
        if (pages().size() > 1 || page.storage.tile_width == 0) return false;
        if (states_cloud_layout(handle_.file())) return true;
        if (page.overviews.factors.empty() || page.overviews.in_sub_directories) return false;
        IfdEntries full = handle_.entries_at(first_directory);
        return last_directory_ < overview_tile_ && overview_tile_ < first_tile(full);
    }

    /// Bounds the total size of the metadata: any number of pages may point to one value, and each gets a
    /// copy. Only equal palettes are shared in memory.
    void count_metadata(Page& page) {
        constexpr std::uint64_t max_shared = 256 << 20, entry_size = 12;
        for (const auto* tags :
             {&page.tags, &page.exif.camera, &page.exif.gps, &page.exif.interoperability}) {
            for (const Tag& tag : *tags) metadata_bytes_ += tag.data.size() + entry_size;
        }
        if (page.palette && !pages().empty() && pages().back().palette &&
            *pages().back().palette == *page.palette) {
            page.palette = pages().back().palette;
        } else if (page.palette) {
            metadata_bytes_ += page.palette->size() * 6;
        }
        if (metadata_bytes_ > file_size_ + max_shared)
            throw FileError(fmt::format("its pages repeat more than {} MiB of metadata, which is the limit",
                                        max_shared >> 20));
    }

    /// The metadata of a stack stays with its first image, except for the resolution and the display colour
    /// table.
    void append(Page page, const std::shared_ptr<const Layout>& layout, ImageStack stack) {
        for (std::uint64_t image = 0; image < stack.images; ++image)
            result_.pages.push_back({layout, handle_.offset(), image * stack.stride});
        pages().push_back(std::move(page));
        if (stack.images == 1) return;
        Page later = pages().back();
        later.exif = {};
        std::erase_if(later.tags, [](const Tag& tag) {
            return tag.number != Tag::x_resolution && tag.number != Tag::y_resolution &&
                   tag.number != Tag::resolution_unit && tag.number != TIFFTAG_COLORMAP;
        });
        pages().resize(result_.pages.size(), later);
    }

    Handle& handle_;
    std::uint64_t file_size_;
    FileIndex result_;
    KnownExtents known_extents_;
    Producer producer_ = Producer::other;
    std::shared_ptr<Layout> last_layout_;
    std::set<std::uint64_t> visited_;  ///< The SubIFDs seen so far, and their neighbours in the main chain.
    std::uint64_t directory_bytes_ = 0;
    std::uint64_t metadata_bytes_ = 0;
    std::uint64_t last_directory_ = 0;  ///< The highest offset of an IFD in the main chain.
    std::uint64_t overview_tile_ = 0;   ///< Where the data of the first overview starts.
};

}  // namespace

FileIndex scan_ifds(Handle& handle) { return IfdScanner(handle).run(); }

}  // namespace pixweld::tiff
