// Running a pipeline from files to files, as `pixweld run` does, and inspecting files.
//
// An output file appears complete or not at all. The options are those of the command, and
// docs/command-line.md explains them at more length.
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

/// The compression of a TIFF output.
enum class Compression { none, lzw, deflate, zstd, jpeg };

/// Whether the steps receive the indices or the colours of an image with a palette.
enum class PaletteUse { indices, colors };

/// The order of the axes of a three-dimensional `.npy` array: height x width x channels, channels x height x
/// width, or a stack of grey pages. In a four-dimensional array, the first axis counts pages.
enum class Axes { hwc, chw, pages };

/// The format and size of video frames that follow one another without a header.
struct RawFrames {
    std::string format;  ///< A name for Format::named.
    Size size;

    /// Parses text such as "nv12:1920x1080". Throws a UsageError.
    PIXWELD_API static RawFrames parse(std::string_view text);
};

/// Selects part `index`, counted from 0, of `count` disjoint parts of the inputs, so that several processes
/// can share a batch. A hash of an input's relative path decides which part it belongs to.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;
};

/// The options of `run_files`.
struct FileOptions {
    Device device;
    int threads = 0;     ///< 0 for as many as the process has cores available.
    std::string suffix;  ///< Appended to the stem of each file that is written into a folder.
    /// Descends into subfolders, and mirrors them in the output folder.
    bool recursive = false;
    /// Skips a file whose output exists, unless that is empty or older than the input. This resumes a batch.
    bool skip_existing = false;
    bool in_place = false;  ///< Allows an output to replace its own input.

    // Each of these four that is not set is taken from the input.
    std::optional<SampleType> type;
    std::optional<Compression> compression;
    /// The output's file format, as an extension such as "tif" or "png". `describe_formats` lists them.
    std::optional<std::string> format;
    std::optional<Alpha> alpha;  ///< Overrides the kind of alpha that the input declares.

    /// Treats a declared nodata value as an ordinary value, and drops the tag that declares it.
    bool ignore_nodata = false;
    /// The most pixels that a page or frame may have, before and after each step. A larger one is refused.
    std::int64_t max_pixels = std::int64_t{1} << 36;

    /// Reports progress. It may be called from any thread, but never from two at once. `fraction` is the
    /// share of the input bytes that is done, from 0 to 1.
    std::function<void(std::size_t files_done, std::size_t files, double fraction)> progress;

    /// Set this flag to cancel the batch. Unfinished files are then abandoned, leave nothing behind, and
    /// count as failed.
    const std::atomic<bool>* cancel = nullptr;

    std::optional<RawFrames> raw;  ///< The format and size of inputs that have no header.
    /// The memory format of the output, as a name for Format::named. The output is then raw frames, unless
    /// its file name or `format` selects Y4M.
    std::optional<std::string> raw_out;

    // How to interpret the input's YUV, or the output's if the input is not YUV. Each that is not set is
    // taken from the stream's tags. Failing those, the matrix is chosen by the frame size, and the others
    // have the defaults of `Yuv`.
    std::optional<YuvMatrix> matrix;
    std::optional<YuvRange> range;
    std::optional<ChromaFilter> chroma;
    // The output's YUV. Each that is not set is taken from the input, except that a Y4M output gets the usual
    // matrix for its own frame size unless `matrix` is set.
    std::optional<YuvMatrix> out_matrix;
    std::optional<YuvRange> out_range;

    /// Writes JPEG as progressive, and treats video frames as progressive even if the stream says otherwise.
    bool progressive = false;

    /// With `type`, keeps the stored numbers instead of rescaling them to the new type's range.
    bool keep_values = false;
    std::optional<double> nodata;      ///< Overrides the nodata value that the input declares. It may be NaN.
    std::optional<double> out_nodata;  ///< The output's nodata value, for inputs that have nodata.
    std::optional<int> quality;        ///< The JPEG quality, from 1 to 100. If not set, 95.
    std::optional<std::size_t> page;   ///< Processes only this page or frame, counted from 0.
    /// A cap on pixel buffers, in bytes. With 0, it follows from the memory available to the process.
    std::uint64_t memory = 0;
    Shard shard;

    /// With `in_place`, allows a result to replace its input even if it lacks some of the input's content.
    bool allow_loss = false;
    /// If not set, the steps receive the indices when they only copy pixels or when the palette is a
    /// microscope's display table, and otherwise the colours.
    std::optional<PaletteUse> palette;
    /// The colour behind transparent pixels when the output cannot hold alpha, as red, green and blue from 0
    /// to 1. If not set, white.
    std::optional<std::array<double, 3>> background;

    /// With `type`, maps white to white even to or from a signed or 32-bit integer type. Such a change of
    /// type needs either this or `keep_values`.
    bool rescale = false;
    /// The order of the axes of a `.npy` input and of its output. If not set, the shape must be unambiguous.
    std::optional<Axes> axes;

