// The whole kernel library.
#pragma once

#include "pixweld/device/engines/interpreter.hpp"
#include "pixweld/device/engines/stream.hpp"
#include "pixweld/device/formats/interleaved.hpp"
#include "pixweld/device/ops/matrix.hpp"
#include "pixweld/device/ops/select.hpp"
#include "pixweld/device/ops/table.hpp"
#include "pixweld/device/ops/tone.hpp"
