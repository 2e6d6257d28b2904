#include "ir/op_chain.hpp"

#include <algorithm>
#include <cmath>

#include "core/formats.hpp"

namespace pixweld {
namespace {

/// The instructions for one lookup in a table.
constexpr int table_cost = 3;

Format stored_format(SampleType type, int channels, Arrangement arrangement) {
    return {.type = type, .channels = channels, .planar = arrangement.planar, .packing = arrangement.packing};
}

}  // namespace

double OpChain::cost() const {
    // Reading a sample counts as 2 instructions, and writing one as 4.
    double total = 2.0 * source_channels + 4.0 * target_channels();
    for (std::size_t n = 0; n < operations.size(); ++n) total += cost_at(n);
    return total;
}

double OpChain::cost_at(std::size_t operation) const {
    if (operation < table_begin || operation >= table_end) return cost_of(operations[operation].primitive);
    return operation == table_begin ? table_cost * operations[table_begin].channels : 0;
}

Access OpChain::access() const {
    Access most_general = Access::pointwise;
    for (const Operation& operation : operations) most_general = std::max(most_general, operation.access());
    return most_general;
}

bool OpChain::resamples() const {
    switch (access()) {
        case Access::pointwise:
        case Access::stencil: return false;
        case Access::resample: break;
    }
    return true;
}

bool OpChain::is_exact() const {
    return std::ranges::any_of(operations, [](const Operation& operation) {
        const auto* stencil = std::get_if<Stencil>(&operation.primitive);
        return stencil != nullptr && stencil->exact_fill;
    });
}

Size Operation::size_after(Size input) const {
    switch (access()) {
        case Access::pointwise:
        case Access::stencil: return input;
        case Access::resample: break;
    }
    return std::get<Resample>(primitive).size_after(input);
}

Size OpChain::size_after(Size input) const {
    for (const Operation& operation : operations) input = operation.size_after(input);
    return input;
}

std::vector<Size> OpChain::sizes_from(Size input) const {
    std::vector<Size> sizes;
    sizes.reserve(operations.size() + 1);
    sizes.push_back(input);
    for (const Operation& operation : operations) sizes.push_back(operation.size_after(sizes.back()));
    return sizes;
}

Format OpChain::source_format() const {
    return stored_format(source_type, source_channels * widening, source_arrangement);
}

Format OpChain::target_format() const {
    return stored_format(target_type, target_channels() * widening, target_arrangement);
}

int OpChain::widest_pixel() const {
    int channels = source_channels;
    for (const Operation& operation : operations) channels = std::max(channels, operation.channels);
    return channels;
}

bool ranks_stored_samples(const Operation& operation, SampleType type) {
    const auto* stencil = std::get_if<Stencil>(&operation.primitive);
    if (stencil == nullptr || !stencil->is_rank()) return false;
    if (is_float(type) || is_wide(type)) return stencil->exact_fill.has_value();
    const double highest = white_of(type);
    const double lowest = type == SampleType::u8 || type == SampleType::u16 ? 0 : -highest - 1;
    // The fill must be a value of the type, and integers have no -0.
    return stencil->fill >= lowest && stencil->fill <= highest &&
           stencil->fill == std::floor(stencil->fill) && (stencil->fill != 0 || !std::signbit(stencil->fill));
}

std::size_t OpChain::integer_operations() const {
    const auto works_on_stored = [this](const Operation& operation) {
        return ranks_stored_samples(operation, source_type);
    };
    return static_cast<std::size_t>(std::ranges::find_if_not(operations, works_on_stored) -
                                    operations.begin());
}

Footprint OpChain::footprint(std::size_t begin, std::size_t end) const {
    Footprint total;
    for (std::size_t n = begin; n < end; ++n) {
        if (const Stencil* stencil = stencil_at(n)) stencil->add_to(total);
    }
    return total;
}

}  // namespace pixweld
