// Processes a stream of whole frames (Y4M or raw video) within a batch.
//
// A few threads take the frames round-robin, and each reads, computes and writes its own. Frames pass each
// stage in order, so while one thread waits for input or for room in the output, the others keep working. A
// frame is written as soon as it is done. Each thread holds one input frame and one output frame.
#pragma once

#include "files/policy/file_plan.hpp"
#include "files/run/batch.hpp"
#include "files/run/observer.hpp"

namespace pixweld {

/// Processes all frames and commits `output`. If a frame fails, the frames before it are still written, and
/// then the earliest failure is thrown.
///
/// `abandoned` is set when no more input is needed, and the caller must make that interrupt any wait for
/// input. `written` is called after each frame with its number of input pixels, never concurrently.
/// `observer` may be null.
void process_frames(const Batch& batch, FilePlan& file_plan, Output& output, std::atomic<bool>& abandoned,
                    const std::function<void(std::int64_t)>& written, FileObserver* observer,
                    StageTimes& times);

}  // namespace pixweld
