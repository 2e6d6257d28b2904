#include "plan/partition.hpp"

#include <algorithm>
#include <limits>

#include "pixweld/device/engines/frame_job.hpp"
#include "plan/nodata_shortcuts.hpp"
#include "plan/tuning.hpp"

namespace pixweld {
namespace {

bool streams(const Kernel& kernel) { return kernel.is_pointwise() && kernel.is_interleaved(); }

/// A kernel can wrap a border only by reading its source that way, which other borders before it would undo.
bool can_fuse(const Kernel& kernel) {
    bool wrapped_across = true;
    bool wrapped_down = true;
    int filters = 0;
    for (const FilterStage& stage : stages_of(kernel)) {
        const Area& area = stage.area;
        if (area.border != Border::wrap) {
            wrapped_across &= area.radius_x == 0;
            wrapped_down &= area.radius_y == 0;
        } else if ((area.radius_x > 0 && !wrapped_across) || (area.radius_y > 0 && !wrapped_down)) {
            return false;
        }
        filters += area.fixed ? 0 : 1;
    }
    return filters <= tuning::plan::max_filters && kernel.operations.size() <= tuning::plan::max_operations;
}

class Planner {
public:
    Planner(const Kernel& chain, const Machine& machine, const Freedom& freedom)
        : chain_(chain), machine_(machine), freedom_(freedom) {}

    std::vector<Part> plan() const {
        std::vector<Cut> cuts = possible_cuts();
        cuts.front().cost = 0;
        for (std::size_t last = 1; last < cuts.size(); ++last) {
            for (std::size_t first = last; first-- > 0;) {
                Kernel kernel = chain_.slice(cuts[first].position, cuts[last].position);
                if (!streams(kernel) && !can_fuse(kernel)) break;
                // A longer part may still have an engine, as where this one would read too many channels.
                std::optional<Part> part = cheapest_part(std::move(kernel));
                if (!part) continue;
                const double cost = cuts[first].cost + time_of(part->kernel, part->layout);
                if (cost < cuts[last].cost) cuts[last] = {cuts[last].position, cost, first, std::move(part)};
                if (!freedom_.fuse) break;
            }
        }
        std::vector<Part> parts;
        for (std::size_t cut = cuts.size() - 1; cut > 0; cut = cuts[cut].previous)
            parts.push_back(std::move(*cuts[cut].part));
        std::ranges::reverse(parts);
        return parts;
    }

private:
    /// The cheapest way to get as far as `position`.
    struct Cut {
        std::ptrdiff_t position;  ///< As Kernel::slice has it.
        double cost = std::numeric_limits<double>::infinity();
        std::size_t previous = 0;
        std::optional<Part> part = {};
    };

    std::vector<Cut> possible_cuts() const {
        const std::size_t count = chain_.operations.size();
        const auto is_pointwise = [this](std::size_t n) {
            return chain_.area_at(n) == nullptr && chain_.reshape_at(n) == nullptr;
        };
        std::vector<Cut> cuts;
        if (!chain_.source_arrangement.is_interleaved()) cuts.push_back({-1});
        // A run of pointwise operations stays whole: no cut inside it could save anything.
        for (std::size_t n = 0; n <= count; ++n) {
            if (n == 0 || n == count || !is_pointwise(n - 1) || !is_pointwise(n))
                cuts.push_back({static_cast<std::ptrdiff_t>(n)});
        }
        if (!chain_.target_arrangement.is_interleaved()) cuts.push_back({std::ssize(chain_.operations) + 1});
        return cuts;
    }

    std::vector<std::optional<Layout>> layouts_of(const Kernel& kernel) const {
        if (kernel.reshapes() || !kernel.is_interleaved())
            return {frame_layout(kernel), resize_layout(kernel, machine_), gather_layout(kernel)};
        if (kernel.is_exact()) return {direct_layout(kernel)};
        return {freedom_.march ? march_layout(kernel) : std::nullopt,
                freedom_.tile ? tile_layout(kernel, machine_) : std::nullopt,
                freedom_.separable ? separable_layout(kernel, machine_) : std::nullopt,
                direct_layout(kernel)};
    }

    std::optional<Part> cheapest_part(Kernel kernel) const {
        if (streams(kernel)) return Part{kernel, {Engine::stream, kernel.cost()}};

        std::optional<Layout> best;
        for (const std::optional<Layout>& layout : layouts_of(kernel)) {
            if (layout && (!best || time_of(kernel, *layout) < time_of(kernel, *best))) best = layout;
        }
        if (!best) return std::nullopt;
        return Part{std::move(kernel), *best};
    }

    static double time_of(const Kernel& kernel, const Layout& layout) {
        const double memory = memory_cost(kernel);
        const auto [less, more] = std::minmax(memory, layout.cost);
        const double unhidden = layout.engine == Engine::tile || layout.engine == Engine::separable
                                    ? tuning::plan::unhidden_share_of_tiles
                                    : tuning::plan::unhidden_share;
        return kernel.widening *
               (more + unhidden * less + tuning::plan::launch_cost * kernel.source_channels);
    }

    const Kernel& chain_;
    const Machine& machine_;
    const Freedom& freedom_;
};

}  // namespace

std::vector<Part> partition(const Kernel& chain, const Machine& machine, const Freedom& freedom) {
    if (streams(chain)) return {{chain, {}}};
    std::vector<Part> parts =
        Planner(with_separable_extremes(chain, values::max_march_radius), machine, freedom).plan();
    if (!chain.is_pointwise() && !chain.reshapes() && std::ranges::max(chain.copies) >= 0) {
        parts.push_back({{chain.source_type, chain.target_type, chain.source_channels, {}, chain.copies},
                         {Engine::restore}});
    }
    return parts;
}

std::optional<Part> for_shared_launch(const Part& part, const Machine& machine) {
    if (part.layout.engine == Engine::resize) {
        Layout layout = part.layout;
        layout.threads = values::frame_threads;
        if (4 * frame_shared_floats(part.kernel, layout, device::chunks_at_once) > machine.shared_per_block)
            return std::nullopt;
        return Part{part.kernel, layout};
    }
    // Ranks are several times as fast in the march engine, on integers.
    std::optional<Layout> layout = frame_layout(part.kernel);
    if (!layout || (part.layout.engine != Engine::frame && part.kernel.integer_operations() > 0))
        return std::nullopt;
    layout->threads = values::frame_threads;
    // Beside a resize's registers there is room for few warps, so each must ask for more rows.
    layout->tallest = std::max(layout->tallest, 4);
    return Part{part.kernel, *layout};
}

}  // namespace pixweld
