// Maps a declared nodata value to the stored samples that count as nodata, with the same rules as GDAL.
#pragma once

#include <cmath>
#include <optional>
#include <string_view>

#include "pixweld/format.hpp"

namespace pixweld {

/// Parses a decimal number, "nan" or "inf", with or without surrounding blanks.
std::optional<double> parse_nodata(std::string_view text);

/// Equality under which NaN equals NaN.
inline bool same_value(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

/// `value` rounded to a sample of `format`. Unset if the format cannot hold it, so that no sample is nodata.
std::optional<double> as_sample(double value, const Format& format);

/// `as_sample` of the format's own nodata value. Unset if it has none.
std::optional<double> stored_nodata(const Format& format);

/// The range of samples that are nodata. For floats it includes near neighbours of the value, as in GDAL.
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

/// Whether the format's nodata value can still be told from its neighbours after conversion to float32.
bool float_distinguishes_nodata(const Format& format);

/// The values that replace a valid result which would otherwise be stored as nodata: the nearest valid sample
/// on either side. At a limit of the type, both are on the same side.
struct NodataNeighbours {
    double below;
    double above;
};

/// `format` must have a stored nodata value that is not NaN.
NodataNeighbours nodata_neighbours(const Format& format);

}  // namespace pixweld
