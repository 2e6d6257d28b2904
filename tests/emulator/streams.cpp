// The emulated driver's streams and events.
#include "driver_state.hpp"

using emulator::resolve;

struct CUevent_st {
    unsigned long long context_id = 0;
    CUstream stream = nullptr;
    long position = 0;  ///< The event happens when `stream` has finished so many pieces of work.
    std::shared_ptr<std::chrono::steady_clock::time_point> time;

    bool has_happened() const { return stream == nullptr || stream->finished >= position; }
};

namespace {

CUevent checked(CUevent event) {
    emulator::check_owner(event->context_id, "an event");
    return event;
}

/// Runs `action`, unless the stream is being captured, which invalidates the capture. CUDA forbids waiting
/// for such a stream. It allows recording events there, but the host could never see them complete, so the
/// emulator forbids that too.
CUresult unless_captured(CUstream stream, const std::function<void()>& action) {
    if (stream->capture != nullptr) {
        stream->capture->is_invalidated = true;
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    action();
    return CUDA_SUCCESS;
}

void record(CUevent event, CUstream stream) {
    event->stream = stream;
    event->time = std::make_shared<std::chrono::steady_clock::time_point>();
    stream->add([time = event->time] { *time = std::chrono::steady_clock::now(); });
    event->position = stream->submitted;
}

CUresult elapsed_time(float* milliseconds, CUevent start, CUevent end) {
    if (!start->has_happened() || !end->has_happened()) return CUDA_ERROR_NOT_READY;
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return CUDA_SUCCESS;
}

bool is_default(CUstream stream) { return stream == nullptr || stream == CU_STREAM_LEGACY; }

}  // namespace

CUstream emulator::make_stream(CUcontext context) {
    return &driver_state().streams.emplace_back(CUstream_st{context, context->id});
}

CUstream emulator::resolve(CUstream stream) {
    if (is_default(stream)) return current_context()->default_stream;
    check_owner(stream->context_id, "a stream");
    return stream;
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
    IN_CONTEXT(*stream = emulator::make_stream(emulator::current_context());
               (*stream)->is_blocking = flags == CU_STREAM_DEFAULT);
}
CUresult cuStreamDestroy(CUstream stream) { IN_CONTEXT(resolve(stream)->finish()); }
CUresult cuStreamSynchronize(CUstream stream) {
    UNLESS_CAPTURING(return unless_captured(resolve(stream), [&] { resolve(stream)->finish(); }));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
    ANYWHERE(*context = is_default(stream) ? emulator::current_context() : stream->context;
             return *context != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
    IN_CONTEXT(return unless_captured(resolve(stream), [&] {
        resolve(stream)->add([other = resolve(checked(event)->stream), position = event->position] {
            other->run_until(position);
        });
    }));
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
    IN_CONTEXT(*event = new CUevent_st{emulator::current_context()->id});
}
CUresult cuEventDestroy(CUevent event) { IN_CONTEXT(delete checked(event)); }
CUresult cuEventQuery(CUevent event) {
    UNLESS_CAPTURING(return checked(event)->has_happened() ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY);
}
CUresult cuEventSynchronize(CUevent event) {
    UNLESS_CAPTURING(resolve(checked(event)->stream)->run_until(event->position));
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
    IN_CONTEXT(return unless_captured(resolve(stream), [&] { record(checked(event), resolve(stream)); }));
}

#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-identifier-naming): the older name, which the header has replaced.
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
    IN_CONTEXT(return elapsed_time(milliseconds, checked(start), checked(end)));
}
