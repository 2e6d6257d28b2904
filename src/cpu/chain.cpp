#include "cpu/chain.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "cpu/leg.hpp"

namespace pixweld::cpu {
namespace {

constexpr std::size_t short_chain_rows = 160;

std::size_t ring_rows_of(const Area& area) { return static_cast<std::size_t>(window_rows(area)); }

/// Makes `part` multiply its source by `unit`, a power of two under which all samples stay exact.
void scale_source(Kernel& part, float unit) {
    const int channels = part.source_channels;
    const float gain = part.operations.empty() ? 0 : gain_of(part.operations.front()).value_or(0) * unit;
    if (std::isnormal(gain)) {
        // Either way, the same product is rounded once.
        std::get<Tone>(part.operations.front().primitive).constants = {gain};
    } else {
        const Tone scale{tone_function<device::Scale>, channels, 1, Weighing::none, {unit}};
        part.operations.insert(part.operations.begin(), {scale, channels});
    }
}

/// Cuts a kernel into consecutive parts.
class Slicer {
public:
    explicit Slicer(const Kernel& kernel) : kernel_(kernel), type_(kernel.source_type) {}

    /// The operations up to `end`, which is that of the kernel or the index of an area primitive.
    Kernel take_until(std::size_t end, SampleType type) {
        const auto& all = kernel_.operations;
        Kernel part{type_,
                    type,
                    channels_before(next_),
                    {all.data() + next_, all.data() + end},
                    std::vector(static_cast<std::size_t>(channels_before(end)), -1),
                    kernel_.widening};
        if (unit_ != 1) scale_source(part, std::exchange(unit_, 1.0F));
        if (part.operations.empty() && type == type_) std::iota(part.copies.begin(), part.copies.end(), 0);
        if (kernel_.is_exact()) part.copies = pointwise_part(kernel_, next_, end, type_, type).copies;
        if (next_ == 0) {
            part.table_begin = kernel_.table_begin;
            part.table_end = kernel_.table_end;
        }
        next_ = end;
        type_ = type;
        return part;
    }

    /// Passes over what a stage does.
    void skip(const Duty& duty) {
        next_ += duty.operations;
        type_ = duty.result;
        unit_ = duty.unit;
    }

private:
    int channels_before(std::size_t index) const {
        return index == 0 ? kernel_.source_channels : kernel_.operations[index - 1].channels;
    }

    const Kernel& kernel_;
    SampleType type_;
    float unit_ = 1;
    std::size_t next_ = 0;
};

}  // namespace

Chain::Chain(const Kernel& kernel, const Routines& routines)
    : widening(kernel.widening), footprint(kernel.footprint()) {
    Slicer slicer(kernel);
    const std::size_t count = kernel.operations.size();
    for (std::size_t n = 0; n < count; ++n) {
        if (kernel.area_at(n) == nullptr) continue;
        const Duty duty = duty_at(kernel, n);
        const Area& area = duty.area;
        const Kernel& before = streams.emplace_back(slicer.take_until(n, duty.input), routines).kernel();
        const Stage& stage = stages.emplace_back(duty, before.target_channels(), widening, routines);
        slicer.skip(duty);

        wraps_columns |= area.radius_x > 0 && area.border == Border::wrap;
        ring_rows += ring_rows_of(area);
        column_size += ring_rows_of(area) * stage.column_size() * static_cast<std::size_t>(stage.channels());
        column_size += stage.workspace_column_size();
        cost += before.cost();
        repeated_rows += 2 * area.radius_y * cost;
        cost += cost_of(kernel.operations[n].primitive);
        for (std::size_t more = duty.operations - 1; more > 0; --more)
            cost += cost_of(kernel.operations[++n].primitive);
    }
    cost += streams.emplace_back(slicer.take_until(count, kernel.target_type), routines).kernel().cost();
    repeated_rows /= cost;
    cost *= widening;
}

std::size_t short_chain_end(const Kernel& kernel, std::size_t begin, std::size_t limit) {
    std::size_t rows = 0;
    for (std::size_t n = begin; n < limit; ++n) {
        if (kernel.reshape_at(n) != nullptr) return n;
        const Area* area = kernel.area_at(n);
        if (area == nullptr) continue;
        if (rows > 0 && rows + ring_rows_of(*area) > short_chain_rows) return n;
        rows += ring_rows_of(*area);
    }
    return limit;
}

std::deque<Chain> short_chains(const Kernel& kernel, const Routines& routines) {
    const std::size_t count = kernel.operations.size();
    std::deque<Chain> chains;
    Slicer slicer(kernel);
    for (std::size_t end = 0; end < count;) {
        end = short_chain_end(kernel, end, count);
        const SampleType type = end == count                                             ? kernel.target_type
                                : kernel.is_exact() || end < kernel.integer_operations() ? kernel.source_type
                                                                                         : SampleType::f32;
        if (end < count || !chains.empty()) chains.emplace_back(slicer.take_until(end, type), routines);
    }
    return chains;
}

}  // namespace pixweld::cpu
