// The interface that every file format implements: a Reader and a Writer of rows. Files are streamed, so an
// image's size does not decide whether it can be processed.
//
// A file is a list of pages (see page.hpp), numbered from 0. A buffer of pixels holds whole rows of
// Page::row_size() bytes each: channels interleaved, no padding, samples in the machine's byte order, and the
// first stored row first. Buffers belong to the caller.
//
// Rows are read and written in order, page by page, by one thread at a time, though not always by the same
// thread. The exceptions are Reader::decode_ahead and Writer::prepare, which any thread may call.
//
// Failures are FileErrors that give the cause without the path, which the caller adds. Whatever is lost or
// guessed without stopping the work is reported to a Findings.
//
// A format's readers are opened by input.hpp, and its writers by open_writer below. Y4M and raw video are
// streams of whole frames, and have their own reader and writer in frames/.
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

/// A file format. A text matrix that is read is always `text`, whatever its separator.
enum class Container { tiff, text, csv, y4m, raw, png, jpeg, pnm, npy, pam };

/// Whether the format is video: a stream of whole frames rather than a list of pages.
inline bool has_frames(Container container) {
    return container == Container::y4m || container == Container::raw;
}

/// Whether a file of this format can hold more than one page.
inline bool supports_multiple_pages(Container container) {
    return container == Container::tiff || container == Container::pnm || container == Container::pam ||
           has_frames(container);
}

/// The format's name for messages, such as "TIFF".
std::string_view name_of(Container container);

/// Everything that is known about a file once it is opened, before any pixels are read.
struct Contents {
    FileInfo info;            ///< The summary that `inspect` returns.
    std::vector<Page> pages;  ///< Meaningful only if `info.unsupported` is empty.
    Findings findings;        ///< Reports the parts of the file that `pages` does not represent.
    Container container = Container::tiff;
    std::optional<std::int64_t> frames;  ///< For video of known length: an upper bound on its frames.
};

/// Decodes the pages of one file.
///
/// A format's `open_reader` parses all headers and metadata, and throws a FileError if they are damaged. A
/// valid file that uses an unsupported feature still opens, so that it can be described: the reader sets
/// `contents().info.unsupported` to the reason, and callers then read nothing from it.
///
/// A format must implement `contents` and `read`. The other defaults suit one that has no mask, no
/// compression and no buffers of its own.
class Reader {
public:
    virtual ~Reader() = default;

    /// The result stays valid as long as the reader.
    virtual const Contents& contents() const = 0;

    /// Decodes `rows` rows of `page`, from `first_row` on, into `pixels`. Callers stay inside the page and
    /// move forwards, but may skip rows and pages. To read rows again, they open a second reader. Throws a
    /// FileError if the data is damaged.
    virtual void read(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) = 0;

    /// Reads rows of the mask of a page that `has_mask`: one byte for each pixel, which is 0 where the pixel
    /// holds no data. The mask is read in order too, from a position that is independent of `read`.
    virtual void read_mask(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                           std::uint8_t* /*mask*/) {
        throw std::logic_error("this page has no mask");
    }

    /// The findings that only decoding has revealed, such as a repair. Call it when all reading is done.
    virtual Findings decoding_findings() const { return {}; }

    /// Called in place of `read` for rows that are not needed. It throws on the damage that reading them
    /// would find, so that a crop does not hide a damaged file.
    virtual void verify(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/) {}

    /// Decodes one piece (a few strips or tiles) that later reads will need. Returns false if there is none,
    /// or if the budget has no room for it. Any thread may call this at any time, even while another reads.
    virtual bool decode_ahead() { return false; }

    /// Lets the reader hold this many bytes on top of `memory_for`, for `decode_ahead` or for larger buffers.
    /// The budget starts at 0.
    virtual void set_decode_ahead_budget(std::uint64_t /*bytes*/) {}

    /// The most bytes of pixel data, compressed or not, that the reader itself holds while it reads `page`.
    /// Opening a file must allocate none of them, as the caller reserves the memory only afterwards.
    virtual std::uint64_t memory_for(std::size_t /*page*/) const { return 0; }
};

/// Encodes pages into one Output.
///
/// A format's `open_writer` is given all pages with their metadata. It throws a FileError if the format
/// cannot hold their pixels, and reports any metadata that it cannot hold (see `drop_unwritten`). The caller
/// then writes every row of every page once, in order, and calls `commit`.
///
/// The file's bytes must not depend on how the rows are divided among the calls, or on the number of threads.
/// A writer that is destroyed before `commit` leaves no file.
class Writer {
public:
    virtual ~Writer() = default;

    /// The writer's preferred granularity. It need not buffer writes whose height is a multiple of this.
    virtual std::int64_t row_multiple(std::size_t page) const = 0;

    /// Optionally called before the `write` of the same rows, to do the part of the encoding that needs no
    /// order, such as compression. Any thread may call it, in any order, and while other rows are being
    /// prepared or written. The file is the same without it. It may overwrite `pixels`, and may hold about as
    /// many bytes until the rows are written.
    virtual void prepare(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                         std::byte* /*pixels*/) {}

    /// The most bytes of pixel data that the writer itself holds for `page`, if writes are not multiples of
    /// `row_multiple`.
    virtual std::uint64_t memory_for(std::size_t /*page*/) const { return 0; }

    /// Writes the next `rows` rows of `page`. It may overwrite `pixels`.
    virtual void write(std::size_t page, std::int64_t first_row, std::int64_t rows, std::byte* pixels) = 0;

    /// Gives the mask of a page that `has_mask`, in the form of Reader::read_mask. Call it just before the
    /// `write` of the same rows, and keep `mask` alive until that returns.
    virtual void write_mask(std::size_t /*page*/, std::int64_t /*first_row*/, std::int64_t /*rows*/,
                            const std::uint8_t* /*mask*/) {
        throw std::logic_error("this format has no mask");
    }

    /// Finishes the file and commits the Output. The file appears when this returns, and otherwise not at
    /// all.
    virtual void commit() = 0;
};

/// Opens a writer for any format but Y4M and raw video (see FrameWriter). `output` and `findings` must
/// outlive it. Whatever the format cannot hold is reported to `findings`.
std::unique_ptr<Writer> open_writer(Output& output, Container container, std::vector<Page> pages,
                                    Findings& findings);

/// Reports as dropped all metadata that is still in `page`. A writer calls this once it has removed from the
/// page everything that its format can hold.
void drop_unwritten(const Page& page, Findings& findings);

/// Throws a UsageError if the size or the format is invalid.
void validate(const RawFrames& raw);

/// The name under which Format::named knows the format, or else a description of it.
std::string name_of(const Format& format);

}  // namespace pixweld
