// Prefetches the rows of the next batch while the current one is computed. Included once for each instruction
// set.

/// Call this as the work reaches sample `position`, at least once for every granule.
template <int Rows = batch_rows>
PIXWELD_DEVICE void prefetch_next_batch(const Window& window, std::size_t position, int first_row = 0) {
    if (position % granule != 0) return;
    HWY_UNROLL(2)
    for (const Lookahead& rows : window.ahead) {
        for (std::size_t line = 0; line < rows.pixel_size; ++line) {
            const std::uintptr_t top = rows.first + position * rows.pixel_size + line * granule;
            HWY_UNROLL(4)
            for (int y = 0; y < Rows; ++y)
                __builtin_prefetch(reinterpret_cast<const void*>(top + (first_row + y) * rows.pitch), 0, 2);
        }
    }
}
