#include "codecs/tiff/handle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <utility>

#include "codecs/tiff/blocks.hpp"
#include "core/text.hpp"
#include "pixweld/error.hpp"

namespace pixweld::tiff {
namespace {

constexpr std::size_t max_messages = 16;

/// Parts of libtiff's messages about oddities that it reads correctly.
constexpr auto harmless_messages = std::to_array<std::string_view>({
    "Unknown field with tag",
    "not sorted in ascending order",
    "does not end in null byte",
    "Sum of Photometric type-related color channels",
    "Nonstandard tile",
    "Unable to auto-correct subsampling",
    "Subsampling values inside JPEG",
    "Legacy Deflate codec identifier",
    "Auto-corrected former TIFF subsampling",
    "Bad value 0 for \"Orientation\"",
    // The rest are about old-style JPEG.
    "troublesome old-style JPEG",
    "Subsampling tag",
    "Subsampling inside JPEG data",
    "assuming data is YCbCr",
    "assuming 8 bits per sample",
    "SamplesPerPixel tag is missing, a",
});

/// libtiff rejects an IFD with more tags than this as garbage.
constexpr std::size_t max_tags = 4096;

/// Whether the entry count that ends at `position` belongs to a real IFD that has too many entries.
bool has_too_many_tags(const platform::File& file, std::uint64_t position) {
    std::array<char, 4> header{};
    file.read(0, std::as_writable_bytes(std::span(header)));
    const exif::TiffVariant variant{.big_endian = header[0] == 'M',
                                    .is_bigtiff = header[2] == 43 || header[3] == 43};
    const IfdEntries entries(file, variant, position - variant.count_size());
    const std::vector<IfdEntries::Entry>& found = entries.directory().entries;
    return found.size() >= max_tags && std::ranges::all_of(found, [](const IfdEntries::Entry& entry) {
               return exif::size_of_type(entry.type) > 0;
           });
}

}  // namespace

// No exception may pass through libtiff, which is C.
struct Handle::Callbacks {
    static Handle& self(thandle_t handle) { return *static_cast<Handle*>(handle); }

    static tmsize_t read(thandle_t handle, void* data, tmsize_t size) noexcept {
        Handle& owner = self(handle);
        try {
            const std::size_t count = owner.file_.read(
                owner.position_, {static_cast<std::byte*>(data), static_cast<std::size_t>(size)});
            owner.position_ += count;
            return static_cast<tmsize_t>(count);
        } catch (const FileError& error) {
            owner.system_error_ = error.what();
            return -1;
        }
    }

    static tmsize_t write(thandle_t /*handle*/, void* /*data*/, tmsize_t /*size*/) { return -1; }

    static toff_t seek(thandle_t handle, toff_t offset, int origin) {
        Handle& owner = self(handle);
        owner.position_ = offset + (origin == SEEK_CUR   ? owner.position_
                                    : origin == SEEK_END ? owner.file_.size()
                                                         : 0);
        return owner.position_;
    }

    static int close(thandle_t /*handle*/) { return 0; }
    static toff_t size(thandle_t handle) { return self(handle).file_.size(); }

    static int record(TIFF* /*tiff*/, void* messages, const char* /*module*/, const char* format,
                      va_list arguments) noexcept {
        std::array<char, 512> buffer{};
        std::vsnprintf(buffer.data(), buffer.size(), format, arguments);
        std::string_view text = buffer.data();
        if (text.starts_with(": ")) text.remove_prefix(2);
        const auto is_in_text = [text](std::string_view remark) { return has_substring(text, remark); };
        auto& list = *static_cast<std::vector<std::string>*>(messages);
        if (list.size() < max_messages && std::ranges::none_of(harmless_messages, is_in_text))
            list.emplace_back(text);
        return 1;
    }
};

// Without "c", libtiff would cut a large uncompressed strip into small ones, each a read of its own.
Handle::Handle(const platform::File& file) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    if (!options) throw std::bad_alloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), Callbacks::record, &errors_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), Callbacks::record, &warnings_);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 2 * max_block_bytes);
    tiff_ = TIFFClientOpenExt("", "rmc", this, Callbacks::read, Callbacks::write, Callbacks::seek,
                              Callbacks::close, Callbacks::size, nullptr, nullptr, options.get());
    if (tiff_ == nullptr) check(/*succeeded=*/false, "truncated or damaged TIFF");
}

Handle::~Handle() { TIFFClose(tiff_); }

void Handle::check(bool succeeded, std::string_view context) {
    if (!system_error_.empty()) throw FileError(system_error_);
    if (succeeded && errors_.empty()) return;
    const std::vector<std::string>& causes = errors_.empty() ? warnings_ : errors_;
    if (!causes.empty() && has_substring(causes.front(), "directory count") &&
        has_too_many_tags(file_, position_))
        throw FileError("one of its directories has more than 4,096 tags, which is the limit");
    throw FileError(causes.empty() ? std::string(context) : fmt::format("{}: {}", context, causes.front()));
}

void Handle::read_directory(std::uint64_t offset, std::string_view context) {
    errors_.clear();
    warnings_.clear();
    if (TIFFSetSubDirectory(tiff_, offset) != 1) check(/*succeeded=*/false, context);
}

void Handle::select_directory(std::uint64_t directory) {
    if (offset() != directory) read_directory(directory, "cannot return to a page");
    errors_.clear();
    warnings_.clear();
}

IfdEntries Handle::entries_at(std::uint64_t offset) const {
    return {
        file_, {.big_endian = TIFFIsBigEndian(tiff_) != 0, .is_bigtiff = TIFFIsBigTIFF(tiff_) != 0}, offset};
}

std::vector<std::string> Handle::take_errors() { return std::exchange(errors_, {}); }

std::vector<std::string> Handle::take_warnings() { return std::exchange(warnings_, {}); }

}  // namespace pixweld::tiff
