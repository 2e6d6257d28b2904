// A cache that keeps the most recently used values, up to a total size in bytes. It is thread-safe.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/fork_safety.hpp"

namespace pixweld {

/// Entries are in two generations. When the young one is full, the old one is dropped and the young one takes
/// its place. Using an old entry makes it young again.
template <class Key, class Value>
class RecentCache {
public:
    explicit RecentCache(std::size_t bytes) : limit_(bytes / 2) {}

    /// The value for `key`. On a miss, `make` is called outside the lock, and returns a pair of a shared
    /// pointer to the value and its size in bytes.
    template <class Make>
    std::shared_ptr<const Value> get(const Key& key, const Make& make) {
        Entries dropped;  // Declared before the lock, so that it is freed after the unlocking.
        std::unique_lock lock(mutex_);
        if (const auto found = young_.find(key); found != young_.end()) return found->second.first;
        Entry entry;
        if (auto node = old_.extract(key)) {
            entry = std::move(node.mapped());
        } else {
            lock.unlock();
            entry = make();
            lock.lock();
        }
        if (bytes_ > limit_) {
            dropped = std::exchange(old_, std::exchange(young_, {}));
            bytes_ = 0;
        }
        bytes_ += entry.second + entry_overhead;
        return young_.emplace(key, std::move(entry)).first->second.first;
    }

private:
    using Entry = std::pair<std::shared_ptr<const Value>, std::size_t>;
    using Entries = std::map<Key, Entry>;
    /// Bytes added to each size, so tiny values count too.
    static constexpr std::size_t entry_overhead = 1024;

    std::size_t limit_;  ///< The bytes that one generation may hold.
    ForkSafeMutex mutex_;
    Entries young_;
    Entries old_;
    std::size_t bytes_ = 0;  ///< The size of the young generation.
};

}  // namespace pixweld
