// Kernels of any weights. Read once for each instruction set.

// As many sums as the registers hold: with a load for every product or two, loads that straddle cache lines
// would set the pace.
inline constexpr int dense_rows = HWY_TARGET == HWY_AVX3 ? 4 : 2;
inline constexpr std::size_t dense_vectors = 4;
inline constexpr std::size_t dense_sums = dense_rows * dense_vectors;

/// Adds the run if its users are those from `First` to `Last`, and else tries the next such pair.
template <int First = 0, int Last = dense_rows - 1>
PIXWELD_DEVICE void add_run(const TapRun& run, const float* samples, std::ptrdiff_t step, Lane* sums) {
    if constexpr (First < Last && Last + 1 == dense_rows) {
        if (run.first_user > First) return add_run<First + 1>(run, samples, step, sums);
    }
    if constexpr (Last > First) {
        if (run.last_user < Last) return add_run<First, Last - 1>(run, samples, step, sums);
    }
    for (int cell = 0; cell < run.length; ++cell, samples += step) {
        HWY_UNROLL(4)
        for (std::size_t part = 0; part < dense_vectors; ++part) {
            const Lane sample = load_once(samples + part * lanes);
            HWY_UNROLL(4)
            for (int user = First; user <= Last; ++user) {
                Lane& sum = sums[user * dense_vectors + part];
                sum = multiply_add(run.weights[user][cell], sample, sum);
            }
        }
    }
}

template <bool ByRows>
void add_runs(const Window& given) {
    const Window window = given;
    for (std::size_t n = 0; n < window.count; n += dense_vectors * lanes) {
        look_ahead(window, n);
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
                // A total is never -0, so a row without weights, which adds +0, may be left out or not.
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
