#include "codecs/exif/used_bytes.hpp"

#include "codecs/exif/catalog.hpp"
#include "codecs/exif/maker_note.hpp"

namespace pixweld::exif {
namespace {

/// The start and end of `size` bytes from `offset`, clamped to the file.
std::pair<std::uint64_t, std::uint64_t> clamped_range(const IfdReader& reader, std::uint64_t offset,
                                                      std::uint64_t size) {
    const std::uint64_t start = std::min(offset, reader.size());
    return {start, start + std::min(size, reader.size() - start)};
}

/// Calls `use` with the offset and size of the IFD's table, and of each value that is stored outside it.
template <class Use>
void for_each_part(const IfdReader& reader, const IfdReader::Ifd& directory, std::uint64_t offset,
                   std::uint64_t previous, Use use) {
    const TiffVariant variant = reader.variant();
    const std::uint64_t table =
        variant.count_size() + directory.entries.size() * variant.entry_size() + variant.offset_size();
    std::uint64_t with_values = table;
    for (const IfdReader::Entry& entry : directory.entries) {
        const std::uint64_t size = std::min(entry.count, reader.size()) * size_of_type(entry.type);
        if (size <= variant.offset_size()) continue;
        use(reader.offset(entry), size);
        with_values += size + size % 2;
    }
    // tifffile repeats one IFD with its values for each page of a stack, but points to the first copy of the
    // values.
    use(offset, offset == previous + with_values ? with_values : table);
}

bool points_to_ifds(const IfdReader::Entry& entry) {
    constexpr std::uint32_t fax_parameters = 400;
    constexpr std::array numbers = {sub_ifds_tag, fax_parameters, exif_ifd_tag, gps_ifd_tag,
                                    interoperability_ifd_tag};
    return entry.type == ifd_type || entry.type == ifd8_type || std::ranges::count(numbers, entry.number) > 0;
}

}  // namespace

std::uint64_t end_of(const IfdReader& reader, const IfdReader::Ifd& directory, std::uint64_t offset,
                     std::uint64_t previous) {
    std::uint64_t end = 0;
    for_each_part(reader, directory, offset, previous, [&](std::uint64_t start, std::uint64_t size) {
        end = std::max(end, clamped_range(reader, start, size).second);
    });
    return end;
}

UsedBytes::UsedBytes(const IfdReader& reader, std::uint64_t first_directory) : reader_(reader.fresh_copy()) {
    // The header is as long as two offsets, in TIFF and in BigTIFF.
    add(0, 2 * reader_.variant().offset_size());
    struct Visit {
        std::uint64_t offset = 0;
        /// False for EXIF's IFDs, which may have anything in place of a next-IFD offset.
        bool is_chained = true;
        std::uint64_t previous = 0;
    };
    std::vector<Visit> waiting = {{first_directory}};
    while (!waiting.empty()) {
        const auto [offset, is_chained, previous] = waiting.back();
        waiting.pop_back();
        const IfdReader::Ifd directory = reader_.directory(offset);
        if (directory.entries.empty() && !directory.is_complete) continue;
        for_each_part(reader_, directory, offset, previous,
                      [this](std::uint64_t start, std::uint64_t size) { add(start, size); });
        add_blocks(directory);
        if (is_chained) waiting.push_back({directory.next, /*is_chained=*/true, offset});
        for (const IfdReader::Entry& entry : directory.entries) {
            if (!points_to_ifds(entry)) continue;
            for (const std::uint64_t child : reader_.numbers(entry))
                waiting.push_back({child, entry.number == sub_ifds_tag});
        }
    }
}

void UsedBytes::add_blocks(const IfdReader::Ifd& directory) {
    const auto numbers = [&](std::uint32_t tag) {
        const auto found = std::ranges::find(directory.entries, tag, &IfdReader::Entry::number);
        return found == directory.entries.end() ? std::vector<std::uint64_t>() : reader_.numbers(*found);
    };
    const auto number = [&](std::uint32_t tag, double fallback) {
        const std::vector<std::uint64_t> values = numbers(tag);
        return values.empty() ? fallback : static_cast<double>(values.front());
    };
    constexpr std::uint32_t width = 256, height = 257, bits = 258, compression = 259, channels = 277,
                            strip_rows = 278, tile_width = 322, tile_height = 323;
    const double rows = number(tile_height, std::min(number(strip_rows, 0x1p32), number(height, 0)));
    const double uncompressed_size =
        number(tile_width, number(width, 0)) * rows * number(channels, 1) * number(bits, 1) / 8;
    // Noise grows under compression, but never to twice its size.
    const auto max_size =
        static_cast<std::uint64_t>(number(compression, 1) == 1 ? 0 : std::min(2 * uncompressed_size, 0x1p62));

    // The pairs of tags that list offsets and sizes: for strips, tiles, free space and a JPEG thumbnail.
    constexpr auto lists = std::to_array<std::pair<std::uint32_t, std::uint32_t>>(
        {{273, 279}, {324, 325}, {288, 289}, {513, 514}});
    for (const auto& [offsets_tag, sizes_tag] : lists) {
        const std::vector<std::uint64_t> offsets = numbers(offsets_tag), sizes = numbers(sizes_tag);
        for (std::size_t n = 0; n < offsets.size(); ++n) {
            if (offsets[n] == 0) continue;
            // A block of no stated size may reach to the end of the file.
            add(offsets[n], n < sizes.size() && sizes[n] > 0 ? sizes[n] : reader_.size());
            if (n < sizes.size() && offsets[n] + sizes[n] > last_block_.end)
                last_block_ = {offsets[n] + sizes[n], clamped_range(reader_, offsets[n], max_size).second};
        }
    }
}

void UsedBytes::add(std::uint64_t offset, std::uint64_t size) {
    auto [start, end] = clamped_range(reader_, offset, size);
    if (start == end) return;
    auto next = used_.upper_bound(start);
    if (next != used_.begin() && std::prev(next)->second >= start) start = (--next)->first;
    for (; next != used_.end() && next->first <= end; next = used_.erase(next))
        end = std::max(end, next->second);
    used_.emplace_hint(next, start, end);
}

void UsedBytes::add_maker_note(const Exif& exif) {
    const auto note = std::ranges::find(exif.camera, maker_note, &Tag::number);
    if (note == exif.camera.end() || !exif.maker_note_layout) return;
    add(exif.maker_note_offset, note->data.size());
    for (const ByteRange preview : exif.maker_note_layout->previews)
        add(static_cast<std::uint64_t>(preview.offset), static_cast<std::uint64_t>(preview.size));
}

void UsedBytes::drop_offset_tags(std::vector<Tag>& tags, Findings& findings) {
    std::erase_if(tags, [&](const Tag& tag) {
        const bool points = may_hold_offsets(tag) &&
                            std::ranges::any_of(tag.numbers<std::uint32_t>(), [this](std::uint32_t value) {
                                return points_to_data(value);
                            });
        if (points) findings.drop(tag.name, Cause::unsupported);
        return points;
    });
}

bool UsedBytes::points_to_data(std::uint64_t offset) {
    constexpr std::uint64_t least_data = 4, max_read = 1 << 20;
    const auto next = used_.upper_bound(offset);
    const std::uint64_t start = std::prev(next)->second;
    const std::uint64_t end = next == used_.end() ? reader_.size() : next->first;
    if (offset < start || offset >= end || end - start < least_data) return false;
    const auto [found, is_new] = gaps_.try_emplace(start);
    Gap& gap = found->second;
    if (is_new) {
        const std::vector bytes = reader_.copy(start, std::min(end - start, max_read));
        gap.is_blank =
            end - start <= max_read && std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes);
        const std::optional table = find_directory(bytes);
        if (table && table->first <= 1) gap.abandoned_end = start + table->second;
    }
    // A real offset may point to the start of an abandoned IFD, but not into its table.
    return !gap.is_blank && (offset <= start + 1 || offset >= gap.abandoned_end);
}

// An image's IFD starts with ImageWidth and ImageLength, possibly after NewSubfileType.
std::optional<std::pair<std::size_t, std::size_t>> UsedBytes::find_directory(
    std::span<const std::byte> bytes) const {
    constexpr std::uint64_t subfile_type = 254, width = 256, height = 257;
    const TiffVariant variant = reader_.variant();
    const std::size_t entry_size = variant.entry_size();
    const auto has_entry = [&](std::size_t at, std::uint64_t tag) {
        return at + entry_size <= bytes.size() && variant.load(bytes.subspan(at, 2)) == tag &&
               variant.load(bytes.subspan(at + 4, variant.offset_size())) == 1;
    };
    for (std::size_t at = variant.count_size(); at < bytes.size(); ++at) {
        const std::size_t sides = has_entry(at, subfile_type) ? at + entry_size : at;
        if (!has_entry(sides, width) || !has_entry(sides + entry_size, height)) continue;
        const std::size_t start = at - variant.count_size();
        const std::uint64_t count = variant.load(bytes.subspan(start, variant.count_size()));
        return {
            {start, at + std::min<std::uint64_t>(count, bytes.size()) * entry_size + variant.offset_size()}};
    }
    return std::nullopt;
}

}  // namespace pixweld::exif
