// Reads one run of pixels from an image into floats, and writes one back, in any format. Subsampled chroma is
// upsampled and downsampled here, with the same filters that a pipeline puts around its steps.
#pragma once

#include "pixweld/device/engines/common/strip.hpp"
#include "pixweld/device/library/conversions.hpp"
#include "pixweld/device/library/images.hpp"

namespace pixweld::kernels::detail {

using device::FloatRow;

/// Makes it an error if a packing's functions are for the host only. nvcc refuses these calls, but would only
/// warn about those in device::Packed.
template <class Format>
PIXWELD_DEVICE void refuse_host_tables() {
    if constexpr (requires { typename Format::Packing; }) {
        (void)Format::Packing::field(0, 0);
        (void)Format::Packing::group_size(0);
    }
}

/// `values` start at column `x`. Replaces those just beyond the image by the value at its edge.
template <int Count>
PIXWELD_DEVICE void replicate_edges(float (&values)[Count], int x, int width) {
    PIXWELD_UNROLL
    for (int n = 0; n + 1 < Count; ++n) values[n] = x + n == -1 ? values[n + 1] : values[n];
    PIXWELD_UNROLL
    for (int n = 1; n < Count; ++n) values[n] = x + n >= width ? values[n - 1] : values[n];
}

/// Applies a chroma filter along one axis. `at(offset)` returns the sample at that distance from the centre.
template <ChromaTaps Taps, class At>
PIXWELD_DEVICE float filter_chroma(const At& at) {
    if constexpr (Taps == ChromaTaps::none) {
        return at(0);
    } else {
        float result[1];
        ChromaFilterOf<Taps, /*Down=*/false>::apply(
            [&](int /*n*/, int offset, int /*dy*/) { return at(offset); }, nullptr, result);
        return result[0];
    }
}

/// The bytes of a run, whose loads may still be in flight. Pixels beyond the image have arbitrary values.
template <class Format, int Pixels>
class Fetched {
    using Storage = typename Format::Storage;
    static constexpr int first_size = Storage::run_size(0, Pixels);
    static constexpr int other_size = Storage::run_size(Format::planes > 1 ? 1 : 0, Pixels);

public:
    /// `x` must be a multiple of the format's group, and `y` must be inside the image.
    template <bool ChromaOnly = false, class Image>
    PIXWELD_DEVICE void load(const Image& source, int x, int y) {
        if (!ChromaOnly || Format::planes == 1)
            first_ = source.template load<first_size>(0, Storage::offset_of(0, x), y);
        PIXWELD_UNROLL
        for (int plane = 1; plane < Format::planes; ++plane) {
            others_[plane] = source.template load<other_size>(plane, Storage::offset_of(plane, x),
                                                              Word(y) / Storage::down);
        }
    }

    /// The samples as they are stored, in the stored order, and with shared chroma repeated.
    PIXWELD_DEVICE FloatRow<Pixels, Format::channels> code_values() const {
        refuse_host_tables<Format>();
        device::FrameRun<Storage, Pixels> run;
        run.set(0, first_.shifted());
        PIXWELD_UNROLL
        for (int plane = 1; plane < Format::planes; ++plane) run.set(plane, others_[plane].shifted());
        FloatRow<Pixels, Format::channels> row;
        PIXWELD_UNROLL
        for (int n = 0; n < Pixels * Format::channels; ++n)
            row.values[n / Pixels][n % Pixels] = Storage::decode(run, n % Pixels, n / Pixels);
        return row;
    }

    /// The run's pixels as steps see them. Pass the same arguments as to `load`.
    template <class Image>
    PIXWELD_DEVICE FloatRow<Pixels, Format::channels> pixels(const Image& source, int x, int y) const {
        using Read = Reading<Format>;
        FloatRow<Pixels, Format::channels> row = code_values();
        if constexpr (Read::down != ChromaTaps::none || Read::across != ChromaTaps::none)
            upsample_chroma(row, source, x, y);
        constexpr auto recipe = Read::recipe;
        return device::apply_to_row<ChainOf<typename Read::Sequence>>(row, recipe.constants, nullptr);
    }

private:
    /// The chroma of a run, and of one more pixel on either side.
    struct Chroma {
        float values[2][Pixels + 2];
    };

    /// Adds the chroma of the pixels beside the run, which it loads only if the horizontal filter needs them.
    template <class Image>
    static PIXWELD_DEVICE Chroma with_sides(const FloatRow<Pixels, 3>& row, const Image& source, int x,
                                            int y) {
        constexpr int group = Format::group;
        Fetched<Format, group> left = {}, right = {};
        if (Reading<Format>::across == ChromaTaps::tent)
            left.template load</*ChromaOnly=*/true>(source, x - group, y);
        if (Reading<Format>::across != ChromaTaps::none)
            right.template load</*ChromaOnly=*/true>(source, x + Pixels, y);
        Chroma chroma;
        PIXWELD_UNROLL
        for (int channel = 0; channel < 2; ++channel) {
            chroma.values[channel][0] = left.code_values().values[channel][group - 1];
            PIXWELD_UNROLL
            for (int n = 0; n < Pixels; ++n) chroma.values[channel][n + 1] = row.values[channel][n];
            chroma.values[channel][Pixels + 1] = right.code_values().values[channel][0];
        }
        return chroma;
    }

