#include "cpu/pointwise/pointwise_engine.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::size_t table_entries = ByteTable().size();

/// The total size of a chunk's float planes. With its source and target samples, a chunk then fits in any L1
/// cache.
constexpr std::size_t chunk_bytes = 4096;

}  // namespace

/// The addresses of a chunk's data between the passes. They are left uninitialised until needed, because that
/// would cost too much on short rows.
struct PointwiseEngine::Workspace {
    float* planes;             ///< The scratch planes of the PlaneProgram.
    std::byte* padded_source;  ///< A copy of interleaved pixels that are unaligned, or less than a granule.
    std::byte* padded_target;
    std::array<std::byte*, max_planes> split;          ///< De-interleaved source. Null for an unread channel.
    std::array<const std::byte*, max_planes> sources;  ///< Each source channel's stored samples.
    std::array<std::byte*, max_planes> encoded;        ///< Where each target channel's stored samples go.
    /// Each target channel: from `encoded`, or from `sources` if it is copied.
    std::array<const std::byte*, max_planes> finished;
    std::array<const float*, max_planes> inputs;  ///< The input planes of the current pass.
};

PointwiseEngine::PointwiseEngine(OpChain chain, const Routines& routines)
    : chain_(std::move(chain)),
      routines_(routines),
      program_(compile_planes(chain_)),
      source_size_(size_of(chain_.source_type)),
      target_size_(size_of(chain_.target_type)),
      is_channel_read_(static_cast<std::size_t>(chain_.source_channels)) {
    // Direct passes need no float planes, but their source and target samples still take room in the cache.
    const auto planes = std::max<std::ptrdiff_t>(
        {program_.scratch_planes, std::ranges::count_if(program_.passes, &PlanePass::is_direct), 1});
    chunk_pixels_ =
        count_that_fits(chunk_bytes, sizeof(float) * static_cast<std::size_t>(planes) * granule) * granule;
    for (const PlanePass& pass : program_.passes) {
        if (pass.kind == PlanePass::Kind::decode || pass.kind == PlanePass::Kind::look_up)
            is_channel_read_[pass.channel] = true;
        if (pass.is_direct()) is_channel_read_[pass.source] = true;
        for (const int plane : pass.inputs) {
            if (plane < chain_.source_channels) is_channel_read_[plane] = true;
        }
    }
    for (const int source : chain_.copied_channels) {
        if (source >= 0) is_channel_read_[source] = true;
    }
    if (chain_.has_table()) build_tables();
    is_single_conversion_ =
        is_channel_read_.size() == 1 && chain_.copied_channels.size() == 1 && program_.passes.size() == 1 &&
        (program_.passes[0].kind == PlanePass::Kind::decode || program_.passes[0].stores());
}

void PointwiseEngine::build_tables() {
    const Operation* const operations = chain_.operations.data();
    const int channels = operations[chain_.table_begin].channels;
    tables_.resize(static_cast<std::size_t>(channels) * table_entries);
    std::array<std::byte, table_entries> code_values{};
    for (std::size_t n = 0; n < table_entries; ++n) code_values[n] = static_cast<std::byte>(n);
    const std::vector<const std::byte*> sources(static_cast<std::size_t>(channels), code_values.data());
    std::vector<std::byte*> targets;
    for (std::size_t n = 0; n < tables_.size(); n += table_entries)
        targets.push_back(reinterpret_cast<std::byte*>(&tables_[n]));
    const PointwiseEngine untabulated({SampleType::u8,
                                       SampleType::f32,
                                       channels,
                                       {operations + chain_.table_begin, operations + chain_.table_end},
                                       std::vector(targets.size(), -1)},
                                      routines_);
    Buffer scratch;
    untabulated.run({.planes = sources.data()}, {.planes = targets.data()}, table_entries, scratch);

    byte_tables_.resize(chain_.copied_channels.size());
    for (const PlanePass& pass : program_.passes) {
        if (pass.kind != PlanePass::Kind::translate) continue;
        routines_.encode[static_cast<std::size_t>(SampleType::u8)](
            &tables_[pass.table * table_entries], pass.gain,
            reinterpret_cast<std::byte*>(byte_tables_[pass.channel].data()), table_entries);
    }
}

bool PointwiseEngine::is_aligned_for(const Source& source, const Target& target) const {
    return is_aligned(source.pixels, source_size_) && is_aligned(target.pixels, target_size_);
}

