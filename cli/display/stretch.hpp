// The display stretch, which chooses the values that appear as black and white on the screen, and the
// histogram. Neither affects the files that are written.
#pragma once

#include <string>
#include <vector>

#include "display/display_mapping.hpp"

namespace pixweld::cli {

enum class StretchRule {
    /// Stretches only where the DisplayMapping needs it. The result uses the source's range, so that a change
    /// of gain is visible.
    automatic,
    own,  ///< Stretches each image by its own range.
    none,
};

/// The display range that was chosen for an image, and whose values it was derived from.
struct Stretch {
    enum class Kind {
        none,
        own,
        source,
        own_out_of_range,  ///< The result's own range, as the source's would show nothing.
    };

    Kind kind = Kind::none;
    DisplayRange range;
    DisplayRange extremes;  ///< The lowest and highest value. Set only for a source.
};

// In the functions below, `grid` holds the stored pixels that a GridSampler has collected.
Stretch stretch_of_source(const DisplayMapping& mapping, const ConstView& grid, StretchRule rule);
Stretch stretch_of_result(const DisplayMapping& mapping, const ConstView& grid, StretchRule rule,
                          const Stretch& source);

/// A caption that tells the viewer how the picture differs from the stored values. Empty if it does not.
std::string stretch_label(const DisplayMapping& mapping, const Stretch& stretch);

struct Histogram {
    static constexpr int bins = 256;

    double low = 0;  ///< The stored value at the centre of the first bin, which also counts all lower values.
    double high = 0;
    std::vector<std::vector<int>> colors;  ///< The bins of each displayed colour channel.
};

/// The histogram covers the range of `stretch`, and is widened where the values go beyond that.
Histogram histogram_of(const DisplayMapping& mapping, const ConstView& grid, const Stretch& stretch);

}  // namespace pixweld::cli
