// The NPP calls that do each GPU row's workload. A chain of calls has images in GPU memory between them.
#pragma once

#include "../workloads/conversions.hpp"
#include "../workloads/filters.hpp"
#include "npp.hpp"

namespace bench {

using NppPeer = std::function<void(const Npp&, const pixweld::ConstView&, const pixweld::View&)>;

NppPeer peer_of(const Filter& filter, Npp::Median median);
NppPeer peer_of(const Conversion& work);

}  // namespace bench
