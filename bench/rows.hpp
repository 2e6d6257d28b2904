// The rows of pixweld-bench, and the helpers that they share.
//
// A row is one line of the report: a workload on a device. It checks its result before it is timed. Its peer
// is another library doing the same work, and its floor is a lower bound on the time. The workloads are in
// workloads/, and the rows in cpu/, files/ and gpu/.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace bench {

/// A number of bytes for pixweld, and for the peer if there is one.
struct Bytes {
    std::uint64_t own = 0;
    std::optional<std::uint64_t> peer;
};

/// The measurements of one row. Times are in microseconds.
struct Result {
    double time = 0;
    std::optional<double> floor;  ///< The time to move the same bytes and do nothing else.
    std::optional<double> peer;
    std::string peer_name;
    std::optional<Bytes> written;
    std::optional<Bytes> peak_memory;
    std::optional<double> arithmetic;  ///< The time to do the definition's arithmetic and nothing else.
    /// The time that a similar row of the sweep predicts for this much work.
    std::optional<double> neighbour;
    std::optional<double> apart;  ///< The time with a separate call for each step, and floats between them.
    /// Like `apart`, with the input's type between the steps, which changes the result.
    std::optional<double> apart_rounded;
    std::vector<std::string> notes;
    std::string failure;  ///< The peer's error, if it failed. The other figures are still valid.
};

struct Row {
    std::string name;
    bool needs_gpu;
    std::function<Result()> measure;
    /// Optional set-up, such as compiling, that all rows do in parallel before any is timed.
    std::function<void()> prepare = {};
};

std::vector<Row> kernel_rows();
std::vector<Row> frame_rows();
std::vector<Row> sweep_rows();
std::vector<Row> cpu_rows();
std::vector<Row> file_rows();

/// Prints the time of this process's first call. The first-call rows run it in a fresh process.
void print_first_call();

/// Launches the kernels of the GPU rows once each, without timing them: see scripts/fingerprint.
void launch_all_kernels();

/// The median of `count` measurements, after one warm-up that is discarded.
double median_of(int count, const std::function<double()>& measure);

double microseconds_of(const std::function<void()>& work);

/// Calls `work` with each number below `count`, on all cores.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

std::vector<std::uint8_t> random_bytes(std::size_t count);

/// Converts random bytes in place to floats from 0 to 1.
void convert_to_unit_floats(std::span<std::uint8_t> bytes);

/// Throws unless `output` is `input` times 1.5. The expected values are computed in integers.
void check_exposure(std::span<const std::uint8_t> input, std::span<const std::uint8_t> output);

}  // namespace bench
