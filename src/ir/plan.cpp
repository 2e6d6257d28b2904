// The rewrites that turn a graph into a chain: flattening, widening, copies and lookup tables.
#include "ir/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/formats.hpp"
#include "ir/nodata_shortcuts.hpp"

namespace pixweld {
namespace {

/// The instructions for each sample from which a lookup table is cheaper than the tones.
constexpr int cheapest_tones_to_tabulate = 16;

bool is_identity_selection(const std::vector<int>& picks, int channels) {
    int next = 0;
    return std::ssize(picks) == channels &&
           std::ranges::all_of(picks, [&](int pick) { return pick == next++; });
}

/// Appends `next`, with three rewrites. Consecutive selections merge, and one that changes nothing is
/// dropped. A selection moves behind a rank filter or a copying resample, which can then work on the stored
/// samples.
void append(std::vector<Operation>& operations, Operation next, int source_channels) {
    const auto channels_so_far = [&] {
        return operations.empty() ? source_channels : operations.back().channels;
    };
    auto* stencil = std::get_if<Stencil>(&next.primitive);
    auto* select = std::get_if<Select>(&next.primitive);
    const auto* resample = std::get_if<Resample>(&next.primitive);
    const auto* before = operations.empty() ? nullptr : std::get_if<Select>(&operations.back().primitive);
    if (before != nullptr && select != nullptr) {
        for (int& pick : select->picks) pick = pick < 0 ? pick : before->picks[pick];
        operations.pop_back();
    } else if (before != nullptr &&
               ((stencil != nullptr && stencil->is_rank() && stencil->count == next.channels) ||
                (resample != nullptr && resample->only_copies()))) {
        Operation selection = std::move(operations.back());
        operations.pop_back();
        if (selection.channels >= channels_so_far()) {
            next.channels = channels_so_far();
            if (stencil != nullptr) stencil->count = next.channels;
            std::swap(selection, next);
        }
        operations.push_back(std::move(selection));
    }
    if (select != nullptr && is_identity_selection(select->picks, channels_so_far())) return;
    operations.push_back(std::move(next));
}

/// Flattens the graph into a chain. If a blend needs an earlier image, that image is carried along as extra
/// channels, after those that the blend changes.
std::vector<Operation> chain_of(Graph graph, int source_channels) {
    // For each value, how many of its channels a later blend needs as its second input.
    std::vector<int> carried_from(graph.size() + 1);
    for (const GraphNode& node : graph) {
        if (node.inputs.size() > 1) carried_from[node.inputs[1]] = std::get<Blend>(node.primitive).count;
    }
    std::vector<Operation> operations;
    int channels = source_channels;
    int carried = 0;
    for (std::size_t n = 0; n < graph.size(); ++n) {
        GraphNode& node = graph[n];
        if (node.inputs[0] != static_cast<ValueId>(n) || (carried > 0 && carried_from[n] > 0))
            throw std::logic_error("the graph cannot be made a chain");
        if (carried_from[n] > 0) {
            carried = carried_from[n];
            std::vector<int> picks(static_cast<std::size_t>(channels + carried));
            std::iota(picks.begin(), picks.begin() + carried, 0);
            std::iota(picks.begin() + carried, picks.end(), 0);
            append(operations, {Select{std::move(picks)}, channels + carried}, source_channels);
        }
        if (node.inputs.size() > 1) carried = 0;
        channels = node.channels;
        append(operations, {std::move(node.primitive), channels + carried}, source_channels);
    }
    return operations;
}

/// Rank filters are faster on whole stored pixels than on selected channels, which are floats. So leading
/// rank filters also filter a pixel's unused sample, and the selection that drops it moves behind them.
void drop_padding_after_ranks(std::vector<Operation>& operations, int source_channels) {
    if (operations.empty() || operations[0].channels != source_channels - 1 ||
        !std::holds_alternative<Select>(operations[0].primitive)) {
        return;
    }
    for (std::size_t n = 1; n < operations.size(); ++n) {
        auto* stencil = std::get_if<Stencil>(&operations[n].primitive);
        if (stencil == nullptr || !stencil->is_rank() || stencil->count != operations[n].channels) break;
        stencil->count = operations[n].channels = source_channels;
        std::swap(operations[n - 1], operations[n]);
    }
    for (Operation& operation : std::exchange(operations, {}))
        append(operations, std::move(operation), source_channels);
}

/// For each output channel, the one input channel that it comes from, or -1. Unless `through_changes` is set,
/// a channel whose values are changed also gives -1.
std::vector<int> trace_channels(const OpChain& chain, bool through_changes) {
    std::vector<int> origins(static_cast<std::size_t>(chain.source_channels));
    std::iota(origins.begin(), origins.end(), 0);
    for (const Operation& operation : chain.operations) {
        match(
            operation.primitive,
            [&](const Tone& tone) {
                if (!through_changes) std::fill_n(origins.begin(), tone.count, -1);
            },
            [&](const Matrix& matrix) {
                origins.erase(origins.begin(), origins.begin() + matrix.columns);
                origins.insert(origins.begin(), matrix.rows, -1);
            },
            [&](const Select& select) {
                std::vector<int> picked_origins = select.picks;
                for (int& pick : picked_origins) pick = pick < 0 ? pick : origins[pick];
                origins = std::move(picked_origins);
            },
            [&](const Blend& blend) {
                origins.erase(origins.begin(), origins.begin() + blend.dropped_channels());
                if (!through_changes) std::fill_n(origins.begin(), blend.count, -1);
            },
            [&](const Stencil& stencil) {
                if (!through_changes) std::fill_n(origins.begin(), stencil.count, -1);
            },
            [&](const Resample& resample) {
                if (!through_changes && !resample.only_copies()) std::ranges::fill(origins, -1);
            });
    }
    return origins;
}

/// Whether `select` only picks whole groups of so many `channels`, each with its channels in their order.
bool picks_groups(const Select& select, int channels) {
    const std::vector<int>& picks = select.picks;
    for (int n = 0; n < std::ssize(picks); ++n) {
        const int group = picks[n - n % channels] / channels;
        if (picks[n] < 0 || picks[n] != group * channels + picks[n % channels] % channels) return false;
    }
    return true;
}

/// Whether the chain can be widened. An intermediate image may hold several groups of the source's channels,
/// such as the originals that a blend needs.
bool treats_channels_alike(const OpChain& chain) {
    const int channels = chain.source_channels;
    const auto alike = [channels](const Operation& operation) {
        return operation.channels % channels == 0 &&
               match(
                   operation.primitive,
                   [&](const Tone& tone) {
                       return tone.count % channels == 0 && tone.sets == 1 &&
                              tone.alpha_mode == AlphaMode::none;
                   },
                   [](const Matrix& /*matrix*/) { return false; },
                   [&](const Select& select) { return picks_groups(select, channels); },
                   [&](const Blend& blend) { return blend.count % channels == 0; },
                   [&](const Stencil& stencil) {
                       return stencil.count % channels == 0 && stencil.kind != Stencil::Kind::bilateral &&
                              stencil.fill == stencil.last_fill;
                   },
                   [](const Resample& /*resample*/) { return false; });
    };
    return chain.is_interleaved() && std::ranges::all_of(chain.operations, alike) &&
           is_identity_selection(trace_channels(chain, /*through_changes=*/true), channels);
}

/// Flattens the channels into one: see OpChain::widening. Pixels then need no unpacking, and one GPU kernel
/// serves any number of channels.
void widen(OpChain& chain) {
    const int channels = std::exchange(chain.source_channels, 1);
    chain.widening = channels;
    for (Operation& operation : std::exchange(chain.operations, {})) {
        operation.channels /= channels;
        match(
            operation.primitive, [&](Tone& tone) { tone.count /= channels; },
            [&](Blend& blend) { blend.count /= channels; },
            [&](Stencil& stencil) { stencil.count /= channels; },
            [&](Select& select) {
                std::vector<int>& picks = select.picks;
                for (int n = 0; n < operation.channels; ++n)
                    picks[n] = picks[std::ptrdiff_t{n} * channels] / channels;
                picks.resize(static_cast<std::size_t>(operation.channels));
            },
            // A chain with one of these is never widened.
            [](Matrix& /*matrix*/) {}, [](Resample& /*resample*/) {});
        append(chain.operations, std::move(operation), 1);
    }
}

/// Whether backends can copy the stored bits of unchanged channels in this chain: see
/// OpChain::copied_channels.
bool can_copy(const OpChain& chain) {
    if (chain.source_type != chain.target_type) return false;
    if (chain.resamples())
        return std::ranges::all_of(chain.operations, [](const Operation& operation) {
            return traits_of(operation.primitive).only_copies;
        });
    return chain.is_pointwise() || (is_wide(chain.source_type) && chain.is_interleaved());
}

/// Puts the leading tones of an 8-bit chain into a lookup table, as many as possible, if they cost enough.
/// One selection may precede them.
void choose_table(OpChain& chain) {
    if (chain.source_type != SampleType::u8) return;
    const std::vector<Operation>& operations = chain.operations;
    const std::size_t begin =
        !operations.empty() && std::holds_alternative<Select>(operations[0].primitive) ? 1 : 0;
    int cost = 0;
    bool has_blend = false;
    for (std::size_t n = begin; n < operations.size(); ++n) {
        const auto* tone = std::get_if<Tone>(&operations[n].primitive);
        const auto* blend = std::get_if<Blend>(&operations[n].primitive);
        // Nodata makes copies of a single channel. They still depend on only one sample, so a table can hold
        // them.
        const bool on_copies = n > begin && operations[begin].channels == 1 &&
                               (blend != nullptr || std::holds_alternative<Select>(operations[n].primitive));
        if (!on_copies && (tone == nullptr || tone->alpha_mode != AlphaMode::none)) return;
        cost += tone != nullptr ? tone->function.cost : cost_of(operations[n].primitive);
        has_blend |= blend != nullptr;
        // The tests for nodata around the tones are comparisons, which a GPU runs at half the rate.
        const int weight = has_blend && n + 1 == operations.size() ? 2 : 1;
        if (weight * cost < cheapest_tones_to_tabulate ||
            operations[n].channels != operations[begin].channels)
            continue;
        chain.table_begin = begin;
        chain.table_end = n + 1;
    }
}

}  // namespace

bool Plan::keeps_channels() const {
    return is_identity_selection(trace_channels(chain, /*through_changes=*/true), chain.source_channels);
}

std::vector<int> Plan::channel_sources() const {
    if (chain.widening == 1) return trace_channels(chain, /*through_changes=*/true);
    std::vector<int> sources(static_cast<std::size_t>(chain.widening));
    std::iota(sources.begin(), sources.end(), 0);
    return sources;
}

OpChain make_chain(SampleType source_type, int source_channels, std::vector<Operation> operations,
                   SampleType target_type, Arrangement source, Arrangement target) {
    OpChain chain{.source_type = source_type,
                  .target_type = target_type,
                  .source_channels = source_channels,
                  .operations = std::move(operations),
                  .source_arrangement = source,
                  .target_arrangement = target};
    if (source_channels > 1 && treats_channels_alike(chain)) widen(chain);
    chain.copied_channels = trace_channels(chain, /*through_changes=*/false);
    if (!can_copy(chain)) std::ranges::fill(chain.copied_channels, -1);
    choose_table(chain);
    return chain;
}

Plan make_plan(const Format& input, Graph graph, const Format& output, Effects effects) {
    // A single plane is the same as an interleaved image, whatever its format says.
    const auto arrangement_for = [](const Format& format) {
        return format.channels > 1 ? arrangement_of(format) : Arrangement{};
    };
    std::vector<Operation> operations = chain_of(std::move(graph), input.channels);
    if (input.padding != Padding::none) drop_padding_after_ranks(operations, input.channels);
    drop_redundant_nodata_tests(operations, input.type, output.type);
    if (operations.empty() && input.type != output.type && (input.planar || output.planar)) {
        // An operation that does nothing gives `slice` a position on either side of the change of type.
        std::vector<int> picks(static_cast<std::size_t>(input.channels));
        std::iota(picks.begin(), picks.end(), 0);
        operations.push_back({Select{std::move(picks)}, input.channels});
    }
    return {input, output,
            make_chain(input.type, input.channels, std::move(operations), output.type, arrangement_for(input),
                       arrangement_for(output)),
            std::move(effects)};
}

}  // namespace pixweld
