#include "ir/nodata_shortcuts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/formats.hpp"

namespace pixweld {
namespace {

/// Valid samples up to this magnitude cannot be mistaken for the nodata marker, which is far larger.
constexpr double largest_unguarded_value = 1e36;

/// The stored value that `operation` replaces by the nodata marker, if it does nothing else.
std::optional<float> value_marked_by(const Operation& operation) {
    const Tone* tone = as_tone<device::Substitute>(operation);
    return tone != nullptr && device::is_nodata(tone->constants[1]) ? std::optional(tone->constants[0])
                                                                    : std::nullopt;
}

/// The blend of `operation` if it applies `Function`. Otherwise null.
template <class Function>
Blend* as_blend(Operation& operation) {
    auto* blend = std::get_if<Blend>(&operation.primitive);
    return blend != nullptr && blend->function.index == blend_function<Function>.index ? blend : nullptr;
}

/// An upper bound on the factor by which `operation` can magnify valid samples. Unset if there is no simple
/// one.
std::optional<double> gain_bound_of(Operation& operation) {
    const auto* tone = std::get_if<Tone>(&operation.primitive);
    const auto* stencil = std::get_if<Stencil>(&operation.primitive);
    if (value_marked_by(operation) || as_blend<device::KeepNodata>(operation) != nullptr ||
        std::holds_alternative<Select>(operation.primitive))
        return 1;
    const bool is_linear = tone != nullptr && tone->alpha_mode == AlphaMode::none &&
                           (tone->function.index == tone_function<device::Scale>.index ||
                            tone->function.index == tone_function<device::Affine>.index);
    if (!is_linear && (stencil == nullptr || !(stencil->is_rank() || stencil->is_fixed_3x3())))
        return std::nullopt;
    double gain_bound = 1;
    for (const float constant : constants_of(operation.primitive)) gain_bound += std::abs(constant);
    // A stencil's result is at most 16 times its largest input, which may be the border's fill.
    return stencil == nullptr ? gain_bound : 16 * gain_bound * (1 + std::abs(stencil->fill));
}

/// Operations guard against a valid result that happens to equal the nodata marker. With an integer source,
/// that guard is dropped for as long as the values cannot have grown so large.
void drop_needless_guards(std::vector<Operation>& operations, SampleType source) {
    if (is_float(source)) return;
    double largest = 2 * white_of(source);
    for (Operation& operation : operations) {
        largest *= gain_bound_of(operation).value_or(largest_unguarded_value);
        if (!(largest < largest_unguarded_value)) return;
        if (auto* stencil = std::get_if<Stencil>(&operation.primitive)) stencil->stays_below_marker = true;
        if (Blend* keep = as_blend<device::KeepNodata>(operation))
            keep->function = blend_function<device::KeepValue>;
    }
}

/// Lets a stencil recognise nodata by its stored value, so that the operation which marks it first can go.
void fuse_marking_into_stencil(std::vector<Operation>& operations) {
    const auto mark = std::ranges::find_if(
        operations, [](const Operation& operation) { return value_marked_by(operation).has_value(); });
    if (operations.end() - mark < 2) return;
    const float stored_value = value_marked_by(*mark).value();
    auto* stencil = std::get_if<Stencil>(&mark[1].primitive);
    if (stencil == nullptr || !stencil->is_fixed_3x3() || stencil->count != mark->channels ||
        (stencil->border == Border::constant && stencil->fill == stored_value))
        return;
    stencil->nodata_samples = {stored_value};
    operations.erase(mark);
}

/// If nodata is the lowest or the highest stored value, clipping keeps valid samples off it with far fewer
/// tests.
void store_by_clipping(std::vector<Operation>& operations, SampleType target) {
    if (operations.empty() || (target != SampleType::u8 && target != SampleType::u16) ||
        as_tone<device::StoreNodata>(operations.back()) == nullptr)
        return;
    Tone& store = std::get<Tone>(operations.back().primitive);
    const float nodata = store.constants[0];
    const auto highest = static_cast<float>(white_of(target));
    if (nodata != 0 && nodata != highest) return;
    store.function = tone_function<device::StoreCode>;
    store.constants = {nodata, nodata == 0 ? 1.0F : 0.0F, nodata == 0 ? highest : highest - 1};

    Blend* mean = operations.size() < 2 ? nullptr : as_blend<device::Renormalise>(operations.end()[-2]);
    if (mean == nullptr || mean->count != store.count) return;
    mean->function = blend_function<device::StoreMean>;
    mean->constants.insert(mean->constants.end(), store.constants.begin(), store.constants.end());
    operations.pop_back();
}

}  // namespace

void drop_redundant_nodata_tests(std::vector<Operation>& operations, SampleType source, SampleType target) {
    drop_needless_guards(operations, source);
    fuse_marking_into_stencil(operations);
    store_by_clipping(operations, target);
}

OpChain with_separable_extremes(OpChain chain, int widest) {
    for (Operation& operation : std::exchange(chain.operations, {})) {
        const auto* stencil = std::get_if<Stencil>(&operation.primitive);
        if (stencil == nullptr || !stencil->nodata_samples || !stencil->is_rank() ||
            stencil->kind == Stencil::Kind::median || stencil->shape != Shape::square ||
            stencil->radius_x <= widest || stencil->exact_fill) {
            chain.operations.push_back(std::move(operation));
            continue;
        }
        const int count = operation.channels;
        std::vector<int> twice(static_cast<std::size_t>(2 * count));
        for (int n = 0; n < 2 * count; ++n) twice[n] = n % count;
        constexpr float infinity = std::numeric_limits<float>::infinity();
        const float neutral = stencil->kind == Stencil::Kind::minimum ? infinity : -infinity;
        Stencil down = *stencil;
        down.nodata_samples.reset();
        Stencil across = down;
        down.radius_x = across.radius_y = 0;
        chain.operations.insert(
            chain.operations.end(),
            {{Select{std::move(twice)}, 2 * count},
             {Tone{tone_function<device::Substitute>,
                   count,
                   1,
                   AlphaMode::none,
                   {stencil->nodata_value(), neutral}},
              2 * count},
             {std::move(down), 2 * count},
             {std::move(across), 2 * count},
             {Blend{blend_function<device::KeepValue>, count, {stencil->nodata_value()}}, count}});
    }
    return chain;
}

}  // namespace pixweld
