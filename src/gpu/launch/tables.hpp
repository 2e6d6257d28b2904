// The taps of reshapes, on a GPU. They are kept, so that a stream of frames uploads them once.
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

/// See pixweld/device/jobs/frame_job.hpp.
enum class TableKind { resize_columns, resize_lines, team_columns, team_lines, gather };

/// What the host needs to know of a table of a resize's columns.
struct ColumnGroups {
    std::vector<int> firsts;
    int sources = 0;
};

struct Table : Upload, ColumnGroups {
    Table(MemoryPool& device, std::span<const std::byte> bytes, ColumnGroups groups)
        : Upload(device, bytes), ColumnGroups(std::move(groups)) {}
};

/// The first tables are resident: they stay until `clear`, so a launch that reads them needs no event. Of
/// those that come later only the latest are kept. Safe to use from many threads at once.
class TableCache {
public:
    explicit TableCache(MemoryPool& device, std::size_t resident_limit = 64 << 20,
                        std::size_t recent_limit = 32 << 20);

    /// For `maps` one after the other, of which at most one sums, and only after crops.
    std::shared_ptr<const Table> get(TableKind kind, const std::vector<AxisMap>& maps);

    /// Forgets the tables that no call and no graph holds. Kernels may still read those that it returns, so
    /// the caller must wait for the whole GPU before it drops them.
    Uploads clear();

private:
    using Key = std::pair<TableKind, std::vector<AxisMap>>;

    MemoryPool& device_;
    std::size_t resident_limit_;
    std::size_t recent_limit_;

    std::mutex mutex_;
    std::map<Key, std::shared_ptr<const Table>> resident_;
    std::size_t resident_bytes_ = 0;
    std::shared_ptr<RecentCache<Key, Table>> recent_;
};

}  // namespace pixweld::cuda