    /// Spells an option in errors, warnings and notes, for a program that has its own syntax for options. It
    /// receives the same arguments as `set`, and `value` may be empty. If not set, messages use C++ syntax.
    std::function<std::string(std::string_view name, std::string_view value)> spell_option;

    /// Sets an option of `pixweld run` by its name without the leading dashes, such as ("memory", "512M"). A
    /// flag takes no value. Throws a UsageError.
    PIXWELD_API void set(std::string_view name, std::string_view value = {});
};

/// The outcome for one input file.
struct FileResult {
    enum class Status { ok, failed, skipped };

    std::filesystem::path input;
    std::filesystem::path output;
    Status status = Status::failed;
    std::string error;  ///< Why the file failed.
    std::vector<std::string> warnings;
    std::int64_t pixels = 0;  ///< Input pixels.
    std::int64_t frames = 0;  ///< The frames written, if the input or the output is raw frames or Y4M.
};

/// "ok", "failed" or "skipped".
PIXWELD_API std::string to_string(FileResult::Status status);

/// The time spent in each stage, in milliseconds, summed over the threads. Stages overlap, so the sum may
/// exceed the elapsed time.
struct StageTimes {
    double decode = 0;
    double encode = 0;
    double cpu = 0;  ///< Running the pipeline's steps on the CPU.
    Timing gpu;
};

/// How many entries of the input folders were not read, by kind. A kind is an extension in lower case, such
/// as ".txt", or one of "subfolder", "hidden", "camera raw", "sidecar" and "no extension".
using PassedOver = std::map<std::string, std::size_t>;

/// The outcome of a batch.
struct Report {
    std::vector<FileResult> files;  ///< In the order of the inputs, with each folder's files sorted by name.
    std::size_t images = 0;         ///< The number of files written.
    std::size_t failed = 0;
    std::size_t skipped = 0;
    std::int64_t pixels = 0;  ///< The input pixels of the files that were written.
    double seconds = 0;       ///< Elapsed time.
    std::string device;       ///< The devices that did the work, in words.
    bool used_gpu = false;
    StageTimes stages;
    std::vector<std::string> notes;
    std::int64_t frames = 0;     ///< The total frames of the files that were written.
    bool output_closed = false;  ///< The reader of the output pipe closed it early. This is not a failure.
    PassedOver passed_over;      ///< Counted over the whole batch, not only this shard.
};

/// Runs `pipeline` on each of `inputs`, which may be files, folders and pipes.
///
/// `output` names a file if there is a single input file and `output` has a known extension, is a pipe, or
/// receives raw frames. Otherwise it names a folder, which is created. "-" means standard input or standard
/// output. With `in_place`, an empty `output` means the folder of each input.
///
/// A file that fails is recorded in the report and does not stop the others. If a UsageError or a DeviceError
/// is thrown, nothing was written.
PIXWELD_API Report run_files(const Pipeline& pipeline, const std::vector<std::filesystem::path>& inputs,
                             const std::filesystem::path& output, const FileOptions& options = {});

/// Describes in words what `run_files` would do with one file: the device that it would choose, that device's
/// plan, and the bytes moved.
PIXWELD_API std::string explain(const Pipeline& pipeline, const std::filesystem::path& input,
                                const FileOptions& options = {});

/// Describes the first page of a file.
struct FileInfo {
    std::string container;   ///< The file format.
    std::int64_t width = 0;  ///< After the orientation is applied, which is how the steps see the image.
    std::int64_t height = 0;
    int channels = 0;
    std::string type;  ///< The stored sample type, such as "u12". It may be one that pixweld cannot read.
    std::size_t pages = 0;  ///< The number of pages, or of video frames.
    Alpha alpha = Alpha::none;
    std::optional<std::string> nodata;
    bool georeferenced = false;
    std::string layout;  ///< How the file arranges its samples, in words.
    std::string compression;
    std::string unsupported;               ///< Why `run_files` would refuse the file; empty if it would not.
    std::vector<std::string> stream_tags;  ///< The words of a Y4M header.
    int orientation = 1;                   ///< From 1 to 8, as in TIFF and EXIF.
    /// The sources of the georeferencing: "GeoTIFF" for the file's own tags, and the names of sidecar files.
    std::vector<std::string> georeferencing;
};

/// Describes a file. Only its headers are read, except that a text matrix or a pipe is read to the end.
/// Throws a FileError.
PIXWELD_API FileInfo inspect(const std::filesystem::path& path, const std::optional<RawFrames>& raw = {});

/// Like `inspect`, but interprets the file as `run_files` would with the `raw` and `axes` of `options`.
PIXWELD_API FileInfo inspect_with(const std::filesystem::path& path, const FileOptions& options);

/// Lists the supported file formats and the named memory formats, as text for people.
PIXWELD_API std::string describe_formats();

}  // namespace pixweld
