// The benchmark's rows. Each checks its result before it is timed.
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

struct Bytes {
    std::uint64_t own = 0;
    std::optional<std::uint64_t> peer;
};

/// Times are in microseconds.
struct Result {
    double time = 0;
    std::optional<double> floor;  ///< Of moving the same bytes and doing nothing else.
    std::optional<double> peer;
    std::string peer_name;
    std::optional<Bytes> written;
    std::optional<Bytes> peak_memory;
    std::optional<double> arithmetic;  ///< The floor of doing the definition's operations and nothing else.
    std::optional<double> neighbour;   ///< What a like row would take for as much work.
    std::optional<double> apart;       ///< Of a call for each step, with floats between them.
    std::optional<double>
        apart_rounded;  ///< The same with the input's type between, which changes the result.
    std::vector<std::string> notes;
    std::string failure;  ///< Of a peer, which leaves the other figures good.
};

struct Row {
    std::string name;
    bool needs_gpu;
    std::function<Result()> measure;
    std::function<void()> prepare = {};  ///< What all rows may do at once beforehand, such as compiling.
};

std::vector<Row> kernel_rows();
std::vector<Row> frame_rows();
std::vector<Row> sweep_rows();
std::vector<Row> cpu_rows();
std::vector<Row> file_rows();

/// What a fresh process of the benchmark does for the first-call rows: prints the time of one first call.
void print_first_call();

/// Launches the kernels of the GPU rows once each, without timing them: see scripts/fingerprint.
void launch_all_kernels();

/// The median of `count` measurements, after one that is thrown away.
double median_of(int count, const std::function<double()>& measure);

double microseconds_of(const std::function<void()>& work);

/// Calls `work` with each number below `count`, on all cores.
void share_out(std::size_t count, const std::function<void(std::size_t)>& work);

std::vector<std::uint8_t> random_bytes(std::size_t count);

/// Turns random bytes into as many bytes of floats from 0 to 1.
void make_fractions(std::span<std::uint8_t> bytes);

/// Throws unless `output` is `input` times 1.5, which it works out in integers.
void check_exposure(std::span<const std::uint8_t> input, std::span<const std::uint8_t> output);

}  // namespace bench