void PointwiseEngine::run(const Source& source, const Target& target, std::size_t pixels,
                          Buffer& scratch) const {
    const bool interleaved = source.planes == nullptr && target.planes == nullptr;
    const std::byte* const from = source.planes == nullptr ? source.pixels : *source.planes;
    std::byte* const to = target.planes == nullptr ? target.pixels : *target.planes;
    if (is_copy() && (interleaved || chain_.source_channels == 1)) {
        std::memmove(to, from, pixels * source_size_ * static_cast<std::size_t>(chain_.source_channels));
        return;
    }

    if (source.planes != nullptr && target.planes != nullptr) pixels = round_up(pixels, granule);
    const std::size_t done = is_aligned_for(source, target) ? run_single_conversion(from, to, pixels) : 0;
    if (done == pixels) return;
    if (done == 0 || interleaved) return run_chunks(source, target, done, pixels, scratch);
    // Finish with a whole granule that overlaps the one before, as run_chunks does.
    const std::size_t last = pixels - granule;
    run_single_conversion(from + last * source_size_, to + last * target_size_, granule);
}

/// Processes the pixels from `done` up to `pixels`, chunk by chunk.
void PointwiseEngine::run_chunks(const Source& source, const Target& target, std::size_t done,
                                 std::size_t pixels, Buffer& scratch) const {
    const std::size_t source_pixel = source_size_ * is_channel_read_.size();
    const std::size_t target_pixel = target_size_ * chain_.copied_channels.size();
    const std::size_t plane_bytes = sizeof(float) * static_cast<std::size_t>(program_.scratch_planes);
    std::byte* next = scratch.reserve(chunk_pixels_ * (plane_bytes + 2 * (source_pixel + target_pixel)));
    const auto take = [&](std::size_t per_pixel) {
        return std::exchange(next, next + chunk_pixels_ * per_pixel);
    };
    Workspace workspace;
    workspace.planes = reinterpret_cast<float*>(take(plane_bytes));
    workspace.padded_source = take(source_pixel);
    workspace.padded_target = take(target_pixel);
    for (std::size_t channel = 0; channel < is_channel_read_.size(); ++channel) {
        workspace.sources[channel] = workspace.split[channel] =
            is_channel_read_[channel] ? take(source_size_) : nullptr;
    }
    for (std::size_t channel = 0; channel < chain_.copied_channels.size(); ++channel)
        workspace.encoded[channel] = take(target_size_);

    const bool aligned = is_aligned_for(source, target);
    // Overlapping the last granule with the one before is cheaper than padding it, but would be wrong in
    // place.
    const bool may_repeat = aligned && (source.planes != nullptr || target.planes != nullptr);
    while (done < pixels) {
        if (may_repeat && done > 0) done = std::min(done, pixels - granule);
        const std::size_t left = pixels - done;
        const std::size_t count = left < granule ? left : std::min(chunk_pixels_, left / granule * granule);
        const std::size_t padded = round_up(count, granule);
        const bool direct = aligned && count == padded;
        Source from = source;
        Target to = target;
        if (source.planes == nullptr) {
            from.pixels += done * source_pixel;
            if (!direct) {
                std::memcpy(workspace.padded_source, from.pixels, count * source_pixel);
                std::memset(workspace.padded_source + count * source_pixel, 0,
                            (padded - count) * source_pixel);
                from.pixels = workspace.padded_source;
            }
        }
        if (target.planes == nullptr)
            to.pixels = direct ? to.pixels + done * target_pixel : workspace.padded_target;
        run_chunk(from, to, done, padded, workspace);
        if (target.planes == nullptr && !direct)
            std::memcpy(target.pixels + done * target_pixel, workspace.padded_target, count * target_pixel);
        done += count;
    }
}

/// Converts all whole granules at once, if the chain is a single conversion. Returns the number of pixels
/// done.
std::size_t PointwiseEngine::run_single_conversion(const std::byte* source, std::byte* target,
                                                   std::size_t pixels) const {
    if (!is_single_conversion_) return 0;
    const std::size_t count = pixels / granule * granule;
    convert(program_.passes.front(), source, target, count);
    return count;
}

/// Runs a pass that reads or writes stored samples, other than `look_up`.
void PointwiseEngine::convert(const PlanePass& pass, const std::byte* source, std::byte* target,
                              std::size_t count) const {
    const SampleType from = chain_.source_type;
    const SampleType to = chain_.target_type;
    if (pass.kind == PlanePass::Kind::decode) {
        routines_.decode[static_cast<std::size_t>(from)](source, reinterpret_cast<float*>(target), count);
    } else if (pass.kind == PlanePass::Kind::encode) {
        routines_.encode[static_cast<std::size_t>(to)](reinterpret_cast<const float*>(source), pass.gain,
                                                       target, count);
    } else if (pass.kind == PlanePass::Kind::rescale) {
        routines_.rescale[rescaled_index(from)][rescaled_index(to)](source, pass.gain, target, count);
    } else {
        routines_.translate(source, byte_tables_[pass.channel], target, count);
    }
}

