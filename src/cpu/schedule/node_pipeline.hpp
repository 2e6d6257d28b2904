// Runs consecutive nodes as a pipeline on the calling thread. Each node pulls bands of rows from the node
// before it and uses them while they are still in cache, so no intermediate image exists as a whole.
#pragma once

#include <span>

#include "cpu/schedule/node.hpp"

namespace pixweld::cpu {

/// A node together with its geometry for one image size.
struct BoundNode {
    const Node* node;
    NodeGeometry geometry;
};

/// The memory layout of one tile of a node's result. It owns no memory.
class TileLayout {
public:
    TileLayout(const Format& format, const Tile& tile);

    std::size_t size_in_bytes() const { return size_; }

    /// The tile as a patch in `memory`, which must have `size_in_bytes()` bytes.
    Patch<void> at(std::byte* memory) const;

private:
    Format format_;
    Tile tile_;
    std::size_t plane_size_;
    std::size_t size_;
};

/// The width that divides `columns` columns of the node's result into about equal strips. It is a multiple of
/// `group`.
std::int64_t even_strip_width(const BoundNode& bound, std::int64_t columns, std::int64_t group = 1);

/// The number of rows that the node computes at a time for the next node, if that reads `columns` columns.
std::int64_t pipelined_rows(const BoundNode& bound, std::int64_t columns);

/// Computes `tile` of the last node's result. `source` is the input of the first node.
void run_nodes(std::span<const BoundNode> nodes, Input& source, Output& output, const Tile& tile);

}  // namespace pixweld::cpu
