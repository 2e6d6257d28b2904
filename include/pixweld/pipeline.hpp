// `Pipeline` is a parsed sequence of steps, which runs on pixels in memory on the CPU or on a GPU. Errors are
// thrown as the exceptions of pixweld/error.hpp. For files, see pixweld/files.hpp.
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

/// The time of each stage of a call, in milliseconds. On a GPU the times come from CUDA events, so the call
/// waits for the work to finish.
struct Timing {
    double upload = 0;
    double compute = 0;
    double download = 0;
};

struct RunOptions {
    Device device;
    /// The threads that compute, or that copy for a GPU. 0 for as many as the process has cores available.
    int threads = 0;
    void* stream = nullptr;  ///< A cudaStream_t or CUstream in the GPU's primary context.
    /// If set, the stages run one after the other, and their times are added to `*timing`.
    Timing* timing = nullptr;
};

/// An immutable value that is cheap to copy and safe to use from many threads at once. It caches the plans
/// and kernels that its calls have needed, so keep it rather than parse its text again.
class Pipeline {
public:
    /// The empty pipeline, which only converts between formats.
    PIXWELD_API Pipeline();

    /// Parses text such as "exposure(1.5) | gamma(2.2)". Throws a PipelineError.
    PIXWELD_API explicit Pipeline(std::string_view text);

    // There are no move operations: they would leave an unusable pipeline behind, and save next to nothing.
    Pipeline(const Pipeline&) = default;
    Pipeline& operator=(const Pipeline&) = default;
    ~Pipeline() = default;

    /// The steps of `first` followed by those of `second`.
    friend PIXWELD_API Pipeline operator|(const Pipeline& first, const Pipeline& second);

    /// The steps as text, with every default spelled out. The text parses back to the same pipeline.
    PIXWELD_API std::string text() const;

    /// The format of the result for an input of the format `input`. Throws a UsageError if the steps do not
    /// suit its channels.
    PIXWELD_API Format output_format(const Format& input) const;

    /// The size of the result for an input of the size `input`. Throws a UsageError if a crop reaches beyond
    /// the image.
    PIXWELD_API Size output_size(Size input) const;

    /// The size of the result when converting between two formats. If either has subsampled chroma, a side
    /// that `resize` derives is rounded to the nearest even number, as video encoders require.
    PIXWELD_API Size output_size(Size input, const Format& from, const Format& to) const;

    /// Describes what a run between these formats would lose, such as alpha or precision.
    PIXWELD_API std::vector<std::string> warnings(const Format& input, const Format& output) const;

    /// Runs the steps on `input` and converts the result to the format of `output`. The size of `output` must
    /// be one that either overload of `output_size` returns.
    ///
    /// If both views are in device memory, the work is queued on `options.stream` and the call returns at
    /// once. Otherwise it returns when the work is done.
    ///
    /// To work in place, `output` may be exactly the memory of `input`, provided that both have the same size
    /// in pixels and in bytes, and the same planes. Any other overlap is refused with a UsageError.
    PIXWELD_API void run(const ConstView& input, const View& output, const RunOptions& options = {}) const;

    /// Runs the steps on a batch of images of any sizes. Images of one format share a GPU launch and run in
    /// no set order, so no output may overlap another image of the batch.
    PIXWELD_API void run(std::span<const ConstView> inputs, std::span<const View> outputs,
                         const RunOptions& options = {}) const;

private:
    friend struct PipelineAccess;
    class State;

    explicit Pipeline(std::shared_ptr<State> state);

    std::shared_ptr<State> state_;
};

/// One of several outputs that `run_branches` makes from one input.
struct Branch {
    Pipeline pipeline;
    View output;
};

/// Runs several pipelines on one input, on one device, and reads `input` only once where the pipelines allow.
/// Each output gets the same bytes as from its pipeline's `run`. No output may overlap the input or another
/// output.
PIXWELD_API void run_branches(const ConstView& input, std::span<const Branch> branches,
                              const RunOptions& options = {});

}  // namespace pixweld
