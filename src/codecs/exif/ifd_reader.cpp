// IfdReader, which is declared in ifd.hpp.
#include <limits>

#include "codecs/exif/ifd.hpp"

namespace pixweld::exif {
namespace {

bool is_unsigned_integer(int type) {
    constexpr std::array integers = {Tag::bytes, Tag::shorts, Tag::longs, ifd_type, long8_type, ifd8_type};
    return std::ranges::count(integers, type) > 0;
}

}  // namespace

std::vector<std::byte> IfdReader::read(std::uint64_t offset, std::uint64_t size) {
    constexpr std::uint64_t header_size = 8;
    if (offset < header_size || offset > size_ || size > std::min(size_ - offset, read_budget_)) return {};
    read_budget_ -= size;
    return copy(offset, size);
}

std::vector<std::byte> IfdReader::copy(std::uint64_t offset, std::uint64_t size) const {
    std::vector<std::byte> bytes(size);
    source_(offset, bytes);
    return bytes;
}

IfdReader::Ifd IfdReader::directory(std::uint64_t offset) {
    constexpr std::uint64_t max_entries = 4096;
    if (!visited_.insert(offset).second) return {};
    const std::vector head = read(offset, variant_.count_size());
    if (head.empty()) return {};
    const std::uint64_t declared = variant_.load(head);
    const std::uint64_t start = offset + head.size();
    const std::size_t entry_size = variant_.entry_size();
    const std::size_t field_size = variant_.offset_size();
    const std::vector table =
        read(start, std::min(std::min(declared, max_entries) * entry_size + field_size, size_ - start));

    Ifd result;
    std::span rest(table);
    for (; rest.size() >= entry_size; rest = rest.subspan(entry_size)) {
        Entry entry{.number = static_cast<std::uint32_t>(variant_.load(rest.first(2))),
                    .type = static_cast<int>(variant_.load(rest.subspan(2, 2))),
                    .count = variant_.load(rest.subspan(4, field_size))};
        std::ranges::copy(rest.subspan(4 + field_size, field_size), entry.field.begin());
        result.entries.push_back(entry);
    }
    result.is_complete = result.entries.size() == declared;
    if (result.is_complete && rest.size() == field_size) result.next = variant_.load(rest);
    return result;
}

std::optional<Tag> IfdReader::value(const Entry& entry) {
    if (size_of_type(entry.type) == 0 || entry.count >= std::numeric_limits<std::uint32_t>::max())
        return std::nullopt;
    const std::uint64_t size = entry.count * size_of_type(entry.type);
    Tag tag{.number = entry.number, .type = entry.type, .count = static_cast<std::uint32_t>(entry.count)};
    if (size <= variant_.offset_size()) {
        tag.data.assign(entry.field.data(), entry.field.data() + size);
    } else {
        tag.data = read(offset(entry), size);
        if (tag.data.empty()) return std::nullopt;
    }
    variant_.convert(tag.type, tag.data);
    if (tag.type == Tag::text && (tag.data.empty() || tag.data.back() != std::byte{0})) {
        tag.data.emplace_back();
        ++tag.count;
    }
    return tag;
}

std::uint64_t IfdReader::number(const Entry& entry) {
    if (entry.count == 0 || !is_unsigned_integer(entry.type)) return 0;
    const std::size_t size = size_of_type(entry.type);
    if (entry.count <= variant_.offset_size() / size)
        return variant_.load(std::span(entry.field).first(size));
    return variant_.load(read(offset(entry), size));
}

std::vector<std::uint64_t> IfdReader::numbers(const Entry& entry) {
    const std::optional<Tag> tag = is_unsigned_integer(entry.type) ? value(entry) : std::nullopt;
    if (!tag) return {};
    const std::size_t size = size_of_type(entry.type);
    std::vector<std::uint64_t> values(tag->count);
    for (std::size_t n = 0; n < values.size(); ++n)
        values[n] = TiffVariant{}.load(std::span(tag->data).subspan(n * size, size));
    return values;
}

std::uint64_t IfdReader::offset(const Entry& entry) const {
    return variant_.load(std::span(entry.field).first(variant_.offset_size()));
}

}  // namespace pixweld::exif
