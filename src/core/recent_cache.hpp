// Values that are costly to make, of which the latest are kept up to a total size.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "core/fork_safety.hpp"

namespace pixweld {

/// Safe to use from many threads at once. What was used since the last turnover survives the next.
template <class Key, class Value>
class RecentCache {
public:
    explicit RecentCache(std::size_t bytes) : limit_(bytes / 2) {}

    /// `make` gives a shared pointer to the value and its bytes. It is called outside the lock.
    template <class Make>
    std::shared_ptr<const Value> get(const Key& key, const Make& make) {
        Entries dropped;  // Freed outside the lock too.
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
    static constexpr std::size_t entry_overhead = 1024;

    std::size_t limit_;
    ForkSafeMutex mutex_;
    Entries young_;
    Entries old_;
    std::size_t bytes_ = 0;
};

}  // namespace pixweld
