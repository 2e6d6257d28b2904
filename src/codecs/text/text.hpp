// Text matrices: one row of numbers a line.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/text/cells.hpp"
#include "codecs/text/precision.hpp"
#include "platform/files.hpp"

namespace pixweld::text {

/// The samples that a reader makes of the cells.
enum class Reading {
    floats,
    doubles,          ///< A whole number that a double rounds is a loss, among the late findings.
    checked_doubles,  ///< Any cell that a double rounds is one.
    every_digit,      ///< Doubles, but for the cells that go to a text writer as LongCells.
};

/// Reads one channel: of f32, or of f64 if the cells need doubles.
class MatrixReader : public Reader {
public:
    virtual const FloatMisfits& float_misfits() const = 0;

    /// Changes the page. It comes before the first read.
    virtual void choose(Reading reading) = 0;

    /// A second reader, which gives the same samples from a position of its own.
    virtual std::unique_ptr<Reader> reopen() const = 0;
};

/// It goes through the whole file first, as nothing else gives the height.
std::unique_ptr<MatrixReader> open_reader(std::shared_ptr<const platform::File> file);

/// Writes the stored numbers, each with the fewest digits that give it back. `separator` is for a page whose
/// notes have none.
std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Separator separator,
                                    Findings& findings);

}  // namespace pixweld::text
