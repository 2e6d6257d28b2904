#include "preview/render/lazy_image.hpp"

#include "files/facade/plain_images.hpp"

namespace pixweld::cli {
namespace {

/// Where `part`, one of the intervals of `set`, lies once the gaps between the intervals are removed.
Interval packed_position(const IntervalSet& set, Interval part) {
    const std::int64_t begin = set.count_before(part.begin);
    return {begin, begin + part.size()};
}

}  // namespace

ConstView LazyImage::compute(const RoiPipeline& region, const RunOptions& options,
                             std::optional<Image>& buffer) const {
    const bool on_gpu = options.device.kind == Device::Kind::gpu;
    const int gpu = std::max(options.device.index, 0);
    const ConstView whole = on_gpu && !region.needs_host_input() ? input->for_gpu(gpu) : input->on_host();
    const IntervalSet& columns = region.columns();
    const IntervalSet& rows = region.rows();

    // One rectangle of the input is used in place. Several are copied next to each other.
    ConstView needed = rectangle_of(whole, columns.parts()[0], rows.parts()[0]);
    std::optional<Image> gathered;
    if (size_of(needed) != region.input_size()) {
        const View all =
            gathered.emplace(columns.size(), rows.size(), whole.format, whole.memory, gpu).view();
        for (const Interval down : rows.parts()) {
            for (const Interval across : columns.parts()) {
                copy_pixels(rectangle_of(whole, across, down),
                            rectangle_of(all, packed_position(columns, across), packed_position(rows, down)),
                            options);
            }
        }
        needed = all;
    }

    const Size output = region.output_size();
    const Format& output_format = region.output_format();
    const Memory memory = on_gpu ? Memory::pinned : Memory::host;
    if (!buffer || buffer->view().memory != memory ||
        buffer->size_in_bytes() < output_format.size_in_bytes(output.width, output.height)) {
        buffer.emplace(output.width, output.height, output_format, memory, gpu);
    }
    const View result = contiguous_view(buffer->view().data, output, output_format, memory);
    region.run(needed, result, options);
    return rectangle_of(result, region.region_columns(), region.region_rows());
}

Estimate estimate_of(const RoiPipeline& region, int threads) {
    return estimate_times(region.plan(), area_of(region.input_size()), threads, /*pinned=*/true,
                          region.input_size());
}

}  // namespace pixweld::cli
