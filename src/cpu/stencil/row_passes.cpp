#include "cpu/stencil/row_passes.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "core/numbers.hpp"

namespace pixweld::cpu {
namespace {

/// From this many cells on, a row is folded in groups first. A group's store costs about as much as a cell.
constexpr int fewest_grouped_cells = 11;

class SweepWriter {
public:
    SweepWriter(const StencilSpec& spec, int widening, const Routines& routines)
        : spec_(spec), area_(spec.stencil), widening_(widening), routines_(routines) {}

    std::vector<RowPass> write() && {
        const float* constants = area_.constants.data();
        switch (area_.kind) {
            case Stencil::Kind::line: spec_.sums_codes() ? sum_codes() : weigh_lines(); break;
            case Stencil::Kind::dense: add({routines_.dense, {}, dense_runs()}); break;
            case Stencil::Kind::laplacian: add({routines_.laplacian}); break;
            case Stencil::Kind::sharpen: add({routines_.sharpen, {}, {}, constants}); break;
            case Stencil::Kind::sobel: add({routines_.sobel}); break;
            case Stencil::Kind::minimum: find_extreme(ranks().minimum); break;
            case Stencil::Kind::median: area_.holes ? find_median_of_valid() : find_median(); break;
            case Stencil::Kind::maximum: find_extreme(ranks().maximum); break;
            case Stencil::Kind::bilateral: weigh_bilaterally(); break;
        }
        if (area_.holes && area_.is_rank() && !is_small_median())
            add({ranks().keep_holes, {{area_.radius_y, 0}, {last_rows(), 0}}});
        return std::move(sweeps_);
    }

private:
    /// The first row of what the latest sweep makes.
    int last_rows() const { return window_rows(area_) + batch_rows * static_cast<int>(sweeps_.size() - 1); }

    int add(RowPass sweep) {
        sweeps_.push_back(std::move(sweep));
        return last_rows();
    }

    /// Two margins make whole granules, and one keeps the vectors of the input aligned.
    std::size_t margin_for(int columns) const {
        return round_up(static_cast<std::size_t>(columns) * widening_,
                        std::max(granule / 2, granule / size_of(spec_.input)));
    }

    const Routines::Ranks& ranks() const { return routines_.ranks[std::countr_zero(size_of(spec_.input))]; }

    int reach_at(int dx) const { return device::column_reach(area_.shape, area_.radius_y, dx); }

    /// Column by column, which is the order of a bilateral filter's weights.
    std::vector<Tap> window_taps() const {
        std::vector<Tap> taps;
        for (int dx = -area_.radius_x; dx <= area_.radius_x; ++dx) {
            const int reach = reach_at(dx);
            for (int dy = -reach; dy <= reach; ++dy) taps.push_back({area_.radius_y + dy, dx * widening_});
        }
        return taps;
    }

    std::vector<Tap> column_taps() const {
        std::vector<Tap> taps;
        for (int row = 0; row <= 2 * area_.radius_y; ++row) taps.push_back({row, 0});
        return taps;
    }

    std::vector<Tap> row_taps(int row, int first_column, int count, int columns_apart = 1) const {
        std::vector<Tap> taps(static_cast<std::size_t>(count));
        for (int n = 0; n < count; ++n) taps[n] = {row, (first_column + n * columns_apart) * widening_};
        return taps;
    }

    void weigh_lines() {
        const float* weights = area_.constants.data();
        int row = 0;
        if (area_.radius_y > 0) {
            row = add({routines_.line_down, column_taps(), {}, weights, margin_for(area_.radius_x)});
            weights += sweeps_.back().taps.size();
        }
        if (area_.radius_x > 0)
            add({routines_.line_across, row_taps(row, -area_.radius_x, 2 * area_.radius_x + 1), {}, weights});
    }

    void sum_codes() {
        fold_rectangle(spec_.working == SampleType::u16 ? routines_.short_byte_sum
                       : spec_.input == SampleType::u8  ? routines_.byte_sum
                                                        : routines_.word_sum);
        if (!spec_.divisor) return;
        if (area_.radius_x == 0) add({nullptr, {{last_rows(), 0}}});
        sweeps_.back().routine = routines_.byte_mean;
    }

    void find_extreme(const Routines::Fold& fold) {
        area_.shape == Shape::square ? fold_rectangle(fold) : fold_shape(fold);
    }

