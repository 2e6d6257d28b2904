// A stream of whole frames on its way through a batch.
//
// A few threads take the frames in turn, and each reads, computes and writes its own. Every stage goes in
// order, so while one thread waits for input or for room in the output, the others work. A frame is written
// as soon as it is done, and memory is a frame in and a frame out for each thread.
#pragma once

#include "files/policy/file_plan.hpp"
#include "files/run/batch.hpp"
#include "files/run/observer.hpp"

namespace pixweld {

/// Commits `output`, or throws the failure of the earliest frame once all before it are written.
///
/// It sets `abandoned` when no more input is wanted, which must end a wait for it. `written` is given the
/// pixels of each frame's input, one call at a time. `observer` may be null.
void pass_frames(const Batch& batch, FilePlan& conversion, Output& output, std::atomic<bool>& abandoned,
                 const std::function<void(std::int64_t)>& written, FileObserver* observer, StageTimes& times);

}  // namespace pixweld
