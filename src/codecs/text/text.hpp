// The reader and writer of text matrices (.txt and .csv), which have one row of numbers a line. See codec.hpp
// for their contract.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/text/cells.hpp"
#include "codecs/text/precision.hpp"
#include "platform/files.hpp"

namespace pixweld::text {

/// How a reader turns cells into samples.
enum class ReadMode {
    floats,
    doubles,          ///< A whole number that a double rounds is reported as a loss in `decoding_findings`.
    checked_doubles,  ///< Any cell that a double rounds is reported in that way.
    every_digit,      ///< Doubles, except that longer cells pass to a text writer through LongCells.
};

/// Reads one channel of f32, or of f64 if the cells need doubles.
class MatrixReader : public Reader {
public:
    virtual const Float32Losses& float32_losses() const = 0;

    /// Overrides the mode, which changes the page's sample type. Call it before the first read.
    virtual void choose(ReadMode mode) = 0;

    /// Opens a second reader, which delivers the same samples from a position of its own.
    virtual std::unique_ptr<Reader> reopen() const = 0;
};

/// Opening parses the whole file, as nothing else gives the height.
std::unique_ptr<MatrixReader> open_reader(std::shared_ptr<const platform::File> file);

/// Writes the stored values, each with the fewest digits that round-trip. `separator` is used if the page's
/// annotations specify none.
std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Separator separator,
                                    Findings& findings);

}  // namespace pixweld::text
