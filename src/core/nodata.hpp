// What a declared nodata value comes to in a sample type.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "pixweld/format.hpp"

namespace pixweld {

/// A decimal number, nan or inf, with blanks around it or without.
std::optional<double> parse_nodata(std::string_view text);

/// Here NaN is the same as NaN.
inline bool same_value(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// `value` as a sample of `format` has it. Unset if there is no such sample, so that nothing can be nodata.
std::optional<double> as_sample(double value, const Format& format);

/// The same for the format's own nodata, if it has any.
std::optional<double> stored_nodata(const Format& format);

/// The samples that are nodata. Floats near the declared value count, as they do in GDAL.
struct NodataRange {
    double value;
    double lowest = value;
    double highest = value;

    bool contains(double sample) const {
        return std::isnan(value) ? std::isnan(sample) : sample >= lowest && sample <= highest;
    }
};

/// Unset if the format has no stored nodata.
std::optional<NodataRange> nodata_range(const Format& format);

/// Whether float32 can tell the format's nodata from the samples next to it.
bool float_tells_nodata(const Format& format);

/// Where a valid sample goes that would be stored as nodata. At a limit of the type, both are inward.
struct Detour {
    double below;
    double above;
};

/// `format` has a stored nodata that is not NaN.
Detour detour_of(const Format& format);

}  // namespace pixweld
