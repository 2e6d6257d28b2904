// Finds and copies a trailer: the bytes that follow the end of a JPEG's or a PNG's image. A Trailer keeps the
// input open rather than holding the bytes.
#pragma once

#include <functional>

#include "codecs/page.hpp"

namespace pixweld::photo {

/// The bytes of `file` from `start` up to `end`. Unset if they are only padding.
std::optional<Trailer> trailer_between(const std::shared_ptr<const platform::File>& file, std::uint64_t start,
                                       std::uint64_t end);

/// Passes the trailer's bytes to `append` in order, a piece at a time.
void copy_trailer(const Trailer& trailer, const std::function<void(std::string_view)>& append);

}  // namespace pixweld::photo
