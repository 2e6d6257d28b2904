// Chooses the pixel formats that a page is read as and written in, from its content, the options and the
// output's container.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// The name of the sample type for messages, such as "u16", or "u12" if the samples use 12 bits.
std::string type_name(const Format& format);

/// Whether the output may have float samples although the user did not request them. Video may not, because
/// the program that reads it expects a fixed format.
bool holds_floats(Container container, const std::filesystem::path& output, const FileOptions& options);

/// The format of the page's stored samples, with the options for alpha and YUV applied.
Format stored_format(const Page& page, const FileOptions& options);

/// The format in which the pipeline's result is written. Throws an Error if the container or the options
/// permit none.
Format target_format(const Pipeline& pipeline, const Format& source, Container from, Container to,
                     const FileOptions& options, Findings& findings);

}  // namespace pixweld
