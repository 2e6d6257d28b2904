// The engine for rank filters on U32, I32 and F64, which float32 cannot hold exactly. As in the direct
// engine, each thread computes one sample straight from global memory. It compares keys (formats/keys.hpp),
// so the result is always one of the stored values.
#pragma once

#include "pixweld/device/engines/direct/direct.hpp"
#include "pixweld/device/filters/rank.hpp"
#include "pixweld/device/formats/keys.hpp"

namespace pixweld::device {

enum class RankKind { minimum, median, maximum };

/// Wraps a key for the sorting networks.
template <class Key>
struct Ordered {
    Key key;

    friend PIXWELD_DEVICE Ordered lower(Ordered a, Ordered b) { return a.key < b.key ? a : b; }
    friend PIXWELD_DEVICE Ordered higher(Ordered a, Ordered b) { return a.key < b.key ? b : a; }
};

/// A pixel has `Samples` samples, and `Cells` is a Rank that describes the window. Constants: four stored
/// samples of two words each. They are the border's fill, the nodata value, and the lowest and the highest
/// value that count as nodata.
template <class Sample, int Samples, RankKind Kind, class Cells, Border Edge, bool HasNodata, class Jobs>
class ExactRank {
public:
    static constexpr int threads = sample_threads;
    using Arguments = StencilArguments<Jobs, 8>;

    static PIXWELD_DEVICE void run(const Arguments& arguments) {
        const StencilJob job = arguments.jobs.find(blockIdx.x);
        const SamplePlace place(job, Samples);
        wait_for_earlier_kernels();
        if (place.x >= job.width) return;

        const auto constant = [&](int n) {
            return key_of_sample<Sample>(Key(Address{bits_of(arguments.constants[2 * n + 1])} << 32 |
                                             bits_of(arguments.constants[2 * n])));
        };
        const Key fill = constant(0), first_nodata = constant(2), last_nodata = constant(3);
        const int x = place.x, y = job.first_row + place.row;
        const auto is_nodata_key = [&](Key key) {
            return HasNodata && key >= first_nodata && key <= last_nodata;
        };
        const auto stored_at = [&](int column, int row) {
            return key_of_sample<Sample>(
                load_sample<Sample>(job.source.data + row * job.source.pitch +
                                    (Offset{column} * Samples + place.channel) * Sample::size));
        };
        const auto at = [&](int dx, int dy) {
            const int column = extend(Edge, x + dx, job.width), row = extend(Edge, y + dy, job.height);
            return Edge == Border::constant && (column != x + dx || row != y + dy) ? fill
                                                                                   : stored_at(column, row);
        };
        const Key result = is_nodata_key(stored_at(x, y)) ? constant(1) : rank(at, is_nodata_key);
        store_sample<Sample>(job.target.data + place.row * job.target.pitch +
                                 (Offset{x} * Samples + place.channel) * Sample::size,
                             sample_of_key<Sample>(result));
    }

private:
    using Key = typename Sample::Raw;
    static constexpr Key top = ~Key{};  ///< The highest key, which among doubles means NaN.
    /// The median of a larger window is found by bisection.
    static constexpr int max_sorted_cells = 25;

    /// The filter's result over the window's valid keys. Any NaN in the window is returned instead.
    template <class At, class IsNodata>
    static PIXWELD_DEVICE Key rank(const At& at, const IsNodata& is_nodata_key) {
        constexpr bool sorts = Kind == RankKind::median && Cells::cells <= max_sorted_cells;
        Keys<Ordered<Key>, sorts ? Cells::cells : 0> window;
        int next = 0;
        int valid = 0;
        Key least = top;
        Key greatest = 0;
        Cells::for_each_cell([&](int dx, int dy) {
            const Key key = at(dx, dy);
            if constexpr (sorts) window[next++] = {is_nodata_key(key) ? 0 : key};
            if (is_nodata_key(key)) return;
            ++valid;
            least = key < least ? key : least;
            greatest = key > greatest ? key : greatest;
        });
        if (Kind == RankKind::maximum || (is_same<Sample, F64> && greatest == top)) return greatest;
        if constexpr (sorts) {
            // Nodata has the key 0 and sorts first, so the median moves up by one for every two such cells.
            window = sorted</*All=*/false>(window);
            Key result = window[Cells::cells / 2].key;
            PIXWELD_UNROLL
            for (int n = 1; n <= Cells::cells / 2; ++n)
                result = Cells::cells - valid >= 2 * n ? window[Cells::cells / 2 + n].key : result;
            return result;
        } else {
            return Kind == RankKind::minimum ? least
                                             : bisect(at, is_nodata_key, (valid - 1) / 2, least, greatest);
        }
    }

    /// Finds the valid key at index `before` in sorted order. Each pass halves the range and then shrinks it
    /// to the keys that are in it, so the passes are few more than log2 of the window's cells.
    template <class At, class IsNodata>
    static PIXWELD_DEVICE Key bisect(const At& at, const IsNodata& is_nodata_key, int before, Key least,
                                     Key greatest) {
        while (least < greatest) {
            const Key middle = least + (greatest - least) / 2;
            int count = 0;
            Key under = least;
            Key over = greatest;
            Cells::for_each_cell([&](int dx, int dy) {
                const Key key = at(dx, dy);
                if (is_nodata_key(key)) return;
                count += key <= middle ? 1 : 0;
                under = key <= middle && key > under ? key : under;
                over = key > middle && key < over ? key : over;
            });
            least = count > before ? least : over;
            greatest = count > before ? under : greatest;
        }
        return least;
    }
};

}  // namespace pixweld::device
