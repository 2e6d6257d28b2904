// A chain of steps, and running it on pixels in memory.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pixweld/devices.hpp"
#include "pixweld/image.hpp"

namespace pixweld {

/// Milliseconds. On a GPU they come from CUDA events, which the call waits for.
struct Timing {
    double upload = 0;
    double compute = 0;
    double download = 0;
};

struct RunOptions {
    Device device;
    int threads = 0;         ///< To compute, or to copy for a GPU. 0 for the cores that the process may use.
    void* stream = nullptr;  ///< A cudaStream_t or CUstream of the GPU's primary context.
    Timing* timing =
        nullptr;  ///< If set, the stages run one after the other and their times are added to it.
};

/// An immutable value: cheap to copy, and safe to use from many threads at once. It remembers the plans and
/// kernels that it has needed, so keep it rather than parse its text again.
class Pipeline {
public:
    /// The empty pipeline, which only converts.
    PIXWELD_API Pipeline();

    /// Such as "exposure(1.5) | gamma(2.2)". Throws a PipelineError.
    PIXWELD_API explicit Pipeline(std::string_view text);

    // A move would leave a pipeline without a meaning, and save next to nothing.
    Pipeline(const Pipeline&) = default;
    Pipeline& operator=(const Pipeline&) = default;
    ~Pipeline() = default;

    friend PIXWELD_API Pipeline operator|(const Pipeline& first, const Pipeline& second);

    /// With every default spelled out. It parses back to the same pipeline.
    PIXWELD_API std::string text() const;

    /// What the steps make of `input`. Throws a UsageError if they do not suit its channels.
    PIXWELD_API Format output_format(const Format& input) const;

    /// The same for a size. Throws a UsageError if a crop reaches beyond the image.
    PIXWELD_API Size output_size(Size input) const;

    /// The size of the result between two formats. Where either has subsampled chroma, a side that `resize`
    /// derives is the nearest even number, as video encoders require.
    PIXWELD_API Size output_size(Size input, const Format& from, const Format& to) const;

    /// What is lost between these formats, such as alpha or precision.
    PIXWELD_API std::vector<std::string> warnings(const Format& input, const Format& output) const;

    /// Runs the steps on `input` and converts the result to the format of `output`, whose size is that of
    /// either `output_size`.
    ///
    /// If both are in device memory, the work is queued on `options.stream` and the call returns at once.
    /// Otherwise it returns when the work is done. `output` may be the very memory of `input` if both
    /// have the same size in pixels and in bytes and the same planes; any other overlap is refused.
    PIXWELD_API void run(const ConstView& input, const View& output, const RunOptions& options = {}) const;

    /// The same for images of any sizes. Those of one format share a launch, and so run in no set order:
    /// no output may overlap another image of the batch.
    PIXWELD_API void run(std::span<const ConstView> inputs, std::span<const View> outputs,
                         const RunOptions& options = {}) const;

private:
    friend struct PipelineAccess;
    class State;

    explicit Pipeline(std::shared_ptr<State> state);

    std::shared_ptr<State> state_;
};

struct Branch {
    Pipeline pipeline;
    View output;
};

/// Gives each output the bytes that its pipeline's `run` would, on one device, and reads `input` once where
/// the pipelines allow. No output may overlap the input or another output.
PIXWELD_API void run_branches(const ConstView& input, std::span<const Branch> branches,
                              const RunOptions& options = {});

}  // namespace pixweld
