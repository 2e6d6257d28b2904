// The formats that a file is read as and written in, given its content, the options and the container.
#pragma once

#include "codecs/codec.hpp"

namespace pixweld {

/// That of its samples, such as u12 where they use 12 bits.
std::string type_name(const Format& format);

/// Whether an output can take floats without being asked to. Frames cannot: their reader expects one format.
bool holds_floats(Container container, const std::filesystem::path& output, const FileOptions& options);

/// The format of the page's samples, with the meaning that the options give them.
Format stored_format(const Page& page, const FileOptions& options);

/// Throws an Error if the container or the options leave no format for the result.
Format target_format(const Pipeline& pipeline, const Format& source, Container from, Container to,
                     const FileOptions& options, Findings& findings);

}  // namespace pixweld
