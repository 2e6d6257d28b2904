// The memory for pixels, which the files of a batch share. A file waits until what it needs is free.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace pixweld {

class MemoryBudget;

/// Gives its bytes back when it ends.
class MemoryGrant {
public:
    MemoryGrant() = default;
    MemoryGrant(MemoryBudget& budget, std::uint64_t bytes) : budget_(&budget, {bytes}) {}

    std::uint64_t bytes() const { return budget_.get_deleter().bytes; }

private:
    struct GiveBack {
        std::uint64_t bytes;
        void operator()(MemoryBudget* budget) const;
    };

    std::unique_ptr<MemoryBudget, GiveBack> budget_{nullptr, {0}};
};

class MemoryBudget {
public:
    /// A `cap` of 0 stands for most of the machine's memory.
    MemoryBudget(std::uint64_t cap, int threads);
    MemoryBudget(const MemoryBudget&) = delete;
    MemoryBudget& operator=(const MemoryBudget&) = delete;
    ~MemoryBudget();

    std::uint64_t cap() const { return cap_; }

    /// At least `needed` bytes, and up to `wanted` if they are free. Throws a FileError that gives the amount
    /// if the cap is lower.
    MemoryGrant take(std::uint64_t needed, std::uint64_t wanted);

    /// Throws the FileError of `take` if `needed` is past `cap`, which the user may have chosen.
    static void check(std::uint64_t needed, std::uint64_t cap, bool is_chosen);

private:
    friend class MemoryGrant;

    const bool chosen_;  ///< By the user.
    const std::uint64_t cap_;
    std::mutex mutex_;
    std::condition_variable freed_;
    std::uint64_t free_;
};

}  // namespace pixweld
