// Splits and joins ImageJ's binary tags. Tag 50839 is a sequence of blocks, whose sizes are in tag 50838. The
// first block holds a signature, followed by the kind and the block count of each entry. In little-endian
// files, the signature and the kinds are spelled backwards.
#include <numeric>

#include "codecs/raster.hpp"
#include "files/metadata/descriptions/imagej.hpp"

namespace pixweld::descriptions {
namespace {

constexpr std::string_view imagej_signature = "JIJI";

}  // namespace

std::optional<std::vector<ImagejEntry>> read_imagej_entries(const Tag& sizes, const Tag& metadata) {
    const std::vector lengths = sizes.numbers<std::uint32_t>();
    std::string_view rest(reinterpret_cast<const char*>(metadata.data.data()), metadata.data.size());
    if (sizes.type != Tag::longs || lengths.empty() || lengths[0] % 8 != 4 ||
        !rest.starts_with(imagej_signature) ||
        std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0}) > rest.size())
        return std::nullopt;

    const std::string_view list = rest.substr(0, lengths[0]);
    rest.remove_prefix(list.size());
    std::vector<ImagejEntry> entries;
    auto length = lengths.begin() + 1;
    for (std::size_t at = imagej_signature.size(); at < list.size(); at += 8) {
        const std::string_view kind = list.substr(at, 4);
        ImagejEntry& entry = entries.emplace_back(ImagejEntry{{kind.rbegin(), kind.rend()}});
        for (auto count = raster::load<std::uint32_t>(&metadata.data[at + 4]); count > 0; --count) {
            if (length == lengths.end()) return std::nullopt;
            entry.blocks.emplace_back(rest.substr(0, *length));
            rest.remove_prefix(*length++);
        }
    }
    return entries;
}

void write_imagej_entries(const std::vector<ImagejEntry>& entries, Tag& sizes, Tag& metadata) {
    std::string bytes(imagej_signature);
    for (const ImagejEntry& entry : entries) {
        bytes.append(entry.kind.rbegin(), entry.kind.rend());
        const auto count = static_cast<std::uint32_t>(entry.blocks.size());
        bytes.append(reinterpret_cast<const char*>(&count), sizeof(count));
    }
    std::vector lengths = {static_cast<std::uint32_t>(bytes.size())};
    for (const ImagejEntry& entry : entries) {
        for (const std::string& block : entry.blocks) {
            bytes += block;
            lengths.push_back(static_cast<std::uint32_t>(block.size()));
        }
    }
    sizes.set_numbers(lengths);
    metadata.set_numbers(std::vector(bytes.begin(), bytes.end()));
}

}  // namespace pixweld::descriptions
