// Helpers that act as a host program around pixweld's calls: they capture CUDA graphs and reset the GPU.
#pragma once

#include "gpu/fixture.hpp"
#include "platform/cuda_libraries.hpp"

/// A driver function that pixweld itself does not use, by its name in the toolkit's header.
#define DRIVER_CALL(name) support::driver_function<decltype(name)>(DRIVER_SYMBOL(name))
#define DRIVER_SYMBOL(name) #name

namespace support {

template <class Signature>
pixweld::cuda::DriverFunction<Signature> driver_function(const char* name) {
    return {name, reinterpret_cast<Signature*>(pixweld::platform::symbol_of_loaded_driver(name))};
}

/// The work that `queue` puts on a stream, captured in the global mode, which is the strictest.
class CapturedGraph {
public:
    CapturedGraph(CUstream stream, const std::function<void()>& queue) {
        CUgraph graph = nullptr;
        DRIVER_CALL(cuStreamBeginCapture)(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
        EXPECT_NO_THROW(queue());
        DRIVER_CALL(cuStreamEndCapture)(stream, &graph);
        DRIVER_CALL(cuGraphInstantiateWithFlags)(&executable_, graph, 0);
        DRIVER_CALL(cuGraphDestroy)(graph);
    }
    ~CapturedGraph() { DRIVER_CALL(cuGraphExecDestroy).unchecked(executable_); }
    CapturedGraph(const CapturedGraph&) = delete;
    CapturedGraph& operator=(const CapturedGraph&) = delete;

    void launch(CUstream stream) const { DRIVER_CALL(cuGraphLaunch)(executable_, stream); }

private:
    CUgraphExec executable_ = nullptr;
};

/// Resets the first GPU as cudaDeviceReset does. Its context does not exist again until somebody retains it.
inline void reset_gpu() { DRIVER_CALL(cuDevicePrimaryCtxReset)(0); }

inline TestImage seeded_test_image(pixweld::Size size, const pixweld::Format& format = rgb, int seed = 0) {
    Random random(seed);
    TestImage test_image(size.width, size.height, format);
    test_image.fill_random(random);
    return test_image;
}

/// A pipeline with an input and an output in device memory, and the bytes that the CPU gives.
struct DeviceCall {
    explicit DeviceCall(const std::string& text, const pixweld::Format& format = rgb,
                        pixweld::Size size = {11, 7})
        : pipeline(text),
          input(seeded_test_image(size, format)),
          blank(pipeline.output_size(size).width, pipeline.output_size(size).height, format),
          source(input),
          target(blank) {}

    void run(CUstream stream) const { pipeline.run(source.view(), target.view(), {.stream = stream}); }

    /// Waits for `stream`, and returns whether the output has the CPU's bytes.
    testing::AssertionResult matches_cpu(CUstream stream) const {
        return target.download(stream).has_bytes_of(on_cpu(pipeline, input, blank));
    }

    /// Fills the input with other pixels, after the work that is queued on `stream`.
    void refill(int seed, CUstream stream) {
        input = seeded_test_image(input.size(), input.format(), seed);
        pixweld::cuda::driver().upload(pixweld::cuda::device_pointer(source.view().data), input.bytes.data(),
                                       input.bytes.size(), stream);
        pixweld::cuda::driver().wait_for_stream(stream);
    }

    pixweld::Pipeline pipeline;
    TestImage input;
    TestImage blank;
    DeviceTestImage source;
    DeviceTestImage target;
};

}  // namespace support
