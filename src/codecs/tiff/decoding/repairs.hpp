// Records where decoding has continued past a flaw, so that the reader can report it afterwards. It is
// thread-safe, and a place that is decoded twice counts once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>

namespace pixweld::tiff {

class Repairs {
public:
    /// Records `place`, which is a row of a fax or a JPEG block. Returns how many places that IFD has so far.
    std::size_t note(std::uint64_t directory, std::int64_t place) {
        const std::lock_guard lock(mutex_);
        std::set<std::int64_t>& places = places_[directory];
        places.insert(place);
        return places.size();
    }

    bool has_any(std::uint64_t directory) const {
        const std::lock_guard lock(mutex_);
        return places_.contains(directory);
    }

private:
    mutable std::mutex mutex_;
    std::map<std::uint64_t, std::set<std::int64_t>> places_;
};

}  // namespace pixweld::tiff
