// The emulated driver's stream capture and graphs, with CUDA's rules for what invalidates a capture.
#include <algorithm>
#include <utility>

#include "driver_state.hpp"

using emulator::driver_state;
using emulator::resolve;

struct CUgraphExec_st {
    CUgraph_st graph;
};

struct CUuserObject_st {
    std::shared_ptr<void> reference;
};

namespace {

// LeakSanitizer crashes on the dynamic thread-local storage that a dlopened library would otherwise get.
__attribute__((tls_model("initial-exec"))) thread_local CUstreamCaptureMode thread_mode =
    CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult capture_status(CUstream stream, CUstreamCaptureStatus* status) {
    const auto blocks_the_default = [](const CUstream_st& other) {
        return other.is_blocking && other.capture != nullptr;
    };
    if (stream == stream->context->default_stream &&
        std::ranges::any_of(driver_state().streams, blocks_the_default))
        return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
    *status = stream->capture == nullptr        ? CU_STREAM_CAPTURE_STATUS_NONE
              : stream->capture->is_invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult end_capture(CUstream stream, CUgraph* graph) {
    *graph = std::exchange(stream->capture, nullptr);
    std::erase(driver_state().captures, *graph);
    if (!(*graph)->is_invalidated) return CUDA_SUCCESS;
    delete std::exchange(*graph, nullptr);
    return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

}  // namespace

bool emulator::breaks_a_capture() {
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
    bool breaks = false;
    for (CUgraph capture : driver_state().captures) {
        const bool forbids =
            capture->thread == std::this_thread::get_id()
                ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == capture->mode;
        capture->is_invalidated |= forbids;
        breaks |= forbids;
    }
    return breaks;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
    ANYWHERE(std::swap(*mode, thread_mode));
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    IN_CONTEXT(resolve(stream)->capture =
                   driver_state().captures.emplace_back(new CUgraph_st{mode, std::this_thread::get_id()}));
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    IN_CONTEXT(return end_capture(resolve(stream), graph));
}
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
    IN_CONTEXT(return capture_status(resolve(stream), status));
}

// NOLINTNEXTLINE(readability-identifier-naming): the older name, which the header has replaced.
extern "C" CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status,
                                              cuuint64_t* /*id*/, CUgraph* graph,
                                              const CUgraphNode** /*dependencies*/, std::size_t* /*count*/) {
    IN_CONTEXT(*graph = resolve(stream)->capture; return capture_status(resolve(stream), status));
}

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned /*references*/,
                            unsigned /*flags*/) {
    IN_CONTEXT(*object = new CUuserObject_st{{data, destroy}});
}
CUresult cuUserObjectRelease(CUuserObject object, unsigned /*references*/) { IN_CONTEXT(delete object); }

/// Always behaves as with CU_GRAPH_USER_OBJECT_MOVE: the graph takes over the caller's reference.
CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned /*references*/,
                                 unsigned /*flags*/) {
    IN_CONTEXT(graph->owned.push_back(object->reference); delete object);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long /*flags*/) {
    IN_CONTEXT(*executable = new CUgraphExec_st{*graph});
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
    IN_CONTEXT(resolve(stream)->add([graph = executable->graph] {
        for (const auto& node : graph.nodes) node();
    }));
}
CUresult cuGraphDestroy(CUgraph graph) { IN_CONTEXT(delete graph); }
CUresult cuGraphExecDestroy(CUgraphExec executable) { IN_CONTEXT(delete executable); }
