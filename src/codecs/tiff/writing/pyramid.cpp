#include "codecs/tiff/writing/pyramid.hpp"

namespace pixweld::tiff {

Pyramid::Pyramid(const Page& page, std::span<const Page> levels, bool picks, BlockFile& file) {
    for (const Page& level : levels) images_.emplace_back(level, file);
    Size above = page.size();
    for (const Page& overview : levels.first(page.overviews.factors.size()))
        reducers_.emplace_back(page, std::exchange(above, overview.size()), overview.size(), picks);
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
        bytes += Reducer::memory_for(page, std::exchange(above, overview.size()));
    return bytes + encoded;
}

void Pyramid::reduce(std::size_t level, const std::byte* pixels, const std::uint8_t* mask) {
    Reducer& reducer = reducers_[level];
    if (!reducer.add(pixels, mask)) return;
    if (level + 1 < reducers_.size()) reduce(level + 1, reducer.pixels(), reducer.mask());
    images_[level].write(reducer.row(), 1, reducer.pixels());
    if (mask != nullptr)
        images_[level + reducers_.size()].write(reducer.row(), 1,
                                                reinterpret_cast<std::byte*>(reducer.mask()));
}

void Pyramid::take_places(std::vector<BlockPlaces>& places) {
    for (BlockWriter& image : images_) places.push_back(image.take_places());
}

}  // namespace pixweld::tiff
