#include "codecs/tiff/reading/unreferenced_data.hpp"

#include <algorithm>
#include <array>

#include "codecs/exif/catalog.hpp"
#include "codecs/exif/used_bytes.hpp"
#include "codecs/photo/bytes.hpp"

namespace pixweld::tiff {
namespace {

using namespace std::string_view_literals;

/// GDAL ends a COG with a copy of the last four bytes of its last tile.
constexpr std::int64_t max_ignored_bytes = 8;

constexpr std::string_view padding_bytes = "\0\xff\r\n \x1a"sv;

/// Whether the entry shows that a microscope keeps records after the images. Their loss is reported
/// separately, by name.
bool implies_trailing_records(const IfdEntries::Entry& entry) {
    return entry.number == exif::micro_manager ||
           (entry.number != TIFFTAG_SUBIFD && exif::is_bound_to_file(entry.number) &&
            exif::role_of_tag(entry.number) == Role::content);
}

/// Whether the bytes start like text or like a common file format, unlike the leftovers of an in-place
/// update.
bool is_recognizable(std::string_view bytes) {
    constexpr std::array signatures = {"PK\3\4"sv, "%PDF"sv,  "\x89PNG"sv, "\xff\xd8\xff"sv, "II*\0"sv,
                                       "MM\0*"sv,  "II+\0"sv, "MM\0+"sv,   "Rar!"sv,         "7z\xbc\xaf"sv};
    constexpr std::size_t sample_size = 64;
    return std::ranges::any_of(signatures,
                               [&](std::string_view signature) { return bytes.starts_with(signature); }) ||
           std::ranges::all_of(bytes.substr(0, sample_size), [](char symbol) {
               return (symbol >= ' ' && symbol <= '~') || symbol == '\t' || symbol == '\n' || symbol == '\r';
           });
}

/// Editors leave behind what they no longer need: the IFDs and tiles of deleted overviews or pages,
/// and the rest of a block that they have rewritten shorter. Of a long tail, only both ends are read.
bool has_appended_data(const exif::IfdReader& reader, const exif::UsedBytes& used_bytes) {
    constexpr std::uint64_t max_read = 1 << 20;
    const std::uint64_t size = reader.size() - used_bytes.end();
    std::vector bytes = reader.copy(used_bytes.end(), std::min(size, max_read));
    const std::uint64_t rest = std::min(size - bytes.size(), max_read);
    const std::vector last = reader.copy(reader.size() - rest, rest);
    bytes.insert(bytes.end(), last.begin(), last.end());

    const std::string_view tail = photo::view_of(bytes);
    const auto is_data = [](char byte) { return padding_bytes.find(byte) == std::string_view::npos; };
    if (std::ranges::count_if(tail, is_data) <= max_ignored_bytes) return false;
    return is_recognizable(tail) ||
           (used_bytes.end_before_update() < reader.size() && !used_bytes.find_directory(bytes));
}

}  // namespace

void report_unreferenced_data(const Handle& handle, std::uint64_t first_directory, const KnownExtents& known,
                              std::span<Page> pages, Findings& findings) {
    const bool has_tail = known.end + max_ignored_bytes < handle.file().size();
    const auto may_have_offsets = [](const Page& page) {
        return std::ranges::any_of(page.tags, exif::may_hold_offsets);
    };
    if (!has_tail && std::ranges::none_of(pages, may_have_offsets)) return;

    IfdEntries first = handle.entries_at(first_directory);
    exif::UsedBytes used_bytes(first.reader(), first_directory);
    for (const Extent& stack : known.stacks) used_bytes.add(stack.offset, stack.size);
    for (const Page& page : pages) used_bytes.add_maker_note(page.exif);
    for (Page& page : pages) used_bytes.drop_offset_tags(page.tags, findings);
    if (has_tail && std::ranges::none_of(first.directory().entries, implies_trailing_records) &&
        has_appended_data(first.reader(), used_bytes))
        findings.drop("data after the end of the TIFF", Cause::unsupported);
}

}  // namespace pixweld::tiff
