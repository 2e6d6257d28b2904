// The spare bytes at the end of a scan that libjpeg would pass over without a warning.
#pragma once

#include "codecs/jpeg/library.hpp"

namespace pixweld::jpeg {

/// Makes libjpeg raise JWRN_EXTRANEOUS_DATA if it has read whole bytes that the scan did not need. It must
/// have just decoded the scan's last block. Call this within Errors::run.
void warn_of_unused_bytes(jpeg_decompress_struct& codec);

}  // namespace pixweld::jpeg
