// The helpers for timing and test data that rows.hpp declares.
#include <chrono>
#include <cstring>
#include <future>
#include <random>
#include <stdexcept>

#include "pixweld/devices.hpp"
#include "rows.hpp"

namespace bench {

double median_of(int count, const std::function<double()>& measure) {
    measure();
    std::vector<double> times(count);
    for (double& time : times) time = measure();
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

double microseconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> next = 0;
    std::vector<std::future<void>> workers(pixweld::cpu_info().threads);
    for (std::future<void>& worker : workers) {
        worker = std::async(std::launch::async, [&] {
            for (std::size_t n = next++; n < count; n = next++) work(n);
        });
    }
    for (std::future<void>& worker : workers) worker.get();
}

std::vector<std::uint8_t> random_bytes(std::size_t count) {
    std::mt19937_64 random(count);
    std::vector<std::uint8_t> bytes(count);
    std::uint64_t bits = 0;
    for (std::size_t n = 0; n < count; ++n, bits >>= 8) {
        if (n % 8 == 0) bits = random();
        bytes[n] = static_cast<std::uint8_t>(bits);
    }
    return bytes;
}

void convert_to_unit_floats(std::span<std::uint8_t> bytes) {
    for (std::size_t n = 0; n < bytes.size(); n += sizeof(float)) {
        const float value = static_cast<float>(bytes[n] << 16 | bytes[n + 1] << 8 | bytes[n + 2]) * 0x1p-24F;
        std::memcpy(&bytes[n], &value, sizeof value);
    }
}

void check_exposure(std::span<const std::uint8_t> input, std::span<const std::uint8_t> output) {
    const auto is_right = [](int before, int after) {
        const int lower = 3 * before / 2;
        return after == std::min(255, lower + (before & lower & 1));  // Ties round to even.
    };
    if (!std::ranges::equal(input, output, is_right)) throw std::runtime_error("the result is wrong");
}

}  // namespace bench
