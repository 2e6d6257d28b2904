// Running a pipeline from files to files.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pixweld/pipeline.hpp"

namespace pixweld {

enum class Compression { none, lzw, deflate, zstd, jpeg };

/// What steps see of an image with a palette.
enum class PaletteUse { indices, colors };

/// The order of the axes of a `.npy` array that has three. With a fourth, the first counts pages.
enum class Axes { hwc, chw, pages };

/// Frames without a header, one after the other.
struct RawFrames {
    std::string format;  ///< A name for Format::named.
    Size size;

    /// Such as "nv12:1920x1080". Throws a UsageError.
    PIXWELD_API static RawFrames parse(std::string_view text);
};

/// One of `count` disjoint parts of the inputs, from 0. A hash of an input's relative path chooses its part.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
};

struct FileOptions {
    Device device;
    int threads = 0;     ///< 0 for the cores that the process may use.
    std::string suffix;  ///< Added to the stem of each file that is written into a folder.
    bool recursive = false;
    bool skip_existing = false;
    bool in_place = false;  ///< Lets an output replace its own input.

    // Where these are not set, the output follows the input.
    std::optional<SampleType> type;
    std::optional<Compression> compression;
    std::optional<std::string> format;  ///< An extension, such as "tif" or "png": see `describe_formats`.
    std::optional<Alpha> alpha;         ///< Overrides what the input says.

    bool ignore_nodata = false;  ///< Treats a declared nodata value as an ordinary one, and drops the tag.
    std::int64_t max_pixels = std::int64_t{1} << 36;  ///< Of one page or frame, before and after each step.

    /// Called from any thread, one call at a time. `fraction` is of the input bytes.
    std::function<void(std::size_t files_done, std::size_t files, double fraction)> progress;

    /// Once this is true, unfinished files are abandoned, leave nothing behind, and count as failed.
    const std::atomic<bool>* cancel = nullptr;

    std::optional<RawFrames> raw;  ///< What the inputs hold, if they have no header.
    /// A name for Format::named. The output is raw frames of it, unless its name or `format` asks for Y4M.
    std::optional<std::string> raw_out;

    // What YUV means: that of the input, or that of the output if the input has none. Where these are not
    // set, the stream's tags count. The matrix then follows from the size, and the rest are the defaults of
    // Yuv.
    std::optional<YuvMatrix> matrix;
    std::optional<YuvRange> range;
    std::optional<ChromaFilter> chroma;
    // Where these are not set, the output follows the input, but Y4M gets the matrix of its own size
    // unless `matrix` is set.
    std::optional<YuvMatrix> out_matrix;
    std::optional<YuvRange> out_range;

    /// Writes progressive JPEG, and takes frames as progressive whatever the stream says.
    bool progressive = false;

    bool keep_values = false;          ///< With `type`, keeps the numbers instead of rescaling them.
    std::optional<double> nodata;      ///< Overrides what the input says. It may be NaN.
    std::optional<double> out_nodata;  ///< In place of the input's, if it has any.
    std::optional<int> quality;        ///< Of JPEG, from 1 to 100. If not set, 95.
    std::optional<std::size_t> page;   ///< Only this one, from 0.
    std::uint64_t memory = 0;          ///< A cap on pixel buffers, in bytes; 0 for what the machine has.
    Shard shard;

    bool allow_loss = false;  ///< Lets a result replace its input although it lacks some of its content.
    /// If not set, copying steps keep the indices, as all steps do under a microscope's display table.
    std::optional<PaletteUse> palette;
    /// Red, green and blue from 0 to 1, behind what is transparent where the output cannot hold alpha. If
    /// not set, white.
    std::optional<std::array<double, 3>> background;

    bool rescale = false;  ///< With `type`, maps white to white, also to or from a signed or 32-bit integer.
    std::optional<Axes> axes;  ///< Of a `.npy` input and its output. If not set, the shape must tell them.

    /// How errors, warnings and notes name an option, for a program that has its own way to set one. It is
    /// given the arguments of `set`, of which `value` may be empty. If not set, they name it as C++ does.
    std::function<std::string(std::string_view name, std::string_view value)> spell_option;

