#include "cpu/schedule/scratch.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

namespace pixweld::cpu {
namespace {

struct Lender {
    struct Kept {
        Buffer buffer;
        std::size_t size = 0;
    };

    std::vector<Kept> by_depth;
    std::size_t size = 0;
    std::size_t loans = 0;
};

thread_local Lender lender;
std::atomic<std::size_t> most_kept = 2 * kept_scratch_bytes;

}  // namespace

void limit_kept_scratch(std::size_t bytes) { most_kept = std::min(bytes, 2 * kept_scratch_bytes); }

Scratch::Scratch() : depth_(lender.loans) {
    if (depth_ == lender.by_depth.size()) lender.by_depth.emplace_back();
    ++lender.loans;
}

Scratch::~Scratch() { --lender.loans; }

std::byte* Scratch::reserve(std::size_t size) {
    Lender::Kept& kept = lender.by_depth[depth_];
    if (size <= kept.size) return kept.buffer.data();
    if (size > kept_scratch_bytes || lender.size - kept.size + size > most_kept) return own_.reserve(size);
    kept.buffer.reserve(size);
    lender.size += size - kept.size;
    kept.size = size;
    return kept.buffer.data();
}

Buffer& stream_scratch() {
    thread_local Buffer buffer;
    return buffer;
}

}  // namespace pixweld::cpu
