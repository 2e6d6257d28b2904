// OpenCV as the peer of the CPU rows. The benchmark is built without it where it is not installed.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "../workloads/conversions.hpp"
#include "../workloads/filters.hpp"

namespace bench {

struct Peer {
    std::string name;
    std::function<void()> run;  ///< Empty without OpenCV.
};

/// OpenCV's calls for the same workload. A chain of several calls has 8-bit images between them.
Peer opencv_peer(const Filter& filter, std::span<std::uint8_t> input, std::span<std::uint8_t> output,
                 int threads);

/// OpenCV's call for the workloads down and from-yuv.
Peer opencv_peer(const Conversion& work, std::span<std::uint8_t> input, std::span<std::uint8_t> output,
                 int threads);

}  // namespace bench