    /// Sets an option of `pixweld run` by its name without dashes, such as ("memory", "512M"). One that is
    /// a flag takes no value. Throws a UsageError.
    PIXWELD_API void set(std::string_view name, std::string_view value = {});
};

struct FileResult {
    enum class Status { ok, failed, skipped };

    std::filesystem::path input;
    std::filesystem::path output;
    Status status = Status::failed;
    std::string error;
    std::vector<std::string> warnings;
    std::int64_t pixels = 0;
    std::int64_t frames = 0;  ///< Written, if the input or the output is raw frames or Y4M.
};

/// "ok", "failed" or "skipped".
PIXWELD_API std::string to_string(FileResult::Status status);

/// Milliseconds, summed over the threads. Stages overlap, so the sum may exceed the wall time.
struct StageTimes {
    double decode = 0;
    double encode = 0;
    double cpu = 0;  ///< The pipeline's steps, where the CPU ran them.
    Timing gpu;
};

/// How many entries of each kind were not read. A kind is an extension in lower case, such as ".txt", or one
/// of "subfolder", "hidden", "camera raw", "sidecar" and "no extension".
using PassedOver = std::map<std::string, std::size_t>;

struct Report {
    std::vector<FileResult> files;  ///< In the order of the inputs, folders sorted by name.
    std::size_t images = 0;         ///< Files written.
    std::size_t failed = 0;
    std::size_t skipped = 0;
    std::int64_t pixels = 0;  ///< Of the inputs of the files written.
    double seconds = 0;
    std::string device;
    bool used_gpu = false;
    StageTimes stages;
    std::vector<std::string> notes;
    std::int64_t frames = 0;     ///< Of the files written.
    bool output_closed = false;  ///< The reader of the output pipe left early, which is no failure.
    PassedOver passed_over;      ///< Of all shards.
};

/// `inputs` are files, folders and pipes. `output` is a file if there is one input file and `output` has a
/// known extension, is a pipe or gets raw frames; otherwise it is a folder, which is created. "-" is standard
/// input or output. With `in_place`, an empty `output` stands for the folder of each input.
///
/// A file that fails is reported and does not stop the rest. A UsageError or DeviceError means that nothing
/// was written.
PIXWELD_API Report run_files(const Pipeline& pipeline, const std::vector<std::filesystem::path>& inputs,
                             const std::filesystem::path& output, const FileOptions& options = {});

/// What `run_files` would do with one file, in words: kernels, halos, bytes moved and the device.
PIXWELD_API std::string explain(const Pipeline& pipeline, const std::filesystem::path& input,
                                const FileOptions& options = {});

/// Describes the first page of a file.
struct FileInfo {
    std::string container;
    std::int64_t width = 0;  ///< Once it is upright, as steps see it.
    std::int64_t height = 0;
    int channels = 0;
    std::string type;       ///< As stored, so it may be one that pixweld cannot read, such as "u12".
    std::size_t pages = 0;  ///< Or frames.
    Alpha alpha = Alpha::none;
    std::optional<std::string> nodata;
    bool georeferenced = false;
    std::string layout;
    std::string compression;
    std::string unsupported;               ///< Why `run_files` would refuse the file; empty if it would not.
    std::vector<std::string> stream_tags;  ///< The words of a Y4M header.
    int orientation = 1;                   ///< As TIFF and EXIF number them.
    /// Where the georeferencing is: "GeoTIFF" for the tags, and the names of sidecars.
    std::vector<std::string> georeferencing;
};

/// Reads only headers, but all of a text matrix or of a pipe. Throws a FileError.
PIXWELD_API FileInfo inspect(const std::filesystem::path& path, const std::optional<RawFrames>& raw = {});

/// The same, for a file as `run_files` would read it under the `raw` and the `axes` of `options`.
PIXWELD_API FileInfo inspect_with(const std::filesystem::path& path, const FileOptions& options);

/// The file formats and the named memory formats, in words.
PIXWELD_API std::string describe_formats();

}  // namespace pixweld
