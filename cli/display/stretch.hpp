// Which values of an image become black and white on the screen. It never touches what is written.
#pragma once

#include <string>
#include <vector>

#include "display/look.hpp"

namespace pixweld::cli {

enum class StretchRule {
    automatic,  ///< Only where a look needs it, and by the source's range, so that a change of gain shows.
    own,        ///< Each image by its own range.
    none,
};

struct Stretch {
    enum class Kind {
        none,
        own,
        source,
        apart,  ///< Its own, since the source's would show nothing.
    };

    Kind kind = Kind::none;
    Levels levels;
    Levels extremes;  ///< Of a source's values.
};

// `sample` is a grid of the image's stored pixels.
Stretch stretch_of_source(const Look& look, const ConstView& sample, StretchRule rule);
Stretch stretch_of_result(const Look& look, const ConstView& sample, StretchRule rule, const Stretch& source);

/// For whoever looks at the picture; empty where it has the stored values.
std::string label_of(const Look& look, const Stretch& stretch);

struct Histogram {
    static constexpr int bins = 256;

    double low = 0;  ///< The stored value in the middle of the first bin, which also has all below it.
    double high = 0;
    std::vector<std::vector<int>> colors;
};

/// Over the range of `stretch`, and further if the values go further.
Histogram histogram_of(const Look& look, const ConstView& sample, const Stretch& stretch);

}  // namespace pixweld::cli
