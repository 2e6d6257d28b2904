// Everything that a pipeline's generated kernels use. A generated source includes this header, names one
// engine type and calls its `run`. Users' own kernels include library.hpp instead.
//
// An engine is a class template with `threads` (its block size), `Arguments` (the kernel's parameters, which
// the host fills in) and `run`, which every thread of the grid calls.
#pragma once

#include "pixweld/device/engines/direct/direct.hpp"
#include "pixweld/device/engines/direct/exact_rank.hpp"
#include "pixweld/device/engines/frame/channel_groups.hpp"
#include "pixweld/device/engines/frame/frame_engine.hpp"
#include "pixweld/device/engines/frame/interpolated.hpp"
#include "pixweld/device/engines/gather/gather.hpp"
#include "pixweld/device/engines/multi_output/multi_output.hpp"
#include "pixweld/device/engines/pointwise/interpreter.hpp"
#include "pixweld/device/engines/pointwise/pointwise.hpp"
#include "pixweld/device/engines/resize/resize.hpp"
#include "pixweld/device/engines/separable/separable.hpp"
#include "pixweld/device/engines/sliding_window/sliding_window.hpp"
#include "pixweld/device/engines/tile/tile.hpp"
#include "pixweld/device/filters/bilateral.hpp"
#include "pixweld/device/filters/rank.hpp"
#include "pixweld/device/filters/sums.hpp"
#include "pixweld/device/filters/valid_rank.hpp"
#include "pixweld/device/formats/interleaved.hpp"
#include "pixweld/device/formats/packed.hpp"
#include "pixweld/device/ops/blend.hpp"
#include "pixweld/device/ops/matrix.hpp"
#include "pixweld/device/ops/select.hpp"
#include "pixweld/device/ops/table.hpp"
#include "pixweld/device/ops/tone.hpp"
#include "pixweld/device/packings/all.hpp"
