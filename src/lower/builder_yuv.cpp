// The Builder's methods for YUV.
#include "core/formats.hpp"
#include "lower/builder.hpp"
#include "pixweld/device/values/color.hpp"
#include "pixweld/error.hpp"

namespace pixweld {
namespace {

using values::ChromaTaps;
using values::ColorTransform;
using values::YuvCoding;

Matrix matrix_of(const ColorTransform& color_transform) {
    Matrix matrix{3, 3, false, {}};
    for (std::size_t row = 0; row < 3; ++row) {
        for (const double weight : color_transform.rows[row]) matrix.constants.push_back(narrow(weight));
        matrix.constants.push_back(narrow(color_transform.offsets[row]));
    }
    return matrix;
}

void mix_colors(const ColorTransform& color_transform, Builder& image) {
    if (image.color_channels() < 3) throw UsageError("the image needs three colour channels");
    std::vector<std::vector<double>> rows;
    rows.reserve(std::size(color_transform.rows));
    for (const values::Triple& row : color_transform.rows) rows.emplace_back(row.begin(), row.end());
    image.mix(rows, {color_transform.offsets.begin(), color_transform.offsets.end()});
}

/// Filters the two chroma channels vertically if `down`, and otherwise horizontally.
Stencil chroma_filter(ChromaTaps taps, bool down) {
    Stencil stencil{.kind = Stencil::Kind::dense, .count = 2, .is_chroma_filter = true};
    stencil.constants = taps == ChromaTaps::pair   ? std::vector{0.0F, 0.5F, 0.5F}
                        : taps == ChromaTaps::tent ? std::vector{0.25F, 0.5F, 0.25F}
                                                   : std::vector{0.0F, 0.125F, 0.375F, 0.375F, 0.125F};
    (down ? stencil.radius_y : stencil.radius_x) = static_cast<int>(stencil.constants.size() / 2);
    return stencil;
}

int pixels_sharing_chroma(const Packing& packing, bool down) { return down ? packing.down : packing.across; }

}  // namespace

void Builder::read_yuv() {
    const Yuv& yuv = input_.yuv;
    for (const bool down : {true, false}) {
        const ChromaTaps taps = values::reading_taps(yuv, pixels_sharing_chroma(*input_.packing, down), down);
        if (taps != ChromaTaps::none) append(chroma_filter(taps, down), 3);
    }
    // The offsets are subtracted before the matrix and not within it, so that black is exactly 0 and grey has
    // three equal channels.
    const YuvCoding coding(yuv, input_.packing->bits, 1);
    Tone centre{tone_function<device::Affine>, 3, 3, AlphaMode::none, {}};
    for (const double zero : coding.zeros)
        centre.constants.insert(centre.constants.end(), {1, narrow(-zero)});
    append(std::move(centre), 3);
    append(matrix_of(coding.to_rgb(white_)), 3);
    effects_.rgb = true;
}

void Builder::write_yuv(const Format& output) {
    const Yuv& yuv = output.yuv;
    const YuvCoding coding(yuv, output.packing->bits, 1);
    append(matrix_of(coding.from_rgb(white_)), 3);
    for (const bool down : {false, true}) {
        const ChromaTaps taps = values::writing_taps(yuv, pixels_sharing_chroma(*output.packing, down), down);
        if (taps != ChromaTaps::none) append(chroma_filter(taps, down), 3);
    }
}

bool Builder::only_repacks(const Format& output) const {
    if (graph_.size() > ingest_nodes_ || !input_.is_yuv() || !output.is_yuv()) return false;
    return values::has_same_samples(*input_.packing, input_.yuv, *output.packing, output.yuv);
}

void Builder::to_yuv(const Yuv& yuv) { mix_colors(values::to_yuv(yuv), *this); }

void Builder::to_rgb(const Yuv& yuv) {
    mix_colors(values::to_rgb(yuv), *this);
    effects_.rgb = true;
}

}  // namespace pixweld
