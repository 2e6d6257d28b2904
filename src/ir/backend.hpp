// The interface that the CPU and each GPU implement. A backend runs chains of primitives on images in memory.
// It knows neither steps nor files, and every backend writes the same bytes.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/views.hpp"
#include "ir/plan.hpp"
#include "pixweld/error.hpp"
#include "pixweld/pipeline.hpp"

namespace pixweld {

/// A GPU has too little free memory. It is otherwise unharmed, so a smaller task may succeed.
class OutOfDeviceMemory : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// A GPU failed after it had overwritten part of an input in place, so no other device can repeat the work.
class InputLost : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// The bytes that a backend takes for one task, besides its input and its output.
struct WorkingMemory {
    std::uint64_t per_thread;  ///< Scratch space of each thread that works on the task.
    std::uint64_t shared;      ///< Intermediate images, which those threads share.
};

/// A chain that one backend has prepared. Many threads may run it at once.
class Executable {
public:
    virtual ~Executable() = default;

    /// A task's output may be exactly the same memory as its input, but must not otherwise overlap it.
    virtual void run(std::span<const Task> tasks, const RunOptions& options) const = 0;
};

class Backend {
public:
    virtual ~Backend() = default;

    /// The device, as reports name it.
    virtual std::string name() const = 0;

    virtual std::unique_ptr<Executable> prepare(const OpChain& chain) = 0;

    /// Runs `tasks[n]` with `executables[n]`, which this backend prepared from `chains[n]`. All tasks have
    /// the same input, which is read only once where the chains allow. No output overlaps it.
    virtual void run_branches(std::span<const OpChain* const> chains,
                              std::span<const Executable* const> executables, std::span<const Task> tasks,
                              const RunOptions& options) = 0;

    /// How this backend would run `plan` on an image of `size`, in lines of text for `pixweld explain`.
    virtual std::string describe(const Plan& plan, Size size) const = 0;
};

}  // namespace pixweld