    template <class Image>
    static PIXWELD_DEVICE void upsample_chroma(FloatRow<Pixels, 3>& row, const Image& source, int x, int y) {
        using Read = Reading<Format>;
        Chroma own = with_sides(row, source, x, y);
        if constexpr (Read::down != ChromaTaps::none) {
            // Either the row above or the row below shares this row's chroma, so only the other one is
            // loaded.
            const int towards = y % 2 == 0 ? -1 : 1;
            const int other_y = device::extend(Border::replicate, y + towards, source.size.height);
            Fetched fetched = {};
            fetched.template load</*ChromaOnly=*/true>(source, x, other_y);
            const Chroma other = with_sides(fetched.code_values(), source, x, other_y);
            PIXWELD_UNROLL
            for (int n = 0; n < 2 * (Pixels + 2); ++n) {
                float& value = own.values[n % 2][n / 2];
                value = filter_chroma<Read::down>(
                    [&](int dy) { return dy != 0 && dy == towards ? other.values[n % 2][n / 2] : value; });
            }
        }
        PIXWELD_UNROLL
        for (int channel = 0; channel < 2; ++channel) {
            replicate_edges(own.values[channel], x - 1, source.size.width);
            PIXWELD_UNROLL
            for (int n = 0; n < Pixels; ++n) {
                row.values[channel][n] =
                    filter_chroma<Read::across>([&](int dx) { return own.values[channel][n + 1 + dx]; });
            }
        }
    }

    device::UnalignedLoad<first_size> first_;
    device::UnalignedLoad<other_size> others_[Format::planes];
};

/// Encodes the run whose samples are `at(pixel, channel)`, and stores its first `planes` planes.
template <class Format, int Pixels, class At>
PIXWELD_DEVICE void store_run(const Target<Format>& target, int x, int y, int planes, const At& at) {
    using Storage = typename Format::Storage;
    refuse_host_tables<Format>();
    device::FrameRun<Storage, Pixels> run;
    Storage::encode(run, at, target.size.width - x);
    const bool last = x + Pixels >= target.size.width;
    target.store(0, Storage::offset_of(0, x), y, run.template get<Storage::run_size(0, Pixels)>(0), last);
    if constexpr (Format::planes > 1) {
        PIXWELD_UNROLL
        for (int plane = 1; plane < planes; ++plane) {
            target.store(plane, Storage::offset_of(plane, x), Word(y) / Storage::down,
                         run.template get<Storage::run_size(1, Pixels)>(plane), last);
        }
    }
}

/// Writes the run at (x, y), in all the rows that share their chroma. `row_at(dy)` must return the run in row
/// y + dy with the format's chroma halo on either side, or the nearest row if that one is outside the image.
template <class SampleTraits, int Pixels, class Format, class RowAt>
PIXWELD_DEVICE void write_runs(const Target<Format>& target, int x, int y, const RowAt& row_at) {
    using Write = Writing<Format, SampleTraits>;
    constexpr int side = chroma_halo<Format, /*Down=*/false>, above = chroma_halo<Format, /*Down=*/true>;
    constexpr int down = Format::Storage::down;
    constexpr auto recipe = Write::recipe;

    FloatRow<Pixels + 2 * side, Format::channels> rows[down + 2 * above];
    PIXWELD_UNROLL
    for (int n = 0; n < down + 2 * above; ++n) {
        rows[n] = device::apply_to_row<ChainOf<typename Write::Sequence>>(row_at(n - above), recipe.constants,
                                                                          nullptr);
        if constexpr (Write::across != ChromaTaps::none) {
            replicate_edges(rows[n].values[0], x - side, target.size.width);
            replicate_edges(rows[n].values[1], x - side, target.size.width);
        }
    }
    store_run<Format, Pixels>(target, x, y, Format::planes, [&](int pixel, int channel) {
        if (channel == device::luma) return rows[above].values[channel][side + pixel];
        return filter_chroma<Write::down>([&](int dy) {
            return filter_chroma<Write::across>(
                [&](int dx) { return rows[above + dy].values[channel][side + pixel + dx]; });
        });
    });
    if constexpr (down > 1) {
        if (y + 1 == target.size.height) return;
        store_run<Format, Pixels>(target, x, y + 1, 1, [&](int pixel, int channel) {
            return rows[above + 1].values[channel][side + pixel];
        });
    }
}

}  // namespace pixweld::kernels::detail
