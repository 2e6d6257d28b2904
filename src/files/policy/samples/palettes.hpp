// Palettes: the colours of classes or of a picture, and the display tables of microscopes.
#pragma once

#include <array>
#include <optional>

#include "codecs/page.hpp"
#include "files/policy/samples/stages.hpp"

namespace pixweld {

using Color = std::array<double, 3>;  ///< Red, green and blue, from 0 to 1.

/// The last colour of a display table, which is an even ramp from black of at least 256 entries.
std::optional<Color> display_color(const Palette& palette);

/// The display table that ends in `color`, for every value of `type`, which is u8 or u16.
std::shared_ptr<const Palette> display_table(const Color& color, SampleType type);

/// Whether 8 bits hold all of its colours.
bool has_narrow_colors(const Palette& palette);

bool is_opaque(const Palette& palette);

/// The index of the one entry that is fully transparent, if all the others are opaque.
std::optional<std::size_t> transparent_index(const Palette& palette);

/// The same colours, with the entry that `nodata` names made transparent if there is one.
std::shared_ptr<const Palette> with_transparent_entry(std::shared_ptr<const Palette> palette,
                                                      std::optional<double> nodata);

/// Replaces the first channel of `indices` by its colours, and adds alpha if the palette has any.
PixelStage palette_stage(const Format& indices, const Palette& palette);

}  // namespace pixweld
