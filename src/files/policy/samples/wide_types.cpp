#include "files/policy/samples/wide_types.hpp"

#include <algorithm>
#include <array>

#include "core/formats.hpp"
#include "core/nodata.hpp"
#include "core/samples.hpp"
#include "ir/traits.hpp"
#include "runtime/pipeline_access.hpp"

namespace pixweld {

bool picks_samples(const Pipeline& pipeline, const Format& source, Size size) {
    // Nodata is left out, because it adds operations to the chain although they change no valid sample.
    Format plain = source;
    plain.nodata.reset();
    const Plan& plan =
        PipelineAccess::plan(pipeline, plain, PipelineAccess::natural_format(pipeline, plain), size);
    return plan.chain.is_exact() ||
           std::ranges::all_of(plan.chain.operations, [](const Operation& operation) {
               return traits_of(operation.primitive).only_copies;
           });
}

std::optional<PixelConverter> wide_type_converter(const Pipeline& pipeline, const Format& source,
                                                  const Format& target, Size size) {
    if (!is_wide(source.type) || !is_wide(target.type) || white_of(source) != white_of(target))
        return std::nullopt;
    const std::optional<NodataRange> old_nodata = nodata_range(source);
    const std::optional<NodataRange> nodata = nodata_range(target);
    const bool keeps_nodata = !nodata || (old_nodata && same_value(old_nodata->value, nodata->value));
    if ((source.type == target.type && keeps_nodata) || !picks_samples(pipeline, source, size))
        return std::nullopt;

    Format picked = target;
    picked.type = source.type;
    picked.white = source.white;
    picked.nodata = source.nodata;
    const NodataNeighbours neighbours =
        nodata && !std::isnan(nodata->value) ? nodata_neighbours(target) : NodataNeighbours{};
    return numeric_converter(picked, target, [=](const double* from, double* to, const PixelSpan& pixels) {
        std::transform(from, from + pixels.count * target.channels, to, [&](double number) {
            if (!nodata) return number;
            if (old_nodata && old_nodata->contains(number)) return nodata->value;
            double stored = number;
            if (!is_float(target.type)) {
                std::array<std::byte, sizeof(std::int32_t)> sample;
                store_samples(target.type, {&number, 1}, sample.data());
                load_samples(target.type, sample.data(), {&stored, 1});
            }
            if (std::isnan(stored) || !nodata->contains(stored)) return number;
            return number < nodata->value ? neighbours.below : neighbours.above;
        });
    });
}

}  // namespace pixweld
