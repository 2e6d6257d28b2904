// Legs that run together, each pulling bands of rows from the one before while they are in a cache.
#pragma once

#include <span>

#include "cpu/schedule/node.hpp"

namespace pixweld::cpu {

/// A leg, for an image of one size.
struct BoundNode {
    const Node* node;
    NodeGeometry geometry;
};

/// Room for a rectangle of what a leg makes.
class Band {
public:
    Band(const Format& format, const Tile& tile);

    std::size_t size_in_bytes() const { return size_; }

    Patch<void> at(std::byte* memory) const;

private:
    Format format_;
    Tile tile_;
    std::size_t plane_size_;
    std::size_t size_;
};

/// The width of the strips in which `lap` makes so many columns. They begin at multiples of `group`.
std::int64_t even_strip_width(const BoundNode& lap, std::int64_t columns, std::int64_t group = 1);

/// How many rows of so many columns `lap` makes at a time for the next.
std::int64_t relayed_rows(const BoundNode& lap, std::int64_t columns);

/// Makes `tile` of the last lap's result, where `source` is what the first reads.
void run_laps(std::span<const BoundNode> laps, Input& source, Output& output, const Tile& tile);

}  // namespace pixweld::cpu
