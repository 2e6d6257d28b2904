// Inspects, builds and expands palettes. A palette may hold the colours of map classes or of an indexed
// picture, or be a microscope's display table (lookup table) for measured intensities.
#pragma once

#include <array>
#include <optional>

#include "codecs/page.hpp"
#include "files/policy/samples/converters.hpp"

namespace pixweld {

using Color = std::array<double, 3>;  ///< Red, green and blue, from 0 to 1.

/// If `palette` is a display table, which is a linear ramp from black with at least 256 entries, returns its
/// last colour.
std::optional<Color> display_color(const Palette& palette);

/// Builds the display table that ends in `color`, with an entry for every value of `type`, which must be u8
/// or u16.
std::shared_ptr<const Palette> display_table(const Color& color, SampleType type);

/// Whether all colours of the palette can be stored in 8 bits without loss.
bool has_8_bit_colors(const Palette& palette);

bool is_opaque(const Palette& palette);

/// The index of the only fully transparent entry, if all other entries are opaque.
std::optional<std::size_t> transparent_index(const Palette& palette);

/// Returns `palette` with the entry at index `nodata` made transparent, if there is such an entry.
std::shared_ptr<const Palette> with_transparent_entry(std::shared_ptr<const Palette> palette,
                                                      std::optional<double> nodata);

/// A converter that replaces the first channel of `indices` by its RGB colour, and adds alpha if the palette
/// has transparency.
PixelConverter palette_converter(const Format& indices, const Palette& palette);

}  // namespace pixweld
