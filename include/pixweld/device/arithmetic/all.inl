// All arithmetic on samples, written once in terms of the operations of pixweld/device/lane.hpp.
//
// The .inl files have no include guard and no namespace. They are included once for scalars, and once more
// for each CPU instruction set inside that set's namespace. Templates would not work, because a function is
// compiled for the instruction set in force where it is defined, not where it is used.

#include "pixweld/device/arithmetic/elementary.inl"
#include "pixweld/device/arithmetic/nodata.inl"

#include "pixweld/device/arithmetic/curves.inl"
#include "pixweld/device/arithmetic/mix.inl"
#include "pixweld/device/arithmetic/quantize.inl"
#include "pixweld/device/arithmetic/stencil.inl"

#include "pixweld/device/arithmetic/tone.inl"

#include "pixweld/device/arithmetic/blend.inl"
