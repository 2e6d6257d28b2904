#include "cpu/stencil/row_passes.hpp"

#include <algorithm>
#include <bit>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "core/numbers.hpp"

namespace pixweld::cpu {
namespace {

/// A window at least this wide is reduced in groups of cells first. Storing a group costs about as much as
/// one more cell.
constexpr int min_grouped_width = 11;

/// Chooses the routines and the taps for one stage.
class RowPassBuilder {
public:
    RowPassBuilder(const StencilSpec& spec, int widening, const Routines& routines)
        : spec_(spec), stencil_(spec.stencil), widening_(widening), routines_(routines) {}

    std::vector<RowPass> build() && {
        const float* constants = stencil_.constants.data();
        switch (stencil_.kind) {
            case Stencil::Kind::line: spec_.sums_code_values() ? sum_code_values() : convolve_lines(); break;
            case Stencil::Kind::dense: add({routines_.dense, {}, dense_runs()}); break;
            case Stencil::Kind::laplacian: add({routines_.laplacian}); break;
            case Stencil::Kind::sharpen: add({routines_.sharpen, {}, {}, constants}); break;
            case Stencil::Kind::sobel: add({routines_.sobel}); break;
            case Stencil::Kind::minimum: find_extreme(ranks().minimum); break;
            case Stencil::Kind::median:
                stencil_.nodata_samples ? find_median_of_valid() : find_median();
                break;
            case Stencil::Kind::maximum: find_extreme(ranks().maximum); break;
            case Stencil::Kind::bilateral: filter_bilaterally(); break;
        }
        if (stencil_.nodata_samples && stencil_.is_rank() && !is_small_median())
            add({ranks().keep_nodata, {{stencil_.radius_y, 0}, {last_pass_row(), 0}}});
        return std::move(passes_);
    }

private:
    /// The tap row number of the first row that the most recently added pass writes.
    int last_pass_row() const {
        return window_rows(stencil_) + batch_rows * static_cast<int>(passes_.size() - 1);
    }

    /// Appends `pass`, and returns the tap row number of its result.
    int add(RowPass pass) {
        passes_.push_back(std::move(pass));
        return last_pass_row();
    }

    /// The margin in samples for `columns` columns. It is rounded so that two margins make whole granules,
    /// and so that the input's vectors stay aligned.
    std::size_t margin_for(int columns) const {
        return round_up(static_cast<std::size_t>(columns) * widening_,
                        std::max(granule / 2, granule / size_of(spec_.input)));
    }

    const Routines::Ranks& ranks() const { return routines_.ranks[std::countr_zero(size_of(spec_.input))]; }

    int column_radius_at(int dx) const {
        return device::column_radius(stencil_.shape, stencil_.radius_y, dx);
    }

    /// All cells of the window, column by column. That is the order of a bilateral filter's weights.
    std::vector<Tap> window_taps() const {
        std::vector<Tap> taps;
        for (int dx = -stencil_.radius_x; dx <= stencil_.radius_x; ++dx) {
            const int reach = column_radius_at(dx);
            for (int dy = -reach; dy <= reach; ++dy) taps.push_back({stencil_.radius_y + dy, dx * widening_});
        }
        return taps;
    }

    std::vector<Tap> column_taps() const {
        std::vector<Tap> taps;
        for (int row = 0; row <= 2 * stencil_.radius_y; ++row) taps.push_back({row, 0});
        return taps;
    }

    /// `count` taps in one `row`, from `first_column` on, which counts from the window's centre.
    std::vector<Tap> row_taps(int row, int first_column, int count, int columns_apart = 1) const {
        std::vector<Tap> taps(static_cast<std::size_t>(count));
        for (int n = 0; n < count; ++n) taps[n] = {row, (first_column + n * columns_apart) * widening_};
        return taps;
    }

    void convolve_lines() {
        const float* weights = stencil_.constants.data();
        int row = 0;
        if (stencil_.radius_y > 0) {
            row = add({routines_.line_down, column_taps(), {}, weights, margin_for(stencil_.radius_x)});
            weights += passes_.back().taps.size();
        }
        if (stencil_.radius_x > 0)
            add({routines_.line_across,
                 row_taps(row, -stencil_.radius_x, 2 * stencil_.radius_x + 1),
                 {},
                 weights});
    }

    void sum_code_values() {
        fold_rectangle(spec_.working == SampleType::u16 ? routines_.short_byte_sum
                       : spec_.input == SampleType::u8  ? routines_.byte_sum
                                                        : routines_.word_sum);
        if (!spec_.divisor) return;
        if (stencil_.radius_x == 0) add({nullptr, {{last_pass_row(), 0}}});
        passes_.back().routine = routines_.byte_mean;
    }

    void find_extreme(const Routines::Fold& fold) {
        stencil_.shape == Shape::square ? fold_rectangle(fold) : fold_shape(fold);
    }

