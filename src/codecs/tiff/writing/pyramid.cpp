#include "codecs/tiff/writing/pyramid.hpp"

namespace pixweld::tiff {

Pyramid::Pyramid(const Page& page, std::span<const Page> levels, bool nearest, BlockFile& file) {
    for (const Page& level : levels) images_.emplace_back(level, file);
    Size above = page.size();
    for (const Page& overview : levels.first(page.overviews.factors.size()))
        downsamplers_.emplace_back(page, std::exchange(above, overview.size()), overview.size(), nearest);
}

std::uint64_t Pyramid::memory_for(const Page& page, std::span<const Page> levels) {
    std::uint64_t bytes = 0;
    std::uint64_t encoded = 0;  // Levels are encoded one at a time.
    for (const Page& level : levels) {
        bytes += BlockWriter::kept_memory_for(level);
        encoded = std::max(encoded, BlockWriter::kept_memory_for(level));
    }
    Size above = page.size();
    for (const Page& overview : levels.first(page.overviews.factors.size()))
        bytes += Downsampler::memory_for(page, std::exchange(above, overview.size()));
    return bytes + encoded;
}

void Pyramid::reduce(std::size_t level, const std::byte* pixels, const std::uint8_t* mask) {
    Downsampler& downsampler = downsamplers_[level];
    if (!downsampler.add(pixels, mask)) return;
    if (level + 1 < downsamplers_.size()) reduce(level + 1, downsampler.pixels(), downsampler.mask());
    images_[level].write(downsampler.row(), 1, downsampler.pixels());
    if (mask != nullptr)
        images_[level + downsamplers_.size()].write(downsampler.row(), 1,
                                                    reinterpret_cast<std::byte*>(downsampler.mask()));
}

void Pyramid::take_locations(std::vector<BlockLocations>& locations) {
    for (BlockWriter& image : images_) locations.push_back(image.take_locations());
}

}  // namespace pixweld::tiff
