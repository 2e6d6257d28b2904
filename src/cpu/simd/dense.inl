// Convolution with an arbitrary 2D kernel. Included once for each instruction set.

// Keep as many sums as the registers hold. With a load for every one or two products, loads that straddle
// cache lines would be the bottleneck.
inline constexpr int dense_rows = HWY_TARGET == HWY_AVX3 ? 4 : 2;
inline constexpr std::size_t dense_vectors = 4;
inline constexpr std::size_t dense_sums = dense_rows * dense_vectors;

/// Adds `run` to the sums of its result rows. The recursion turns that range of rows into the compile-time
/// constants `First` and `Last`.
template <int First = 0, int Last = dense_rows - 1>
PIXWELD_DEVICE void add_run(const TapRun& run, const float* samples, std::ptrdiff_t step, Lane* sums) {
    if constexpr (First < Last && Last + 1 == dense_rows) {
        if (run.first_result > First) return add_run<First + 1>(run, samples, step, sums);
    }
    if constexpr (Last > First) {
        if (run.last_result < Last) return add_run<First, Last - 1>(run, samples, step, sums);
    }
    for (int cell = 0; cell < run.length; ++cell, samples += step) {
        HWY_UNROLL(4)
        for (std::size_t part = 0; part < dense_vectors; ++part) {
            const Lane sample = load_once(samples + part * lanes);
            HWY_UNROLL(4)
            for (int result = First; result <= Last; ++result) {
                Lane& sum = sums[result * dense_vectors + part];
                sum = multiply_add(run.weights[result][cell], sample, sum);
            }
        }
    }
}

template <bool ByRows>
void add_runs(const Window& given) {
    const Window window = given;
    for (std::size_t n = 0; n < window.count; n += dense_vectors * lanes) {
        prefetch_next_batch(window, n);
        for (int y = 0; y < window.height; y += dense_rows) {
            Lane sums[dense_sums];
            float totals[dense_sums * lanes];
            HWY_UNROLL(16)
            for (std::size_t part = 0; part < dense_sums; ++part) {
                sums[part] = 0.0F;
                if constexpr (ByRows) store(0.0F, totals + part * lanes);
            }
            for (const TapRun& run : window.runs) {
                add_run(run, as<float>(window.rows[y + run.row]) + run.offset + n, window.step, sums);
                if (!ByRows || !run.ends_sum) continue;
                // A total is never -0, so it makes no difference whether a kernel row without weights adds
                // its +0.
                HWY_UNROLL(16)
                for (std::size_t part = 0; part < dense_sums; ++part) {
                    store(add(load(totals + part * lanes), sums[part]), totals + part * lanes);
                    sums[part] = 0.0F;
                }
            }
            HWY_UNROLL(16)
            for (std::size_t part = 0; part < dense_sums; ++part) {
                const int row = y + static_cast<int>(part / dense_vectors);
                if (row == window.height) break;
                store(ByRows ? load(totals + part * lanes) : sums[part],
                      as<float>(window.results[row]) + n + part % dense_vectors * lanes);
            }
        }
    }
}

void dense(const Window& window) {
    !window.runs.empty() && window.runs.back().ends_sum ? add_runs<true>(window) : add_runs<false>(window);
}