    /// Reduces vertically and then horizontally. A wide window takes two horizontal passes, each with about
    /// the square root of its width in taps.
    void fold_rectangle(const Routines::Fold& fold) {
        const int radius = stencil_.radius_x;
        const int width = 2 * radius + 1;
        if (width < min_grouped_width) {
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

    /// The columns of a cross or a disk get taller towards its centre, so each is reduced from the previous
    /// column and a few more cells. The two halves of the shape share their columns.
    void fold_shape(const Routines::Fold& fold) {
        const int middle = stencil_.radius_y;
        std::vector<Tap> across;
        int column = middle;
        int reach = 0;
        for (int dx = stencil_.radius_x; dx >= 0; --dx) {
            std::vector<Tap> taps = {{column, 0}};
            for (const int wanted = column_radius_at(dx); reach < wanted; ++reach)
                taps.insert(taps.end(), {{middle - reach - 1, 0}, {middle + reach + 1, 0}});
            if (taps.size() > 1)
                column = add({.routine = fold.taps, .taps = taps, .margin = margin_for(stencil_.radius_x)});
            across.push_back({column, dx * widening_});
            if (dx > 0) across.push_back({column, -dx * widening_});
        }
        add({fold.taps, std::move(across)});
    }

    void find_median() {
        const int radius = stencil_.radius_x;
        if (radius != stencil_.radius_y || 2 * radius + 1 > static_cast<int>(max_side))
            throw std::logic_error("no median has such a window");
        const bool has_network =
            stencil_.shape == Shape::square && radius > 0 && radius <= std::ssize(ranks().square_median);
        add({.routine = has_network ? ranks().square_median[radius - 1] : ranks().median,
             .taps = window_taps(),
             .scratch_size = BitPlanes(radius, widening_, size_of(spec_.input)).size});
    }

    bool is_small_median() const {
        return stencil_.kind == Stencil::Kind::median && stencil_.cells() <= device::max_network_cells;
    }

    /// A sorting network cannot skip nodata, so a last pass corrects its result. The window's minimum shows
    /// where that is necessary.
    void find_median_of_valid() {
        if (!is_small_median()) return find_median();
        find_extreme(ranks().minimum);
        std::vector<Tap> taps = window_taps();
        taps.push_back({last_pass_row(), 0});
        find_median();
        taps.push_back({last_pass_row(), 0});
        add({ranks().skip_nodata, std::move(taps)});
    }

    void filter_bilaterally() {
        std::vector<Tap> taps = window_taps();
        // The first constant is the colour factor, and the taps' terms follow.
        for (std::size_t n = 0; n < taps.size(); ++n) taps[n].weight = stencil_.constants[n + 1];
        add({routines_.bilateral, std::move(taps), {}, stencil_.constants.data()});
    }

    /// The kernel's weight at (`x`, `y`), or null if it is zero or `y` lies outside the kernel.
    const float* dense_weight(int x, int y) const {
        if (y < 0 || y > 2 * stencil_.radius_y) return nullptr;
        const float& weight = stencil_.constants[y * (2 * stencil_.radius_x + 1) + x];
        return weight == 0 ? nullptr : &weight;
    }

    /// A bit mask of the result rows that have a non-zero weight for the input cell (`x`, `y`).
    unsigned results_using(int x, int y) const {
        unsigned results = 0;
        for (int result = 0; result < routines_.dense_rows; ++result)
            results |= dense_weight(x, y - result) != nullptr ? 1U << result : 0;
        return results;
    }

    std::vector<TapRun> dense_runs() const {
        const int width = 2 * stencil_.radius_x + 1;
        std::vector<TapRun> runs;
        for (int y = 0; y < 2 * stencil_.radius_y + routines_.dense_rows; ++y) {
            for (int x = 0, end = 1; x < width; x = end++) {
                unsigned results = results_using(x, y);
                while (end < width && results_using(end, y) == results) ++end;
                // A run serves only consecutive result rows, so a mask with gaps becomes several runs.
                while (results != 0) {
                    const int first = std::countr_zero(results);
                    const int last = first + std::countr_one(results >> first) - 1;
                    TapRun run{
                        y, (x - stencil_.radius_x) * widening_, end - x, first, last, {}, /*ends_sum=*/false};
                    for (int result = first; result <= last; ++result)
                        run.weights[result] = dense_weight(x, y - result);
                    runs.push_back(run);
                    results &= ~0U << (last + 1);
                }
            }
            if (!runs.empty())
                runs.back().ends_sum = device::adds_by_rows(stencil_.radius_x, stencil_.radius_y);
        }
        return runs;
    }

    const StencilSpec& spec_;
    const Stencil& stencil_;
    int widening_;
    const Routines& routines_;
    std::vector<RowPass> passes_;
};

}  // namespace

std::vector<RowPass> row_passes_of(const StencilSpec& spec, int widening, const Routines& routines) {
    return RowPassBuilder(spec, widening, routines).build();
}

}  // namespace pixweld::cpu
