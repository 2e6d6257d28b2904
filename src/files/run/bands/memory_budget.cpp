#include "files/run/bands/memory_budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/numbers.hpp"
#include "pixweld/error.hpp"
#include "platform/memory.hpp"
#include "runtime/working_memory.hpp"

namespace pixweld {
namespace {

/// `bytes` rounded up, in the form that --memory accepts.
std::string as_amount(std::uint64_t bytes) {
    if (bytes <= 1000 << 10) return fmt::format("{}K", divide_up<std::uint64_t>(bytes, 1 << 10));
    return fmt::format("{}M", divide_up<std::uint64_t>(bytes, 1 << 20));
}

}  // namespace

MemoryBudget::MemoryBudget(std::uint64_t cap, int threads)
    : chosen_(cap != 0), cap_(chosen_ ? cap : platform::memory_limit() / 8 * 7), free_(cap_) {
    if (chosen_) platform::return_freed_memory();
    // Threads take turns to help with bands, and the scratch memory that idle ones keep is in no file's
    // grant.
    limit_cpu_scratch(cap_ / 4 / threads);
}

MemoryBudget::~MemoryBudget() { limit_cpu_scratch(std::nullopt); }

void MemoryBudget::check(std::uint64_t needed, std::uint64_t cap, bool is_chosen) {
    if (needed <= cap) return;
    const std::string limit =
        is_chosen ? "`--memory` allows " + as_amount(cap)
                  : fmt::format("pixweld takes at most {}; a larger `--memory` allows more", as_amount(cap));
    throw FileError(fmt::format("it needs {} of memory for these steps, but {}", as_amount(needed), limit));
}

MemoryGrant MemoryBudget::take(std::uint64_t needed, std::uint64_t wanted) {
    check(needed, cap_, chosen_);
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return free_ >= needed; });
    const std::uint64_t bytes = std::clamp(wanted, needed, free_);
    free_ -= bytes;
    return {*this, bytes};
}

void MemoryGrant::GiveBack::operator()(MemoryBudget* budget) const {
    const std::lock_guard lock(budget->mutex_);
    budget->free_ += bytes;
    budget->freed_.notify_all();
}

}  // namespace pixweld
