// The Builder's methods for steps that look at neighbours.
#include <algorithm>
#include <numeric>

#include "pixweld/device/values/weights.hpp"
#include "plan/builder.hpp"

namespace pixweld {
namespace {

/// Below this, lobes of opposite sign could cancel, and renormalising would amplify what is left.
constexpr float least_resized_weight = 0.25F;

/// From here on, two lines find where a kernel meets nodata sooner than the kernel itself does.
constexpr int fewest_cells_to_separate = 19 * 19;

/// Other borders have no fill, so that one which is never used cannot change a plan.
double fill_of(const Surround& surround) { return surround.border == Border::constant ? surround.fill : 0; }

}  // namespace

void Builder::scale(int count, double gain, Weighing weighing) {
    apply(Tone{tone_function<device::Scale>, count, 1, weighing, {narrow(gain)}});
}

void Builder::add_area(Area area, int count, const Surround& surround) {
    area.count = count;
    area.border = surround.border;
    area.fill = area.last_fill = narrow(fill_of(surround) * white_);
    effects_.changes_values = true;
    append(std::move(area), channels_);
}

void Builder::filter(Area area, const Surround& surround) {
    begin_arithmetic();
    const bool skips_centre =
        area.kind == Area::Kind::sobel ||
        (area.kind == Area::Kind::dense && area.constants[area.constants.size() / 2] == 0);
    Contributors contributors{.centre = !skips_centre, .other_channels = area.kind == Area::Kind::bilateral};
    if (area.kind == Area::Kind::dense && area.cells() >= fewest_cells_to_separate &&
        std::ranges::count(area.constants, 0.0F) == 0) {
        contributors.stand_in = [&](int count) {
            add_lines(std::vector(2 * area.radius_y + 1, 1.0), std::vector(2 * area.radius_x + 1, 1.0), count,
                      {surround.border, 0}, 0);
        };
    }
    spread_nodata(area.is_rank() ? channels_ : color_channels(), contributors,
                  [&](int count) { add_area(area, count, surround); });
}

/// Here the fills are in code values.
void Builder::add_lines(const std::vector<double>& column, const std::vector<double>& row, int count,
                        Surround surround, double last_fill) {
    for (const bool down : {true, false}) {
        const std::vector<double>& weights = down ? column : row;
        if (weights.size() == 1) continue;
        Area line{.kind = Area::Kind::line,
                  .count = count,
                  .border = surround.border,
                  .fill = narrow(surround.fill),
                  .last_fill = narrow(last_fill)};
        (down ? line.radius_y : line.radius_x) = static_cast<int>(weights.size() / 2);
        for (const double weight : weights) line.constants.push_back(narrow(weight));
        append(std::move(line), channels_);
        effects_.changes_values = true;

        // Beside the image, the rows meet what the columns' filter makes of the fill.
        const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
        surround.fill *= sum;
        last_fill *= sum;
    }
}

void Builder::blur(const std::vector<double>& column, const std::vector<double>& row, double gain,
                   const Surround& surround) {
    const bool weighs = alpha_ == Alpha::straight;
    const double fill = fill_of(surround) * white_;
    if (column.size() > 1 || row.size() > 1 || weighs) begin_arithmetic();
    if (marked_) {
        return average_valid(fill, 0, [&](std::span<const Run> runs) {
            int all = 0;
            for (const Run& run : runs) all += run.count;
            if (surround.border != Border::constant)
                return add_lines(column, row, all, {surround.border, 0}, 0);
            // A filter has one fill, so the runs take turns at the front.
            for (const Run& run : runs) {
                add_lines(column, row, run.count, {surround.border, run.fill}, run.fill);
                arrange({{run.count, all - run.count}, {0, run.count}}, all);
            }
        });
    }
    effects_.changes_values |= weighs;
    if (weighs) scale(color_channels(), 1, Weighing::premultiply);
    add_lines(column, row, channels_, {surround.border, weighs ? fill * fill : fill}, fill);
    if (gain != 1) scale(channels_, gain);
    if (weighs) scale(color_channels(), 1, Weighing::unpremultiply);
}

void Builder::reshape(const Reshape& reshape) {
    const auto add_reshapes = [&](int picked) {
        Reshape whole = reshape;
        whole.picked = picked;
        if (const auto growing = lopsided_.find(reshapes_++); growing != lopsided_.end()) {
            Reshape shrinking = whole;
            shrinking.kept = growing->second;
            append(shrinking, channels_);
        }
        append(whole, channels_);
    };
    if (reshape.copies()) return add_reshapes(0);
    begin_arithmetic();
    effects_.changes_values = true;
    if (marked_)
        return average_valid(0, least_resized_weight,
                             [&](std::span<const Run>) { add_reshapes(channels_ / 3); });
    const bool weighs = alpha_ == Alpha::straight;
    if (weighs) scale(color_channels(), 1, Weighing::premultiply);
    add_reshapes(0);
    if (weighs) scale(color_channels(), 1, Weighing::unpremultiply);
}

void Builder::unsharp(const std::vector<double>& weights, double amount, const Surround& surround) {
    begin_arithmetic();
    const double fill = fill_of(surround) * white_;
    spread_nodata(color_channels(), {}, [&](int count) {
        const auto original = static_cast<ValueId>(graph_.size());
        add_lines(weights, weights, count, {surround.border, fill}, fill);
        append(Blend{blend_function<device::Unsharp>, count, {narrow(amount)}}, channels_);
        graph_.back().inputs.push_back(original);
    });
}

void Builder::bilateral(int radius, double sigma_space, double sigma_color, const Surround& surround) {
    const double gain = values::bilateral_gain(sigma_color * white_);
    Area area{Area::Kind::bilateral, radius, radius,
              values::bilateral_constants(radius, sigma_space, sigma_color * white_ * gain)};
    begin_arithmetic();
    if (gain != 1) scale(color_channels(), gain);
    filter(std::move(area), {surround.border, surround.fill * gain});
    if (gain != 1) scale(color_channels(), 1 / gain);
}

}  // namespace pixweld
