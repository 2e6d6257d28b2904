// Files as rows in and rows out, so that an image's size does not decide whether it can be processed.
//
// Rows are interleaved, without padding, in the machine's byte order. They are read and written in order,
// page by page, by one thread at a time; a reader may skip rows. Failures are FileErrors that give the cause.
#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "codecs/findings.hpp"
#include "codecs/output.hpp"
#include "codecs/page.hpp"

namespace pixweld {

/// A text matrix is read as `text` whatever its separator.
enum class Container { tiff, text, csv, y4m, raw, png, jpeg, pnm, npy, pam };

inline bool has_frames(Container container) {
    return container == Container::y4m || container == Container::raw;
}

/// Whether it can hold more than one page.
inline bool holds_pages(Container container) {
    return container == Container::tiff || container == Container::pnm || container == Container::pam ||
           has_frames(container);
}

/// Such as "TIFF", for messages.
std::string_view name_of(Container container);

/// What a file's headers say.
struct Contents {
    FileInfo info;
    std::vector<Page> pages;  ///< Meaningful only if `info.unsupported` is empty.
    Findings findings;        ///< About what is in the file but not in `pages`.
    Container container = Container::tiff;
    std::optional<std::int64_t> frames;  ///< The most that a stream can have, if its length is known.
};

class Reader {
public:
    virtual ~Reader() = default;
    virtual const Contents& contents() const = 0;
    virtual void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) = 0;

    /// For a page that `has_mask`: one byte for each pixel, which is 0 where the pixel holds no data. The
    /// mask is read in order too, at a position of its own.
    virtual void read_mask(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                           std::uint8_t* /*mask*/) {
        throw std::logic_error("this page has no mask");
    }

    /// The findings that only decoding has shown, such as a repair. To be called when all reading is done.
    virtual Findings late_findings() const { return {}; }

    /// In place of `read`, for rows that nobody needs: it finds the damage that reading them would.
    virtual void verify(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/) {}

    /// Any thread may call this at any time, even while another reads. It decodes one piece that the next
    /// reads will need, and returns false if there is none, or no room for it.
    virtual bool work_ahead() { return false; }

    /// How many bytes `work_ahead` may hold, on top of `memory_for`. At first, none.
    virtual void allow_ahead(std::uint64_t /*bytes*/) {}

    /// The bytes of pixels, decoded or not, that reading a page holds at once. Opening a file holds none.
    virtual std::uint64_t memory_for(std::size_t /*page*/) const { return 0; }
};

/// The file appears when `commit` returns, and otherwise not at all.
class Writer {
public:
    virtual ~Writer() = default;

    /// Writes of a multiple of this many rows need no copy.
    virtual std::int64_t row_multiple(std::size_t page) const = 0;

    /// May come before the `write` of the same rows, from any thread, in any order, and while other rows are
    /// being prepared or written: it does the encoding that needs no order. The file is the same without it.
    /// It may change `pixels`, and hold about as many bytes until they are written.
    virtual void prepare(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                         std::byte* /*pixels*/) {}

    /// The bytes of pixels that writing a page holds at once, if writes are not of whole multiples.
    virtual std::uint64_t memory_for(std::size_t /*page*/) const { return 0; }

    /// May change `pixels`.
    virtual void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) = 0;

    /// For a page that `has_mask`, just before the `write` of the same rows, which `mask` must outlive.
    virtual void write_mask(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                            const std::uint8_t* /*mask*/) {
        throw std::logic_error("this format has no mask");
    }

    virtual void commit() = 0;
};

/// Opens a writer of pages, not of frames. Adds to `findings` what the file cannot hold.
std::unique_ptr<Writer> open_writer(Output& output, Container container, std::vector<Page> pages,
                                    Findings& findings);

/// Reports the metadata that is left in `page`, from which a writer has taken all that its format can hold.
void drop_unwritten(const Page& page, Findings& findings);

/// Throws a UsageError.
void validate(const RawFrames& raw);

/// The name that Format::named knows it by, or else a description.
std::string name_of(const Format& format);

}  // namespace pixweld
