#include "codecs/tiff/coding.hpp"

#include <cmath>

#include "core/formats.hpp"
#include "core/nodata.hpp"

namespace pixweld::tiff {

void Coding::convert_colors(std::byte* pixels, std::int64_t count) const {
    if (model == Model::ycbcr) ycbcr.to_rgb(pixels, type, channels, count);
    if (model == Model::lab) lab_to_srgb(pixels, type, channels, count, lab);
}

void Coding::adopt_nodata(Page& page, Findings& findings) {
    if (!page.nodata) return;
    nodata = parse_nodata(*page.nodata);
    if (nodata) nodata = as_sample(*nodata, {.type = type});
    if (nodata && !is_float(type) && *nodata >= std::ldexp(1, bits)) nodata.reset();
    if (model != Model::lab) return;
    findings.drop("nodata value for Lab samples", Cause::unsupported);
    page.nodata.reset();
}

}  // namespace pixweld::tiff
