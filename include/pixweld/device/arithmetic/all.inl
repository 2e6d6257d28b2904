// All arithmetic on samples, written once in the lane vocabulary of pixweld/device/lane.hpp.
//
// The .inl files have neither a guard nor a namespace. They are read once for scalars and once more for
// each CPU instruction set, inside that set's namespace: a template would not do, because a function takes
// its instruction set from where it is defined and not from where it is used.

#include "pixweld/device/arithmetic/elementary.inl"
#include "pixweld/device/arithmetic/nodata.inl"

#include "pixweld/device/arithmetic/curves.inl"
#include "pixweld/device/arithmetic/mix.inl"
#include "pixweld/device/arithmetic/quantize.inl"
#include "pixweld/device/arithmetic/stencil.inl"

#include "pixweld/device/arithmetic/tone.inl"

#include "pixweld/device/arithmetic/blend.inl"
