// The registry of packings. Listing a packing here is all it takes for it to be named, read and written on
// every device.
#pragma once

#include "pixweld/device/packings/alternating.hpp"
#include "pixweld/device/packings/three_planes.hpp"
#include "pixweld/device/packings/two_planes.hpp"
#include "pixweld/device/packings/uyvp.hpp"
#include "pixweld/device/packings/v210.hpp"
#include "pixweld/device/packings/x2rgb10.hpp"

namespace pixweld::device {

template <class... All>
struct PackingList {};

using Packings =
    PackingList<X2rgb10, Yuyv422, Uyvy422, Y210, V210, Uyvp, Nv12, Nv21, P010, Nv16, P216, Yuv420p, Yuv422p,
                Yuv444p, Yuv420p9, Yuv422p9, Yuv444p9, Yuv420p10, Yuv422p10, Yuv444p10, Yuv420p12, Yuv422p12,
                Yuv444p12, Yuv420p14, Yuv422p14, Yuv444p14, Yuv420p16, Yuv422p16, Yuv444p16>;

}  // namespace pixweld::device
