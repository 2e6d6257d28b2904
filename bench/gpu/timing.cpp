#include "timing.hpp"

#include <map>

#include "../rows.hpp"
#include "check.hpp"
#include "floors.hpp"
#include "pixweld/image.hpp"

namespace bench {
namespace {

constexpr int calls_per_timing = 16;
constexpr int timings = 7;

// The limits that `time_briefly` uses, in microseconds.
constexpr double brief_timing = 1500;
constexpr double long_call = 10e3;
/// A call shorter than this is limited by the host, whose timing varies far more than the GPU's.
constexpr double short_call = 20;
constexpr int timings_of_short_calls = 21;

double time_calls(const std::function<void(int)>& call, int calls) {
    static const auto events = [] {
        std::pair<cudaEvent_t, cudaEvent_t> made;
        check(cudaEventCreate(&made.first));
        check(cudaEventCreate(&made.second));
        return made;
    }();
    static int set = 0;
    check(cudaEventRecord(events.first, stream()));
    for (int n = 0; n < calls; ++n) call(set++ % buffer_sets);
    check(cudaEventRecord(events.second, stream()));
    check(cudaEventSynchronize(events.second));
    check(cudaGetLastError());
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events.first, events.second));
    return 1000.0 * milliseconds / calls;
}

}  // namespace

cudaStream_t stream() {
    static cudaStream_t the_stream = [] {
        cudaStream_t made = nullptr;
        check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
        return made;
    }();
    return the_stream;
}

double time_on_gpu(const std::function<void(int)>& call) {
    return median_of(timings, [&] { return time_calls(call, calls_per_timing); });
}

double time_briefly(const std::function<void(int)>& call) {
    call(0);
    const double once = time_calls(call, 1);
    if (once > long_call) return once;
    const int calls = std::clamp(static_cast<int>(brief_timing / once), 1, calls_per_timing);
    return median_of(once < short_call ? timings_of_short_calls : 3, [&] { return time_calls(call, calls); });
}

double time_of_copy(std::size_t bytes) {
    static std::map<std::size_t, double> known;
    if (known.contains(bytes)) return known.at(bytes);
    const std::size_t size = bytes / 2;
    const std::vector<std::uint8_t> noise = random_bytes(size);
    std::vector<pixweld::Image> buffers;
    buffers.reserve(std::size_t{2} * buffer_sets);
    for (int n = 0; n < 2 * buffer_sets; ++n) {
        void* const data =
            buffers.emplace_back(size, 1, pixweld::Format{}, pixweld::Memory::device).view().data;
        if (n < buffer_sets)
            check(cudaMemcpy(data, n == 0 ? noise.data() : buffers[0].view().data, size, cudaMemcpyDefault));
    }
    check(cudaDeviceSynchronize());
    return known[bytes] = time_on_gpu([&](int set) {
               copy_on_gpu(buffers[set].view().data, buffers[set + buffer_sets].view().data, size, stream());
           });
}

double time_of_arithmetic(double operations) {
    static const double rate = [] {
        double done = 0;
        const double time = time_on_gpu([&](int /*set*/) { done = multiply_on_gpu(stream()); });
        return done / time;
    }();
    return operations / rate;
}

}  // namespace bench
