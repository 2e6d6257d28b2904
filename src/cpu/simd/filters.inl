// The fixed 3x3 stencils and the bilateral filter, whose arithmetic is in device/arithmetic/stencil.inl.
// Included once for each instruction set.

/// Loads the cell at (dx, dy) of a vector of 3x3 windows.
struct Neighbours {
    const float* rows[3];
    std::ptrdiff_t step;
    std::size_t position;

    PIXWELD_DEVICE Lane operator()(int dx, int dy) const { return load(rows[dy + 1] + dx * step + position); }
};

template <class Function, int Constants, bool HasNodata>
void stencil_of(const Window& given) {
    const Window window = given;
    const float constant = Constants > 0 ? window.constants[0] : 0;
    for (std::size_t n = 0; n < window.count; n += granule) {
        prefetch_next_batch(window, n);
        for (int y = 0; y < window.height; ++y) {
            const std::byte* const* rows = window.rows + y;
            Neighbours at{
                {as<float>(rows[0]) + n, as<float>(rows[1]) + n, as<float>(rows[2]) + n}, window.step, 0};
            float* result = as<float>(window.results[y]) + n;
            HWY_UNROLL(4)
            for (; at.position < granule; at.position += lanes)
                store(HasNodata ? apply_around_nodata<Function>(at, window.nodata_value, &constant)
                                : Function::apply(at, &constant),
                      result + at.position);
        }
    }
}

template <class Function, int Constants>
void stencil(const Window& window) {
    window.nodata == NodataPattern::none ? stencil_of<Function, Constants, false>(window)
                                         : stencil_of<Function, Constants, true>(window);
}

/// Loads one channel of a vector of pixels, from evenly spaced planes.
struct PlanarPixel {
    const float* first;
    std::size_t plane_samples;

    PIXWELD_DEVICE Lane operator[](int channel) const { return load(first + channel * plane_samples); }
};

/// A `Channels` of 0 takes the channel count at run time. The sums then do not stay in registers.
template <int Channels, NodataPattern Kind = NodataPattern::none>
HWY_FLATTEN void bilateral_of(const Window& given) {
    using Sums = BilateralSums<Kind>;
    const Window window = given;
    constexpr int channel_capacity = Channels == 0 ? max_channels : Channels;
    const int channels = Channels == 0 ? window.channels : Channels;
    const std::size_t plane_samples = window.plane_size / sizeof(float);
    const int middle = window.taps[window.taps.size() / 2].row;
    const std::size_t group_size = device::adds_by_rows(middle, middle) ? 2 * middle + 1 : window.taps.size();
    const Lane color = window.constants[0];
    for (int y = 0; y < window.height; ++y) {
        for (std::size_t n = 0; n < window.count; n += lanes) {
            Lane centre[channel_capacity];
            Lane sums[channel_capacity];
            Lane totals[Sums::totals_for(channel_capacity)];
            for (int channel = 0; channel < Sums::totals_for(channels); ++channel) totals[channel] = 0.0F;
            HWY_UNROLL(4)
            for (int channel = 0; channel < channels; ++channel) {
                centre[channel] = PlanarPixel{as<float>(window.rows[y + middle]) + n, plane_samples}[channel];
                sums[channel] = 0.0F;
            }
            for (std::size_t first = 0; first < window.taps.size(); first += group_size) {
                Lane group[channel_capacity];
                Lane weights[Sums::totals_for(channel_capacity)];
                for (int channel = 0; channel < Sums::totals_for(channels); ++channel)
                    weights[channel] = 0.0F;
                for (int channel = 0; channel < channels; ++channel) group[channel] = 0.0F;
                HWY_UNROLL(4)
                for (const Tap& tap : window.taps.subspan(first, group_size)) {
                    const PlanarPixel neighbour{as<float>(window.rows[y + tap.row]) + tap.offset + n,
                                                plane_samples};
                    Sums::add_tap(neighbour, centre, channels, color, tap.weight, group, weights);
                }
                Sums::add_group(group, weights, channels, sums, totals);
            }
            Sums::finish(centre, channels, sums, totals);
            HWY_UNROLL(4)
            for (int channel = 0; channel < channels; ++channel) {
                store(sums[channel], as<float>(window.results[y] + channel * window.result_plane_size) + n);
            }
        }
    }
}

void bilateral(const Window& window) {
    if (window.nodata == NodataPattern::pixels) return bilateral_of<3, NodataPattern::pixels>(window);
    if (window.nodata == NodataPattern::samples)
        return window.channels == 1 ? bilateral_of<1, NodataPattern::samples>(window)
                                    : bilateral_of<0, NodataPattern::samples>(window);
    if (window.channels == 1) return bilateral_of<1>(window);
    if (window.channels == 3) return bilateral_of<3>(window);
    if (window.channels == 4) return bilateral_of<4>(window);
    bilateral_of<0>(window);
}
