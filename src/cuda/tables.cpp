#include "cuda/tables.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>
#include <tuple>

#include "core/formats.hpp"
#include "core/numbers.hpp"
#include "core/recent.hpp"
#include "pixweld/device/engines/frame_job.hpp"
#include "pixweld/error.hpp"

namespace pixweld::cuda {
namespace {

using device::TapGroup;

constexpr std::size_t kept_table_bytes = 64 << 20;

/// The taps of several maps as one.
class JoinedTaps {
public:
    struct Result {
        int first;
        std::span<const float> weights;
    };

    explicit JoinedTaps(const std::vector<AxisMap>& maps) {
        for (auto map = maps.rbegin(); map != maps.rend(); ++map) backward_.push_back(taps_of(*map));
    }

    std::size_t size() const { return backward_.front()->firsts.size(); }

    Result operator[](std::size_t n) const {
        std::span<const float> weights;
        for (const auto& taps : backward_) {
            if (weights.size() <= 1)
                weights = {&taps->weights[taps->starts[n]], static_cast<std::size_t>(taps->count(n))};
            n = static_cast<std::size_t>(taps->firsts[n]);
        }
        return {static_cast<int>(n), weights};
    }

private:
    std::vector<std::shared_ptr<const Taps>> backward_;
};

constexpr std::size_t group_results = TapGroup::results;
constexpr std::size_t group_floats = sizeof(TapGroup) / sizeof(float);

/// All that the group of so many `results` from `first` has taps on.
Interval group_sources(const JoinedTaps& taps, std::size_t first, std::size_t results) {
    Interval all{max_extent, 0};
    for (std::size_t n = first; n < std::min(first + results, taps.size()); ++n) {
        all.begin = std::min<std::int64_t>(all.begin, taps[n].first);
        all.end = std::max(all.end, taps[n].first + std::ssize(taps[n].weights));
    }
    return all;
}

/// Writes the weights of such a group. Those on `source` go to `place`, and those on each next one
/// `stride` floats further.
void put_weights(const JoinedTaps& taps, std::size_t first, std::size_t results, std::int64_t source,
                 float* place, std::size_t stride) {
    for (std::size_t n = first; n < std::min(first + results, taps.size()); ++n) {
        auto index = static_cast<std::size_t>(taps[n].first - source);
        for (const float weight : taps[n].weights) place[stride * index++ + n - first] = weight;
    }
}

void put_group(Interval sources, std::size_t weights, float* place) {
    if (weights > ~device::Word{}) throw DeviceError("the resize has too many weights for a GPU");
    const TapGroup group{static_cast<int>(sources.begin), static_cast<int>(sources.size()),
                         static_cast<device::Word>(weights), 0};
    std::memcpy(place, &group, sizeof group);
}

/// In groups of so many `results`.
std::vector<float> table_of_lines(const JoinedTaps& taps, std::size_t results) {
    std::vector<float> table(divide_up(taps.size(), results) * group_floats);
    for (std::size_t first = 0; first < taps.size(); first += results) {
        const Interval all = group_sources(taps, first, results);
        const std::size_t start = table.size();
        put_group(all, start / results, &table[first / results * group_floats]);
        table.resize(start + results * all.size());
        put_weights(taps, first, results, all.begin, &table[start], results);
    }
    return table;
}

/// What both kinds of table of columns start with.
std::vector<float> firsts_of_columns(const JoinedTaps& taps, Table& facts) {
    int end = 0;
    for (std::size_t first = 0; first < taps.size(); first += group_results) {
        const Interval all = group_sources(taps, first, group_results);
        facts.firsts.push_back(static_cast<int>(all.begin));
        facts.sources = std::max(facts.sources, static_cast<int>(all.size()));
        end = std::max(end, static_cast<int>(all.end));
    }
    std::vector<float> table(round_up(facts.firsts.size(), 4));
    for (std::size_t n = 0; n < facts.firsts.size(); ++n) {
        // All groups have as many sources, and none may reach beyond the image.
        facts.firsts[n] = std::min(facts.firsts[n], end - facts.sources);
        table[n] = std::bit_cast<float>(facts.firsts[n]);
    }
    return table;
}

std::vector<float> table_of_columns(const JoinedTaps& taps, Table& facts) {
    std::vector<float> table = firsts_of_columns(taps, facts);
    const std::size_t groups = facts.firsts.size();
    const std::size_t start = table.size();
    table.resize(start + groups * group_results * facts.sources);
    for (std::size_t n = 0; n < groups; ++n) {
        put_weights(taps, n * group_results, group_results, facts.firsts[n],
                    &table[start + n * group_results], groups * group_results);
    }
    return table;
}

/// A batch of zeros follows each column's weights, and one more the last, since a team reads so far ahead.
std::vector<float> table_of_team_columns(const JoinedTaps& taps, Table& facts) {
    constexpr int quad = 4;
    std::vector<float> table = firsts_of_columns(taps, facts);
    const std::size_t start = table.size();
    table.resize(start + round_up(taps.size(), group_results) * group_floats);
    for (std::size_t n = 0; n < taps.size(); ++n) {
        const Interval sources = group_sources(taps, n, 1);
        const Interval quads = {sources.begin / quad, divide_up(sources.end, quad)};
        const std::size_t place = table.size();
        put_group(quads, (place - start) / quad, &table[start + n * group_floats]);
        table.resize(place + quad * quads.size() + device::TeamMemory::batch);
        put_weights(taps, n, 1, quad * quads.begin, &table[place], 1);
    }
    table.resize(table.size() + device::TeamMemory::batch);
    return table;
}

class UploadedTable : public Table {
public:
    UploadedTable(Gpu& gpu, std::span<const std::byte> bytes, Table facts)
        : Table(std::move(facts)),
          context_(gpu.context()),
          memory_(gpu.pool(Memory::device).take(bytes.size())) {
        data = memory_.get();
        // Finished here, as any stream may read it next.
        gpu.with_queue([&](const Queue& queue) {
            driver().upload(device_pointer(data), bytes.data(), bytes.size(), queue.first.get());
            driver().wait_for_stream(queue.first.get());
        });
    }
    UploadedTable(const UploadedTable&) = delete;
    UploadedTable& operator=(const UploadedTable&) = delete;

