// Handles the records of MetaMorph, Zeiss LSM and Micro-Manager that cannot be copied as tags, because they
// hold file offsets or lie outside the IFDs. Whatever standard tags can express is moved there, and the rest
// is reported by name.
#pragma once

#include <cstdint>
#include <span>

#include "codecs/page.hpp"
#include "codecs/tiff/reading/entries.hpp"
#include "platform/files.hpp"

namespace pixweld::tiff {

/// MetaMorph's UIC2, whose count is the number of planes, and Zeiss's CZ_LSMINFO.
inline constexpr std::uint32_t metamorph_planes_tag = 33629, lsm_info_tag = 34412;

/// Whether `translate_microscope_records` handles this tag.
bool is_microscope_record(std::uint32_t tag);

/// `planes` are the pages that share the IFD. On entry, only the first has the description.
void translate_microscope_records(const platform::File& file, IfdEntries& entries, std::span<Page> planes,
                                  Findings& findings);

/// Reports Micro-Manager's metadata blocks as dropped. `entries` must be the file's first IFD.
void report_micro_manager_blocks(const platform::File& file, IfdEntries& entries, Findings& findings);

}  // namespace pixweld::tiff
