#include "gpu/transfer/transfer_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numbers.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::size_t mirror_alignment = 256;

/// A chunk takes no further band once it is this full, so that bands a little under the size of a chunk still
/// get one each.
constexpr double full_enough = 0.7;

/// The chunk size for a batch that transfers `bytes`. Its images have up to so many `planes`, each of which
/// is copied separately. Infinite if one chunk is best.
double best_chunk_size(double bytes, int planes, const TransferTuning& tuning) {
    const double best = std::max(std::sqrt(bytes * tuning.chunk_overhead * planes), tuning.smallest_chunk);
    const double count = std::floor(bytes / best);
    return count < 2 ? HUGE_VAL : bytes / count;
}

}  // namespace

std::int64_t Transfer::piece_rows(double bytes) const {
    const auto count =
        static_cast<std::int64_t>(std::max(static_cast<double>(contiguous_size(from)) / bytes, 1.0));
    return round_up(divide_up(from.height, count), arrangement_of(from.format).row_multiple());
}

Transfer Transfer::rows(std::int64_t first, std::int64_t count) const {
    count = std::min(count, from.height - first);
    return {rows_of(from, first, count), rows_of(to, first, count)};
}

TransferPlan::TransferPlan(Gpu& gpu, const MemoryBatch& batch, const TransferTuning& tuning, bool overlap)
    : chunks_(1) {
    double bytes = 0;
    std::size_t padding = 0;
    int planes = 1;
    for (const auto& [image, stretch] : batch) {
        bytes += image->transferred_bytes(stretch);
        padding += mirror_alignment * (1 + image->tasks().size());
        for (const Task& task : image->tasks())
            planes = std::max({planes, plane_count(task.input.format), plane_count(task.output.format)});
    }
    if (bytes > 0) memory_ = gpu.pool(Memory::device).take(static_cast<std::size_t>(bytes) + padding);
    next_ = memory_.get();
    chunk_size_ =
        std::min(overlap ? best_chunk_size(bytes, planes, tuning) : HUGE_VAL, tuning.staging_limit / 2);
    for (const ImageSlice& slice : batch) add(slice);
}

TransferPlan::Mirror TransferPlan::mirror(const ConstView& image, Interval rows) {
    if (image.memory == Memory::device) return {};
    const View view = contiguous_view(next_, {image.width, rows.size()}, image.format, Memory::device);
    next_ += round_up(contiguous_size(view), mirror_alignment);
    return {view, rows};
}

void TransferPlan::add(const ImageSlice& slice) {
    const ImageWork& image = *slice.image;
    const std::span<const Task> tasks = image.tasks();
    const ConstView& input = tasks[0].input;
    const Mirror source = mirror(input, image.input_rows(slice.stretch));
    std::vector<Mirror> targets;
    targets.reserve(tasks.size());
    for (std::size_t n = 0; n < tasks.size(); ++n)
        targets.push_back(mirror(tasks[n].output, image.output_rows(n, slice.stretch)));

    const std::int64_t count =
        image.band_count(slice.stretch, std::round(image.transferred_bytes(slice.stretch) / chunk_size_));
    std::int64_t uploaded = source.held.begin;
    for (std::int64_t band = 0; band < count; ++band) {
        const Fraction stretch = slice.stretch.part(band, count);
        if (filled_ >= full_enough * chunk_size_) start_chunk();

        std::int64_t needed = image.input_rows(stretch).end;
        // When working in place, the rows that this band overwrites must have been uploaded too.
        if (input.data == tasks[0].output.data) needed = std::max(needed, image.output_rows(0, stretch).end);
        if (const Interval rows{uploaded, std::min(needed, source.held.end)}; rows.size() > 0) {
            add_transfer({rows_of(input, rows.begin, rows.size()), source.rows(rows)},
                         &TransferChunk::uploads);
            uploaded = rows.end;
            if (input.data == tasks[0].output.data) {
                View original = tasks[0].output;
                original.format = input.format;
                chunks_.back().restorations.push_back(
                    {source.rows(rows), rows_of(original, rows.begin, rows.size())});
            }
        }

        chunks_.back().tasks.resize(tasks.size());
        for (std::size_t n = 0; n < tasks.size(); ++n) {
            const Interval rows = image.output_rows(n, stretch);
            if (rows.size() == 0) continue;
            Task& task = chunks_.back().tasks[n].emplace_back(image.band(n, rows));
            if (input.memory != Memory::device) task.input = source.rows(image.input_rows(n, rows));
            if (task.output.memory != Memory::device) task.output = targets[n].rows(rows);
        }

        for (std::size_t n = 0; n < tasks.size(); ++n) {
            const View& output = tasks[n].output;
            if (const Interval rows = image.output_rows(n, stretch);
                rows.size() > 0 && output.memory != Memory::device) {
                add_transfer({targets[n].rows(rows), rows_of(output, rows.begin, rows.size())},
                             &TransferChunk::downloads);
            }
        }
    }
}

/// A transfer that is too large for one chunk continues in new ones.
void TransferPlan::add_transfer(const Transfer& transfer, std::vector<Transfer> TransferChunk::*direction) {
    const std::int64_t rows = transfer.piece_rows(chunk_size_);
    for (std::int64_t first = 0; first < transfer.from.height; first += rows) {
        if (first > 0) start_chunk();
        const Transfer& piece = (chunks_.back().*direction).emplace_back(transfer.rows(first, rows));
        filled_ += static_cast<double>(contiguous_size(piece.from));
    }
}

void TransferPlan::start_chunk() {
    chunks_.emplace_back();
    filled_ = 0;
}

}  // namespace pixweld::cuda
