// Text matrices: one row of numbers a line.
#pragma once

#include "codecs/codec.hpp"
#include "codecs/text/cells.hpp"
#include "platform/files.hpp"

namespace pixweld::text {

/// Reads one float32 channel. It goes through the whole file first, as nothing else gives the height.
std::unique_ptr<Reader> open_reader(std::shared_ptr<const platform::File> file);

/// Reports a loss if a cell has digits that reading and writing it would change. It reads the whole file.
void report_rounding(const platform::File& file, Findings& findings);

/// Writes the stored numbers, each with the fewest digits that give it back. `separator` is for a page whose
/// notes have none.
std::unique_ptr<Writer> open_writer(Output& output, const std::vector<Page>& pages, Separator separator,
                                    Findings& findings);

}  // namespace pixweld::text
