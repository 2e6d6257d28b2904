#include "plan/nodata_shortcuts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/formats.hpp"

namespace pixweld {
namespace {

bool marks_nan(const Operation& operation) {
    const Tone* tone = as_tone<device::MarkNodata>(operation);
    return tone != nullptr && std::isnan(tone->constants[0]) && device::is_nodata(tone->constants[1]);
}

bool marks_code(const Operation& operation) {
    const Tone* tone = as_tone<device::Substitute>(operation);
    return tone != nullptr && device::is_nodata(tone->constants[1]);
}

bool unmarks_as_nan(const Operation& operation) {
    const Tone* tone = as_tone<device::Substitute>(operation);
    return tone != nullptr && device::is_nodata(tone->constants[0]) && std::isnan(tone->constants[1]);
}

/// If `operations` ends with tones on copies of all channels, whose nodata the originals put back, gives the
/// number of those tones. All of a step's tones leave a NaN as it is.
std::size_t guarded_tones(std::span<const Operation> operations) {
    const auto* keep = std::get_if<Blend>(&operations.back().primitive);
    const int channels = operations.back().channels;
    if (keep == nullptr || keep->function.index != blend_function<device::KeepNodata>.index ||
        keep->count != channels)
        return 0;
    for (std::size_t n = operations.size() - 1; n-- > 0;) {
        if (const auto* select = std::get_if<Select>(&operations[n].primitive)) {
            int next = 0;
            const bool doubles =
                n > 0 && operations[n - 1].channels == channels &&
                std::ssize(select->picks) == 2 * channels &&
                std::ranges::all_of(select->picks, [&](int pick) { return pick == next++ % channels; });
            return doubles ? operations.size() - 2 - n : 0;
        }
        const auto* tone = std::get_if<Tone>(&operations[n].primitive);
        if (tone == nullptr || tone->count != channels || tone->weighing != Weighing::none ||
            tone->function.index >= tone_function<device::MarkNodata>.index) {
            return 0;
        }
    }
    return 0;
}

/// Whether the end of `operations` could be changed to give NaN where it gave the mark.
bool end_with_nan(std::vector<Operation>& operations) {
    if (marks_code(operations.back())) {
        std::get<Tone>(operations.back().primitive).constants[1] = std::nanf("");
        return true;
    }
    const auto tones = static_cast<std::ptrdiff_t>(guarded_tones(operations));
    const auto mark = operations.end() - (tones > 0 ? tones + 3 : 1);
    if (!marks_nan(*mark)) return false;
    std::vector<Operation> kept(operations.end() - 1 - tones, operations.end() - 1);
    for (Operation& operation : kept) operation.channels = mark->channels;
    operations.erase(mark, operations.end());
    operations.insert(operations.end(), kept.begin(), kept.end());
    return true;
}

}  // namespace

void skip_marks(std::vector<Operation>& operations) {
    for (Operation& next : std::exchange(operations, {})) {
        if (!operations.empty() && unmarks_as_nan(next) && end_with_nan(operations)) continue;
        if (!operations.empty() && as_tone<device::StoreNodata>(next) != nullptr &&
            marks_nan(operations.back())) {
            operations.pop_back();
            Tone& store = std::get<Tone>(next.primitive);
            store.function = tone_function<device::StoreValid>;
            store.constants.back() = store.constants.front();
        }
        operations.push_back(std::move(next));
    }
}

void join_mean_and_store(std::vector<Operation>& operations, const Format& output) {
    if (operations.size() < 2 || (output.type != SampleType::u8 && output.type != SampleType::u16)) return;
    const Tone* store = as_tone<device::StoreNodata>(operations.back());
    auto* mean = std::get_if<Blend>(&operations[operations.size() - 2].primitive);
    if (store == nullptr || mean == nullptr ||
        mean->function.index != blend_function<device::Renormalise>.index || mean->count != store->count)
        return;
    const float nodata = store->constants[0];
    const auto highest = static_cast<float>(white_of(output.type));
    if (nodata != 0 && nodata != highest) return;
    mean->function = blend_function<device::StoreMean>;
    mean->constants.insert(mean->constants.end(),
                           {nodata, nodata == 0 ? 1.0F : 0.0F, nodata == 0 ? highest : highest - 1});
    operations.pop_back();
}

Kernel with_ranks_on_codes(Kernel kernel, int widest_extreme) {
    std::vector<Operation>& operations = kernel.operations;
    const Tone* first = operations.empty() ? nullptr : as_tone<device::Substitute>(operations[0]);
    if (first == nullptr || !std::isnan(first->constants[1]) || !kernel.source_arrangement.is_interleaved())
        return kernel;
    const float nodata = first->constants[0];

    std::size_t end = 1;
    for (; end < operations.size() && ranks_codes(operations[end], kernel.source_type); ++end) {
        Area& area = std::get<Area>(operations[end].primitive);
        const bool gains =
            area.kind == Area::Kind::median || std::max(area.radius_x, area.radius_y) <= widest_extreme;
        if (!gains || area.count != operations[end].channels ||
            (area.border == Border::constant && area.fill == nodata))
            break;
        area.constants = {nodata};
        std::swap(operations[end - 1], operations[end]);
    }
    const Tone* store =
        end > 1 && end + 1 == operations.size() ? as_tone<device::StoreValid>(operations.back()) : nullptr;
    if (store != nullptr && store->constants[0] == nodata && kernel.target_type == kernel.source_type)
        operations.resize(end - 1);
    return kernel;
}

}  // namespace pixweld
