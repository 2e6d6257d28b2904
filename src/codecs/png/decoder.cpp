#include "codecs/png/decoder.hpp"

#include "codecs/png/filters.hpp"
#include "codecs/png/idat_stream.hpp"
#include "core/numbers.hpp"

namespace pixweld::png {

/// The pixels that belong to one Adam7 pass: the first one, and the steps across and down.
struct PassGrid {
    std::int64_t first_column, first_row, across, down;

    std::int64_t columns(const Header& header) const {
        return divide_up(header.width - first_column, across);
    }
    std::int64_t rows(const Header& header) const { return divide_up(header.height - first_row, down); }

    /// The bytes of a stored row, including its filter type byte.
    std::size_t row_size(const Header& header) const { return header.stored_size(columns(header)) + 1; }

    /// ISA-L copies its history at the end of every call, so rows are inflated many at a time.
    std::size_t inflate_size(const Header& header) const {
        const std::size_t size = row_size(header);
        return std::min<std::size_t>(count_that_fits<std::size_t>((256 << 10) / across / down, size),
                                     rows(header)) *
               size;
    }
};

namespace {

std::vector<PassGrid> pass_grids_of(const Header& header) {
    if (!header.interlaced) return {{0, 0, 1, 1}};
    std::vector<PassGrid> grids = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                   {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    std::erase_if(grids, [&](PassGrid each) { return each.columns(header) == 0 || each.rows(header) == 0; });
    return grids;
}

}  // namespace

/// The state of one Adam7 pass, or of the whole image if it is not interlaced.
struct Decoder::Pass {
    Pass(const Header& header, PassGrid where, std::unique_ptr<IdatStream> source)
        : grid(where),
          columns(where.columns(header)),
          pixel_size(header.stored_size(1)),
          row_size(where.row_size(header)),
          unread(row_size * where.rows(header)),
          data(std::move(source)),
          inflated(where.inflate_size(header) + row_slack),
          row(row_size + row_slack),
          above(row_size + row_slack) {}

    /// Returns the pass's next row, unfiltered. It stays valid until the next call.
    const std::uint8_t* next_row() {
        if (used == filled) {
            used = 0;
            filled = std::min<std::uint64_t>(unread, inflated.size() - row_slack);
            data->read(inflated.data(), filled);
            unread -= filled;
        }
        row.swap(above);
        unfilter(RowFilter{inflated[used]}, pixel_size, row_size - 1, &inflated[used + 1], above.data(),
                 row.data());
        used += row_size;
        return row.data();
    }

    PassGrid grid;
    std::size_t columns, pixel_size, row_size;
    std::uint64_t unread;  ///< The bytes of this pass that are still to be inflated.
    std::unique_ptr<IdatStream> data;
    std::vector<std::uint8_t> inflated, row, above;
    std::size_t used = 0, filled = 0;  ///< Positions in `inflated`.
};

Decoder::Decoder(const platform::File& file, std::uint64_t offset, const Header& header)
    : expander_(header), height_(header.height) {
    for (const PassGrid grid : pass_grids_of(header)) {
        auto data = passes_.empty() ? std::make_unique<IdatStream>(file, offset)
                                    : std::make_unique<IdatStream>(*passes_.back().data);
        if (!passes_.empty()) data->skip(passes_.back().unread);
        passes_.emplace_back(header, grid, std::move(data));
    }
}

Decoder::~Decoder() = default;

std::uint64_t Decoder::memory_for(const Header& header) {
    std::uint64_t bytes = 0;
    for (const PassGrid grid : pass_grids_of(header))
        bytes += grid.inflate_size(header) + 2 * grid.row_size(header);
    return bytes;
}

void Decoder::read_row(std::uint8_t* pixels) {
    for (Pass& pass : passes_) {
        const PassGrid& grid = pass.grid;
        if (row_ % grid.down != grid.first_row) continue;
        expander_.expand(pass.next_row(), pass.columns, grid.across,
                         pixels + grid.first_column * expander_.pixel_size());
    }
    if (++row_ == height_) passes_.back().data->finish();
}

}  // namespace pixweld::png
