#include "gpu/transfer/transfer_plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/numbers.hpp"

namespace pixweld::cuda {
namespace {

constexpr std::size_t mirror_alignment = 256;

/// A wave takes no further band once it is this full, so that bands which round down still get one each.
constexpr double full_enough = 0.7;

/// For a load that carries `bytes`, in images of up to so many `planes`, each of which is a copy of its own.
double best_wave_size(double bytes, int planes, const TransferTuning& tuning) {
    const double best = std::max(std::sqrt(bytes * tuning.wave_overhead * planes), tuning.smallest_wave);
    const double count = std::floor(bytes / best);
    return count < 2 ? HUGE_VAL : bytes / count;
}

}  // namespace

std::int64_t Transfer::piece_rows(double bytes) const {
    const auto count =
        static_cast<std::int64_t>(std::max(static_cast<double>(packed_size(from)) / bytes, 1.0));
    return round_up(divide_up(from.height, count), arrangement_of(from.format).row_multiple());
}

Transfer Transfer::rows(std::int64_t first, std::int64_t count) const {
    count = std::min(count, from.height - first);
    return {rows_of(from, first, count), rows_of(to, first, count)};
}

TransferPlan::TransferPlan(Gpu& gpu, const MemoryBatch& load, const TransferTuning& tuning, bool overlap)
    : waves_(1) {
    double bytes = 0;
    std::size_t padding = 0;
    int planes = 1;
    for (const auto& [cargo, stretch] : load) {
        bytes += cargo->carried_bytes(stretch);
        padding += mirror_alignment * (1 + cargo->tasks().size());
        for (const Task& task : cargo->tasks())
            planes = std::max({planes, plane_count(task.input.format), plane_count(task.output.format)});
    }
    if (bytes > 0) memory_ = gpu.pool(Memory::device).take(static_cast<std::size_t>(bytes) + padding);
    next_ = memory_.get();
    wave_size_ =
        std::min(overlap ? best_wave_size(bytes, planes, tuning) : HUGE_VAL, tuning.staging_limit / 2);
    for (const ImageSlice& portion : load) add(portion);
}

TransferPlan::Mirror TransferPlan::mirror(const ConstView& image, Interval rows) {
    if (image.memory == Memory::device) return {};
    const View view = packed_view(next_, {image.width, rows.size()}, image.format, Memory::device);
    next_ += round_up(packed_size(view), mirror_alignment);
    return {view, rows};
}

void TransferPlan::add(const ImageSlice& portion) {
    const ImageWork& cargo = *portion.cargo;
    const std::span<const Task> tasks = cargo.tasks();
    const ConstView& input = tasks[0].input;
    const Mirror source = mirror(input, cargo.input_rows(portion.stretch));
    std::vector<Mirror> targets;
    targets.reserve(tasks.size());
    for (std::size_t n = 0; n < tasks.size(); ++n)
        targets.push_back(mirror(tasks[n].output, cargo.output_rows(n, portion.stretch)));

    const std::int64_t count =
        cargo.band_count(portion.stretch, std::round(cargo.carried_bytes(portion.stretch) / wave_size_));
    std::int64_t uploaded = source.held.begin;
    for (std::int64_t band = 0; band < count; ++band) {
        const Fraction stretch = portion.stretch.part(band, count);
        if (filled_ >= full_enough * wave_size_) start_wave();

        std::int64_t needed = cargo.input_rows(stretch).end;
        // In place, the rows that this band overwrites must have left too.
        if (input.data == tasks[0].output.data) needed = std::max(needed, cargo.output_rows(0, stretch).end);
        if (const Interval rows{uploaded, std::min(needed, source.held.end)}; rows.size() > 0) {
            add_transfer({rows_of(input, rows.begin, rows.size()), source.rows(rows)},
                         &TransferChunk::uploads);
            uploaded = rows.end;
            if (input.data == tasks[0].output.data) {
                View original = tasks[0].output;
                original.format = input.format;
                waves_.back().undoings.push_back(
                    {source.rows(rows), rows_of(original, rows.begin, rows.size())});
            }
        }

        waves_.back().tasks.resize(tasks.size());
        for (std::size_t n = 0; n < tasks.size(); ++n) {
            const Interval rows = cargo.output_rows(n, stretch);
            if (rows.size() == 0) continue;
            Task& task = waves_.back().tasks[n].emplace_back(cargo.band(n, rows));
            if (input.memory != Memory::device) task.input = source.rows(cargo.input_rows(n, rows));
            if (task.output.memory != Memory::device) task.output = targets[n].rows(rows);
        }

        for (std::size_t n = 0; n < tasks.size(); ++n) {
            const View& output = tasks[n].output;
            if (const Interval rows = cargo.output_rows(n, stretch);
                rows.size() > 0 && output.memory != Memory::device) {
                add_transfer({targets[n].rows(rows), rows_of(output, rows.begin, rows.size())},
                             &TransferChunk::downloads);
            }
        }
    }
}

/// One that is too large for a wave goes on in new ones.
void TransferPlan::add_transfer(const Transfer& transfer, std::vector<Transfer> TransferChunk::*direction) {
    const std::int64_t rows = transfer.piece_rows(wave_size_);
    for (std::int64_t first = 0; first < transfer.from.height; first += rows) {
        if (first > 0) start_wave();
        const Transfer& piece = (waves_.back().*direction).emplace_back(transfer.rows(first, rows));
        filled_ += static_cast<double>(packed_size(piece.from));
    }
}

void TransferPlan::start_wave() {
    waves_.emplace_back();
    filled_ = 0;
}

}  // namespace pixweld::cuda
