#include "cpu/stencil/stencil_chain.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "cpu/schedule/node.hpp"

namespace pixweld::cpu {
namespace {

/// The most rows that the ring buffers of a short chain may have together.
constexpr std::size_t short_chain_rows = 160;

std::size_t ring_rows_of(const Stencil& stencil) { return static_cast<std::size_t>(window_rows(stencil)); }

/// Makes the pointwise chain `part` multiply its source by `unit`, a power of two that scales every sample
/// exactly.
void scale_source(OpChain& part, float unit) {
    const int channels = part.source_channels;
    const float gain = part.operations.empty() ? 0 : gain_of(part.operations.front()).value_or(0) * unit;
    if (std::isnormal(gain)) {
        // Merge `unit` into the leading gain. Merged or not, the same product is rounded once.
        std::get<Tone>(part.operations.front().primitive).constants = {gain};
    } else {
        const Tone scale{tone_function<device::Scale>, channels, 1, AlphaMode::none, {unit}};
        part.operations.insert(part.operations.begin(), {scale, channels});
    }
}

/// Cuts a chain into consecutive parts, from its start.
class ChainSlicer {
public:
    explicit ChainSlicer(const OpChain& chain) : chain_(chain), type_(chain.source_type) {}

    /// Takes the operations up to `end`, with a result of `type`. `end` is the end of the chain or the index
    /// of a stencil.
    OpChain take_until(std::size_t end, SampleType type) {
        const auto& all = chain_.operations;
        OpChain part{type_,
                     type,
                     channels_before(next_),
                     {all.data() + next_, all.data() + end},
                     std::vector(static_cast<std::size_t>(channels_before(end)), -1),
                     chain_.widening};
        if (unit_ != 1) scale_source(part, std::exchange(unit_, 1.0F));
        if (part.operations.empty() && type == type_)
            std::iota(part.copied_channels.begin(), part.copied_channels.end(), 0);
        if (chain_.is_exact())
            part.copied_channels = pointwise_part(chain_, next_, end, type_, type).copied_channels;
        if (next_ == 0) {
            part.table_begin = chain_.table_begin;
            part.table_end = chain_.table_end;
        }
        next_ = end;
        type_ = type;
        return part;
    }

    /// Skips the operations that the stage with this `spec` performs.
    void skip(const StencilSpec& spec) {
        next_ += spec.operations;
        type_ = spec.result;
        unit_ = spec.unit;
    }

private:
    int channels_before(std::size_t index) const {
        return index == 0 ? chain_.source_channels : chain_.operations[index - 1].channels;
    }

    const OpChain& chain_;
    SampleType type_;
    float unit_ = 1;
    std::size_t next_ = 0;
};

}  // namespace

StencilChain::StencilChain(OpChain whole, const Routines& routines)
    : chain(std::move(whole)), widening(chain.widening), footprint(chain.footprint()) {
    ChainSlicer slicer(chain);
    const std::size_t count = chain.operations.size();
    for (std::size_t n = 0; n < count; ++n) {
        switch (chain.operations[n].access()) {
            case Access::pointwise: continue;
            case Access::stencil: break;
            case Access::resample: throw std::logic_error("the sliding-window engine cannot resample");
        }
        const StencilSpec spec = stencil_spec_at(chain, n);
        const Stencil& stencil = spec.stencil;
        const OpChain& before = pointwise.emplace_back(slicer.take_until(n, spec.input), routines).chain();
        const Stage& stage = stages.emplace_back(spec, before.target_channels(), widening, routines);
        slicer.skip(spec);

        ring_rows += ring_rows_of(stencil);
        column_size +=
            ring_rows_of(stencil) * stage.column_size() * static_cast<std::size_t>(stage.channels());
        column_size += stage.workspace_column_size();
        cost += before.cost();
        repeated_rows += 2 * stencil.radius_y * cost;
        cost += cost_of(chain.operations[n].primitive);
        for (std::size_t more = spec.operations - 1; more > 0; --more)
            cost += cost_of(chain.operations[++n].primitive);
    }
    cost += pointwise.emplace_back(slicer.take_until(count, chain.target_type), routines).chain().cost();
    repeated_rows /= cost;
    cost *= widening;
}

std::size_t short_chain_end(const OpChain& chain, std::size_t begin, std::size_t limit) {
    std::size_t rows = 0;
    for (std::size_t n = begin; n < limit; ++n) {
        switch (chain.operations[n].access()) {
            case Access::pointwise: continue;
            case Access::stencil: break;
            case Access::resample: return n;
        }
        const std::size_t more = ring_rows_of(*chain.stencil_at(n));
        if (rows > 0 && rows + more > short_chain_rows) return n;
        rows += more;
    }
    return limit;
}

std::deque<StencilChain> short_chains(const OpChain& chain, const Routines& routines) {
    const std::size_t count = chain.operations.size();
    std::deque<StencilChain> chains;
    ChainSlicer slicer(chain);
    for (std::size_t end = 0; end < count;) {
        end = short_chain_end(chain, end, count);
        const SampleType type = end == count                                           ? chain.target_type
                                : chain.is_exact() || end < chain.integer_operations() ? chain.source_type
                                                                                       : SampleType::f32;
        if (end < count || !chains.empty()) chains.emplace_back(slicer.take_until(end, type), routines);
    }
    return chains;
}

}  // namespace pixweld::cpu
