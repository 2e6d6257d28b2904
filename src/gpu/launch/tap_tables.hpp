// The tables of taps that the resize and gather engines read, in device memory. They are cached, so that a
// stream of frames of one size uploads them once. A launch that reads a table must add it to its uploads.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "core/recent_cache.hpp"
#include "gpu/driver/uploads.hpp"
#include "ir/resample.hpp"

namespace pixweld::cuda {

/// The layouts are described in pixweld/device/jobs/frame_job.hpp.
enum class TableKind { resize_columns, resize_lines, cooperative_columns, cooperative_lines, gather };

/// What the host needs to know about a resize's column table: each group's first source, and how many sources
/// all groups have.
struct ColumnGroups {
    std::vector<int> firsts;
    int sources = 0;
};

struct TapTable : Upload, ColumnGroups {
    TapTable(MemoryPool& device, std::span<const std::byte> bytes, ColumnGroups groups)
        : Upload(device, bytes), ColumnGroups(std::move(groups)) {}
};

/// The first tables, up to `resident_limit` bytes, stay until `clear`, so a launch that reads them needs no
/// event. Of any later tables only the most recent are kept. Safe to use from many threads at once.
class TableCache {
public:
    explicit TableCache(MemoryPool& device, std::size_t resident_limit = 64 << 20,
                        std::size_t recent_limit = 32 << 20);

    /// The table for `maps` applied in order. At most one of them may compute sums, and only crops may
    /// precede it.
    std::shared_ptr<const TapTable> get(TableKind kind, const std::vector<AxisMap>& maps);

    /// Forgets the tables that no call and no graph holds. Kernels may still be reading the tables that it
    /// returns, so the caller must wait for the whole GPU before dropping them.
    Uploads clear();

private:
    using Key = std::pair<TableKind, std::vector<AxisMap>>;

    MemoryPool& device_;
    std::size_t resident_limit_;
    std::size_t recent_limit_;

    std::mutex mutex_;
    std::map<Key, std::shared_ptr<const TapTable>> resident_;
    std::size_t resident_bytes_ = 0;
    std::shared_ptr<RecentCache<Key, TapTable>> recent_;
};

}  // namespace pixweld::cuda