    /// A long row is folded in two steps, each of which has about the root of its cells.
    void fold_rectangle(const Routines::Fold& fold) {
        const int radius = area_.radius_x;
        const int width = 2 * radius + 1;
        if (width < fewest_grouped_cells) {
            const int columns =
                add({.routine = fold.down, .taps = column_taps(), .margin = margin_for(radius)});
            if (radius > 0) add({fold.taps, row_taps(columns, -radius, width)});
            return;
        }
        const auto taps_with = [&](int size) { return size + width / size + width % size; };
        int group = 2;
        for (int size = 3; size < width; ++size) group = taps_with(size) < taps_with(group) ? size : group;

        const std::size_t margin = margin_for(radius);
        const int columns =
            add({.routine = fold.down, .taps = column_taps(), .margin = margin + margin_for(group - 1)});
        const int groups = add({.routine = fold.taps, .taps = row_taps(columns, 0, group), .margin = margin});
        std::vector<Tap> taps = row_taps(groups, -radius, width / group, group);
        std::ranges::copy(row_taps(columns, radius + 1 - width % group, width % group),
                          std::back_inserter(taps));
        add({fold.taps, std::move(taps)});
    }

    /// Columns grow from the shape's side to its centre, so each is folded from the one before and a few more
    /// cells. The other side has the same columns.
    void fold_shape(const Routines::Fold& fold) {
        const int middle = area_.radius_y;
        std::vector<Tap> across;
        int column = middle;
        int reach = 0;
        for (int dx = area_.radius_x; dx >= 0; --dx) {
            std::vector<Tap> taps = {{column, 0}};
            for (const int wanted = reach_at(dx); reach < wanted; ++reach)
                taps.insert(taps.end(), {{middle - reach - 1, 0}, {middle + reach + 1, 0}});
            if (taps.size() > 1)
                column = add({.routine = fold.taps, .taps = taps, .margin = margin_for(area_.radius_x)});
            across.push_back({column, dx * widening_});
            if (dx > 0) across.push_back({column, -dx * widening_});
        }
        add({fold.taps, std::move(across)});
    }

    void find_median() {
        const int radius = area_.radius_x;
        if (radius != area_.radius_y || 2 * radius + 1 > static_cast<int>(max_side))
            throw std::logic_error("no median has such a window");
        const bool has_network =
            area_.shape == Shape::square && radius > 0 && radius <= std::ssize(ranks().square_median);
        add({.routine = has_network ? ranks().square_median[radius - 1] : ranks().median,
             .taps = window_taps(),
             .scratch_size = BitPlanes(radius, widening_, size_of(spec_.input)).size});
    }

    bool is_small_median() const {
        return area_.kind == Stencil::Kind::median && area_.cells() <= device::max_network_cells;
    }

    /// A network knows nothing of holes, and the window's minimum tells where there are any.
    void find_median_of_valid() {
        if (!is_small_median()) return find_median();
        find_extreme(ranks().minimum);
        std::vector<Tap> taps = window_taps();
        taps.push_back({last_rows(), 0});
        find_median();
        taps.push_back({last_rows(), 0});
        add({ranks().skip_holes, std::move(taps)});
    }

    void weigh_bilaterally() {
        std::vector<Tap> taps = window_taps();
        for (std::size_t n = 0; n < taps.size(); ++n) taps[n].weight = area_.constants[n + 1];
        add({routines_.bilateral, std::move(taps), {}, area_.constants.data()});
    }

    /// Null for a zero, and above or below the kernel.
    const float* dense_weight(int x, int y) const {
        if (y < 0 || y > 2 * area_.radius_y) return nullptr;
        const float& weight = area_.constants[y * (2 * area_.radius_x + 1) + x];
        return weight == 0 ? nullptr : &weight;
    }

    /// A bit for each row of the result that has a weight for this cell of the input.
    unsigned users_of(int x, int y) const {
        unsigned users = 0;
        for (int user = 0; user < routines_.dense_rows; ++user)
            users |= dense_weight(x, y - user) != nullptr ? 1U << user : 0;
        return users;
    }

    std::vector<TapRun> dense_runs() const {
        const int width = 2 * area_.radius_x + 1;
        std::vector<TapRun> runs;
        for (int y = 0; y < 2 * area_.radius_y + routines_.dense_rows; ++y) {
            for (int x = 0, end = 1; x < width; x = end++) {
                unsigned users = users_of(x, y);
                while (end < width && users_of(end, y) == users) ++end;
                // Users that are not neighbours take turns.
                while (users != 0) {
                    const int first = std::countr_zero(users);
                    const int last = first + std::countr_one(users >> first) - 1;
                    TapRun run{y, (x - area_.radius_x) * widening_, end - x, first, last, {}, false};
                    for (int user = first; user <= last; ++user)
                        run.weights[user] = dense_weight(x, y - user);
                    runs.push_back(run);
                    users &= ~0U << (last + 1);
                }
            }
            if (!runs.empty()) runs.back().ends_sum = device::adds_by_rows(area_.radius_x, area_.radius_y);
        }
        return runs;
    }

    const StencilSpec& spec_;
    const Stencil& area_;
    int widening_;
    const Routines& routines_;
    std::vector<RowPass> sweeps_;
};

}  // namespace

std::vector<RowPass> row_passes_of(const StencilSpec& spec, int widening, const Routines& routines) {
    return SweepWriter(spec, widening, routines).write();
}

}  // namespace pixweld::cpu
