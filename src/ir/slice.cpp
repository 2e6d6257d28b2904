// OpChain::slice, which cuts a chain into consecutive ones. The images between them get the smallest sample
// type that changes no result.
#include <algorithm>

#include "core/formats.hpp"
#include "ir/op_chain.hpp"

namespace pixweld {
namespace {

/// Whether each sample of the result is a sample of the input. A selection's constant fill is not.
bool only_moves(const Operation& operation) {
    const auto* select = std::get_if<Select>(&operation.primitive);
    const bool fills = select != nullptr && std::ranges::min(select->picks) < 0;
    return traits_of(operation.primitive).only_copies && !fills;
}

}  // namespace

SampleType OpChain::type_at(std::ptrdiff_t position) const {
    if (position >= std::ssize(operations)) return target_type;
    if (position <= 0) return source_type;
    const auto cut = operations.begin() + position;
    if (std::all_of(operations.begin(), cut, [this](const Operation& operation) {
            return only_moves(operation) || ranks_stored_samples(operation, source_type);
        })) {
        return source_type;
    }
    return std::all_of(cut, operations.end(), only_moves) ? target_type : SampleType::f32;
}

OpChain OpChain::slice(std::ptrdiff_t begin, std::ptrdiff_t end) const {
    const std::ptrdiff_t count = std::ssize(operations);
    const auto first = operations.begin() + std::clamp<std::ptrdiff_t>(begin, 0, count);
    const auto last = operations.begin() + std::clamp<std::ptrdiff_t>(end, 0, count);
    // A chain without operations is one conversion, and position 0 is both its start and its end.
    const bool converts = count == 0 && begin <= 0;
    OpChain part = make_chain(converts ? source_type : type_at(begin),
                              first == operations.begin() ? source_channels : first[-1].channels,
                              {first, last}, type_at(end), begin < 0 ? source_arrangement : Arrangement{},
                              end > count ? target_arrangement : Arrangement{});
    part.widening *= widening;
    // If the whole chain copies no channel of a wide type, it rounds them all to float32. A slice that
    // computes must then do the same.
    if (is_wide(source_type) && std::ranges::max(copied_channels) < 0 && !is_exact() &&
        !std::all_of(first, last, only_moves))
        std::ranges::fill(part.copied_channels, -1);
    return part;
}

}  // namespace pixweld