    /// Kernels on any stream may still read it. That is rare enough to wait for all of them.
    ~UploadedTable() {
        CUcontext popped = nullptr;
        if (driver().push_context.unchecked(context_) != CUDA_SUCCESS) return;
        driver().wait_for_context.unchecked();
        driver().pop_context.unchecked(&popped);
    }

private:
    CUcontext context_;
    MemoryPool::Lease memory_;
};

}  // namespace

std::shared_ptr<const Table> table_for(Gpu& gpu, TableKind kind, const std::vector<AxisMap>& maps) {
    static auto* const recent =
        new Recent<std::tuple<int, TableKind, std::vector<AxisMap>>, Table>(kept_table_bytes);
    return recent->get({gpu.info().index, kind, maps}, [&] {
        const JoinedTaps taps(maps);
        Table facts;
        const auto uploaded = [&](const auto& numbers) {
            const auto bytes = std::as_bytes(std::span(numbers));
            return std::pair(std::make_shared<const UploadedTable>(gpu, bytes, std::move(facts)),
                             bytes.size());
        };
        if (kind == TableKind::resize_columns) return uploaded(table_of_columns(taps, facts));
        if (kind == TableKind::resize_lines) return uploaded(table_of_lines(taps, group_results));
        if (kind == TableKind::team_columns) return uploaded(table_of_team_columns(taps, facts));
        if (kind == TableKind::team_lines) return uploaded(table_of_lines(taps, device::TeamMemory::rows));
        std::vector<int> firsts(taps.size());
        for (std::size_t n = 0; n < firsts.size(); ++n) firsts[n] = taps[n].first;
        return uploaded(firsts);
    });
}

void keep_if_captured(std::span<const std::shared_ptr<const void>> tables, CUstream stream) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    driver().is_capturing(stream, &capture);
    if (capture == CU_STREAM_CAPTURE_STATUS_NONE) return;
    static auto* const kept = new std::set<std::shared_ptr<const void>>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    kept->insert(tables.begin(), tables.end());
}

}  // namespace pixweld::cuda
