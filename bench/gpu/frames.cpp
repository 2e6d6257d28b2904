// The rows for frames that start and end in host memory. They are timed with the host's clock, as each call
// waits for its result.
#include <cstring>

#include "../rows.hpp"
#include "check.hpp"
#include "pixweld/pixweld.hpp"

namespace bench {
namespace {

using namespace pixweld;

constexpr int frame_timings = 31;

/// Several frames used in rotation, so that each has left the CPU's caches by the time it is used again.
class Frames {
public:
    static constexpr int count = 8;

    explicit Frames(Memory memory) {
        Format bgra = Format::named("bgra");
        bgra.alpha = Alpha::premultiplied;
        const std::vector<std::uint8_t> pixels = random_bytes(bgra.size_in_bytes(3840, 2160));
        for (int n = 0; n < count; ++n) {
            std::memcpy(images_.emplace_back(3840, 2160, bgra, memory).view().data, pixels.data(),
                        pixels.size());
        }
    }

    View operator[](int n) const { return images_[n % count].view(); }
    std::size_t frame_size() const { return images_[0].size_in_bytes(); }

private:
    std::vector<Image> images_;
};

double time_frames(const std::function<void(int)>& call) {
    int turn = 0;
    return median_of(frame_timings, [&] { return microseconds_of([&] { call(turn++); }); });
}

Result measure_host_frames(Memory memory) {
    const Frames inputs(memory);
    const Frames outputs(memory);
    const std::size_t size = inputs.frame_size();
    const Pipeline pipeline("median(3)");
    const auto ours = [&](int n) { pipeline.run(inputs[n], outputs[n], {.device = Device::gpu()}); };

    const Image expected(3840, 2160, inputs[0].format);
    pipeline.run(inputs[0], expected.view(), {.device = Device::cpu()});
    ours(0);
    if (std::memcmp(outputs[0].data, expected.view().data, size) != 0)
        throw std::runtime_error("the result is wrong");
    Result result{time_frames(ours)};

    const Image arriving(3840, 2160, inputs[0].format, Memory::device);
    const Image leaving(3840, 2160, inputs[0].format, Memory::device);
    if (memory == Memory::host) {
        result.peer_name = "cudaMemcpy there and back";
        result.peer = time_frames([&](int n) {
            check(cudaMemcpy(arriving.view().data, inputs[n].data, size, cudaMemcpyHostToDevice));
            check(cudaMemcpy(outputs[n].data, arriving.view().data, size, cudaMemcpyDeviceToHost));
        });
        return result;
    }
    cudaStream_t up = nullptr;
    cudaStream_t down = nullptr;
    check(cudaStreamCreateWithFlags(&up, cudaStreamNonBlocking));
    check(cudaStreamCreateWithFlags(&down, cudaStreamNonBlocking));
    result.peer_name = "both copies at once";
    result.floor = result.peer = time_frames([&](int n) {
        check(cudaMemcpyAsync(arriving.view().data, inputs[n].data, size, cudaMemcpyHostToDevice, up));
        check(cudaMemcpyAsync(outputs[n].data, leaving.view().data, size, cudaMemcpyDeviceToHost, down));
        check(cudaStreamSynchronize(up));
        check(cudaStreamSynchronize(down));
    });
    check(cudaStreamDestroy(up));
    check(cudaStreamDestroy(down));
    return result;
}

}  // namespace

std::vector<Row> frame_rows() {
    return {{"frame-pinned", true, [] { return measure_host_frames(Memory::pinned); }},
            {"frame-pageable", true, [] { return measure_host_frames(Memory::host); }}};
}

}  // namespace bench
