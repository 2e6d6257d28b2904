#include "gpu/driver/capture.hpp"

#include <fmt/format.h>

#include "pixweld/error.hpp"

namespace pixweld::cuda {

bool is_captured(CUstream stream) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const CUresult result = driver().is_capturing.unchecked(stream, &status);
    if (result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT) {
        throw UsageError(
            "the default stream cannot be used while a CUDA graph is being captured: pass the capturing "
            "stream");
    }
    check(result, driver().is_capturing.name);
    if (status == CU_STREAM_CAPTURE_STATUS_INVALIDATED)
        throw UsageError(
            "an earlier error has invalidated the stream's capture of a CUDA graph: end the capture");
    return status == CU_STREAM_CAPTURE_STATUS_ACTIVE;
}

void refuse_capture(CUstream stream, const char* what) {
    if (is_captured(stream))
        throw UsageError(fmt::format("{} waits for the GPU, so it cannot be captured in a CUDA graph", what));
}

void GraphMemory::keep(CUstream stream, std::vector<std::shared_ptr<const void>> memory) {
    reclaim();
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    CUgraph graph = nullptr;
    driver().capture_info(stream, &status, nullptr, &graph, nullptr, nullptr);

    std::list<GraphHold> added(1);
    added.front().memory = std::move(memory);
    // This runs on a thread of the driver, which must make no CUDA call. So it only marks the memory as
    // unused.
    const CUhostFn mark = [](void* hold) { static_cast<GraphHold*>(hold)->is_unused = true; };
    CUuserObject object = nullptr;
    driver().create_user_object(&object, &added.front(), mark, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    {
        const std::lock_guard lock(mutex_);
        holds_.splice(holds_.end(), added);
    }
    const CUresult result = driver().give_to_graph.unchecked(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
    if (result != CUDA_SUCCESS) driver().release_user_object.unchecked(object, 1);
    check(result, driver().give_to_graph.name);
}

void GraphMemory::reclaim() {
    const std::lock_guard lock(mutex_);
    holds_.remove_if([](const GraphHold& hold) { return hold.is_unused.load(); });
}

}  // namespace pixweld::cuda