/// An interleaved source or target points at the chunk itself. In a planar one, the chunk starts at sample
/// `first`.
void PointwiseEngine::run_chunk(const Source& source, const Target& target, std::size_t first,
                                std::size_t count, Workspace& workspace) const {
    const int target_channels = chain_.target_channels();
    if (target.planes != nullptr) {
        for (int channel = 0; channel < target_channels; ++channel) {
            workspace.encoded[channel] = target.planes[channel] + first * target_size_;
            // A copied channel is de-interleaved directly into its target plane.
            const int copied = chain_.copied_channels[channel];
            if (copied >= 0) workspace.sources[copied] = workspace.split[copied] = workspace.encoded[channel];
        }
    } else if (target_channels == 1) {
        workspace.encoded[0] = target.pixels;
    }
    if (source.planes != nullptr) {
        for (int channel = 0; channel < chain_.source_channels; ++channel)
            workspace.sources[channel] = source.planes[channel] + first * source_size_;
    } else if (chain_.source_channels == 1) {
        workspace.sources[0] = source.pixels;
    } else {
        routines_.split[std::countr_zero(source_size_)](source.pixels, chain_.source_channels,
                                                        workspace.split.data(), count);
    }

    for (const PlanePass& pass : program_.passes) run_pass(pass, count, workspace);

    const bool merges = target.planes == nullptr && target_channels > 1;
    for (int channel = 0; channel < target_channels; ++channel) {
        const int copied = chain_.copied_channels[channel];
        workspace.finished[channel] = copied < 0 ? workspace.encoded[channel] : workspace.sources[copied];
        if (!merges && workspace.finished[channel] != workspace.encoded[channel])
            std::memmove(workspace.encoded[channel], workspace.finished[channel], count * target_size_);
    }
    if (merges) {
        routines_.merge[std::countr_zero(target_size_)](workspace.finished.data(), target_channels,
                                                        target.pixels, count);
    }
}

void PointwiseEngine::run_pass(const PlanePass& pass, std::size_t count, Workspace& workspace) const {
    const auto plane = [&](int index) {
        index -= chain_.source_channels;
        if (index < chain_.target_channels()) return reinterpret_cast<float*>(workspace.encoded[index]);
        return workspace.planes + static_cast<std::size_t>(index - chain_.target_channels()) * chunk_pixels_;
    };
    const auto input = [&](int index) -> const float* {
        return index < chain_.source_channels ? reinterpret_cast<const float*>(workspace.sources[index])
                                              : plane(index);
    };
    switch (pass.kind) {
        case PlanePass::Kind::decode:
            return convert(pass, workspace.sources[pass.channel],
                           reinterpret_cast<std::byte*>(plane(pass.result)), count);
        case PlanePass::Kind::look_up: {
            // Plain loads, which need no version for each instruction set.
            const float* table = &tables_[static_cast<std::size_t>(pass.table) * table_entries];
            const std::byte* code_values = workspace.sources[pass.channel];
            float* result = plane(pass.result);
#pragma GCC unroll 8
            for (std::size_t n = 0; n < count; ++n)
                result[n] = table[std::to_integer<std::size_t>(code_values[n])];
            return;
        }
        case PlanePass::Kind::fill: return routines_.fill(*pass.constants, plane(pass.result), count);
        case PlanePass::Kind::tone: {
            const Tone& tone = std::get<Tone>(*pass.primitive);
            return routines_.tones[tone.function.index](tone.alpha_mode, input(pass.inputs.front()),
                                                        input(pass.inputs.back()), pass.constants,
                                                        plane(pass.result), count);
        }
        case PlanePass::Kind::mix: {
            const Matrix& matrix = std::get<Matrix>(*pass.primitive);
            for (int column = 0; column < matrix.columns; ++column)
                workspace.inputs[column] = input(pass.inputs[column]);
            return routines_.mix(workspace.inputs.data(), matrix.columns,
                                 matrix.premultiplied ? input(pass.inputs.back()) : nullptr, pass.constants,
                                 plane(pass.result), count);
        }
        case PlanePass::Kind::blend:
            std::ranges::transform(pass.inputs, workspace.inputs.begin(), input);
            return routines_.blends[std::get<Blend>(*pass.primitive).function.index](
                workspace.inputs.data(), pass.constants, plane(pass.result), count);
        case PlanePass::Kind::encode:
            return convert(pass, reinterpret_cast<const std::byte*>(input(pass.inputs.front())),
                           workspace.encoded[pass.channel], count);
        case PlanePass::Kind::rescale:
        case PlanePass::Kind::translate:
            return convert(pass, workspace.sources[pass.source], workspace.encoded[pass.channel], count);
    }
}

}  // namespace pixweld::cpu
