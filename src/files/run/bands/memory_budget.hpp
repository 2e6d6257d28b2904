// Enforces `--memory`. The files of a batch share one budget for their pixels, and each waits until what it
// needs is free. It is thread-safe.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace pixweld {

class MemoryBudget;

/// A share of the budget, which its destructor gives back.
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
    /// A `cap` of 0 means seven eighths of `platform::memory_limit`.
    MemoryBudget(std::uint64_t cap, int threads);
    MemoryBudget(const MemoryBudget&) = delete;
    MemoryBudget& operator=(const MemoryBudget&) = delete;
    ~MemoryBudget();

    std::uint64_t cap() const { return cap_; }

    /// Waits until `needed` bytes are free, and grants up to `wanted`. If the cap is below `needed`, it
    /// throws a FileError that names the amount.
    MemoryGrant take(std::uint64_t needed, std::uint64_t wanted);

    /// Throws the FileError of `take` if `needed` exceeds `cap`. `is_chosen` says whether the user set the
    /// cap.
    static void check(std::uint64_t needed, std::uint64_t cap, bool is_chosen);

private:
    friend class MemoryGrant;

    const bool chosen_;  ///< Whether the user set the cap.
    const std::uint64_t cap_;
    std::mutex mutex_;
    std::condition_variable freed_;
    std::uint64_t free_;
};

}  // namespace pixweld
