#include "cpu/schedule/scratch.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "cpu/backend.hpp"

namespace pixweld::cpu {
namespace {

/// One thread's retained buffers, one for each nesting depth of Scratch objects.
struct ScratchStack {
    struct Retained {
        Buffer buffer;
        std::size_t size = 0;
    };

    std::vector<Retained> by_depth;
    std::size_t size = 0;
    std::size_t depth = 0;
};

thread_local ScratchStack scratch_stack;
std::atomic<std::size_t> max_retained_bytes = 2 * kept_scratch_bytes;

}  // namespace

void limit_kept_scratch(std::optional<std::size_t> bytes) {
    constexpr std::size_t most = 2 * kept_scratch_bytes;
    max_retained_bytes = std::min(bytes.value_or(most), most);
}

Scratch::Scratch() : depth_(scratch_stack.depth) {
    if (depth_ == scratch_stack.by_depth.size()) scratch_stack.by_depth.emplace_back();
    ++scratch_stack.depth;
}

Scratch::~Scratch() { --scratch_stack.depth; }

std::byte* Scratch::reserve(std::size_t size) {
    ScratchStack::Retained& retained = scratch_stack.by_depth[depth_];
    if (size <= retained.size) return retained.buffer.data();
    if (size > kept_scratch_bytes || scratch_stack.size - retained.size + size > max_retained_bytes)
        return own_.reserve(size);
    retained.buffer.reserve(size);
    scratch_stack.size += size - retained.size;
    retained.size = size;
    return retained.buffer.data();
}

Buffer& pointwise_scratch() {
    thread_local Buffer buffer;
    return buffer;
}

}  // namespace pixweld::cpu
