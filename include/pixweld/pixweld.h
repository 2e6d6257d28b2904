/* The C API, for C99 and later and for bindings to other languages. docs/c.md has an example.
 *
 * - A function that can fail returns a status, and pixweld_last_error() then gives the reason. No
 *   exception is thrown.
 * - Any thread may call any function. A handle that is null, destroyed or of the wrong kind gives an
 *   error.
 * - Before passing a struct, zero it and set its `struct_size` to its sizeof. Zero selects the default of
 *   every member, and later versions only add members at the end.
 * - Text is UTF-8. Paths are in the operating system's own encoding. */
#ifndef PIXWELD_PIXWELD_H
#define PIXWELD_PIXWELD_H

#include <stddef.h>
#include <stdint.h>

#include "pixweld/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using, readability-identifier-naming): this is C. */

typedef enum pixweld_status {
    PIXWELD_OK = 0,
    PIXWELD_ERROR_USAGE = 1,    /* The request is invalid. Nothing was written. */
    PIXWELD_ERROR_PIPELINE = 2, /* A mistake in a pipeline's text. The message points at it. */
    PIXWELD_ERROR_FILE = 3,     /* A file could not be read or written. */
    PIXWELD_ERROR_DEVICE = 4,   /* There is no usable GPU, or the GPU failed. */
    PIXWELD_ERROR_MEMORY = 5,   /* The host's memory ran out. */
    PIXWELD_ERROR_OTHER = 6
} pixweld_status;

/* The message of the calling thread's latest failure. It is valid until that thread's next failure, and is
 * never null. */
PIXWELD_API const char* pixweld_last_error(void);

/* The library's version, as "major.minor.patch". */
PIXWELD_API const char* pixweld_version(void);

/* Sets `*name` to the name of a GPU, counted from 0. The string is never freed. If that GPU is not usable,
 * the call fails and the message gives the reason. */
PIXWELD_API pixweld_status pixweld_gpu_name(int32_t gpu, const char** name);

/* Frees the GPU memory and the pinned memory that pixweld caches for later calls. Other calls may be
 * running. It synchronises every GPU that pixweld has used, so no thread may be capturing a CUDA graph on
 * them. */
PIXWELD_API pixweld_status pixweld_release_gpu_memory(void);

/* Pixels */

enum { PIXWELD_MEMORY_HOST = 0, PIXWELD_MEMORY_PINNED = 1, PIXWELD_MEMORY_DEVICE = 2 };

/* A reference to pixels that the caller owns. Members that are strings take the same words as the command
 * line. */
typedef struct pixweld_view {
    size_t struct_size;
    void* data; /* The first pixel of the top row. An input's pixels are only read. */
    int64_t width;
    int64_t height;
    int64_t pitch; /* Bytes from a row to the next: 0 for no padding, negative for bottom-up. */

    const char* format; /* Such as "rgb24" or "nv12". If null, the next three members apply. */
    const char* type;   /* Such as "u8" or "f32". */
    int32_t channels;   /* Including alpha, which is the last channel. */
    int32_t planar;     /* Not 0 if each channel has a plane of its own. */
    const char* alpha;  /* "none", "straight" or "premultiplied". Default: straight if `format` has it. */

    int32_t memory;     /* A PIXWELD_MEMORY_ value. */
    int32_t has_nodata; /* Not 0 if `nodata` marks the samples that hold no data. */
    double nodata;
    double white; /* The stored value that means 1. Default: the largest integer, or 1.0. */

    const char* matrix; /* The YUV matrix: "601", "709" (the default) or "2020". */
    const char* range;  /* The YUV range: "limited" (the default) or "full". */
    const char* chroma; /* The chroma filter: "auto" (the default), "linear" or "nearest". */

    /* The second and third planes. By default each follows the last row of the previous plane. */
    void* plane_data[2];
    int64_t plane_pitch[2];
} pixweld_view;

/* Sets `*bytes` to the size of the buffer that `view` needs at its pitches, if its planes follow each
 * other. The padding of the last row is not counted. The view's data pointers may be null. */
PIXWELD_API pixweld_status pixweld_view_bytes(const pixweld_view* view, size_t* bytes);

typedef struct pixweld_buffer pixweld_buffer;

/* Allocates uninitialised memory of the kind `memory`, a PIXWELD_MEMORY_ value, and sets `*data` to its
 * address. Pinned and device memory need a GPU and come from a pool, so do not destroy a buffer while work
 * on it is queued. A `gpu` of -1 means the calling thread's current GPU, or else the first usable one. */
PIXWELD_API pixweld_status pixweld_buffer_create(size_t bytes, int32_t memory, int32_t gpu,
                                                 pixweld_buffer** buffer, void** data);

/* As with free(), each of the destroy functions accepts null. */
PIXWELD_API pixweld_status pixweld_buffer_destroy(pixweld_buffer* buffer);

/* Pipelines */

typedef struct pixweld_pipeline pixweld_pipeline;

/* Parses text such as "median(3) | exposure(1.5)". A pipeline caches its plans and kernels, so keep it for
 * later calls. */
PIXWELD_API pixweld_status pixweld_pipeline_create(const char* text, pixweld_pipeline** pipeline);

/* Destroys a pipeline. Calls that are still using it finish normally. */
PIXWELD_API pixweld_status pixweld_pipeline_destroy(pixweld_pipeline* pipeline);

/* Sets `*text` to the steps with every default spelled out. The string lasts as long as the pipeline. */
PIXWELD_API pixweld_status pixweld_pipeline_text(const pixweld_pipeline* pipeline, const char** text);

/* Overwrites `*output` with the size and format of the result for `input`. It has the same kind of memory
 * as `input`, and no data. Its strings are never freed. */
PIXWELD_API pixweld_status pixweld_pipeline_output(const pixweld_pipeline* pipeline,
                                                   const pixweld_view* input, pixweld_view* output);

/* Gives the size of the result in the memory format named `format`. If that format or the input has
 * subsampled chroma, a side that `resize` derives is rounded to the nearest even number. */
PIXWELD_API pixweld_status pixweld_pipeline_output_size(const pixweld_pipeline* pipeline,
                                                        const pixweld_view* input, const char* format,
                                                        int64_t* width, int64_t* height);

typedef struct pixweld_timing {
    size_t struct_size;
    double upload_ms; /* 0 on the CPU, as is the download. */
    double compute_ms;
    double download_ms;
} pixweld_timing;

typedef struct pixweld_run_options {
    size_t struct_size;
    const char* device;     /* "auto" (the default), "cpu", "gpu" or "gpu:N". */
    void* stream;           /* A cudaStream_t or CUstream of the GPU's primary context. */
    pixweld_timing* timing; /* If set, the stages run one after the other and their times go here. */
    int64_t threads;        /* 0 for as many as the process has cores available. */
} pixweld_run_options;

/* Runs the steps on `count` images of any sizes, and converts each result to the format of its output.
 * `options` may be null.
 *
 * If all views are in device memory, the work is queued on the stream and the call returns at once. To
 * work in place, an output may be exactly the pixels of its own input. Any other overlap is refused. */
PIXWELD_API pixweld_status pixweld_pipeline_run(const pixweld_pipeline* pipeline, const pixweld_view* inputs,
                                                const pixweld_view* outputs, size_t count,
                                                const pixweld_run_options* options);

/* Files */

typedef struct pixweld_report pixweld_report;

/* Runs the steps on files, as `pixweld run` does. `inputs` and `options` are null-terminated arrays. Each
 * option is one of that command's without the leading dashes, such as "suffix=_bright" or "recursive".
 * `options` and `report` may be null, and so may `output` with the option "in-place".
 *
 * PIXWELD_ERROR_FILE means that some files failed and the others were processed. With that status and with
 * PIXWELD_OK, `*report` is set to a report that the caller must destroy. Otherwise it is set to null. */
PIXWELD_API pixweld_status pixweld_pipeline_run_files(const pixweld_pipeline* pipeline,
                                                      const char* const* inputs, const char* output,
                                                      const char* const* options, pixweld_report** report);

PIXWELD_API pixweld_status pixweld_report_destroy(pixweld_report* report);

/* The summary of a batch. The strings in this struct and the next last as long as the report, and are
 * never null. */
typedef struct pixweld_totals {
    size_t struct_size;
    size_t files;  /* All files: written, failed and skipped. */
    size_t images; /* The files written. */
    size_t failed;
    size_t skipped;
    int64_t pixels;
    double seconds;
    const char* device;
    const char* notes; /* Separated by newlines. */
    /* The folder entries that were not read: one line for each kind, with its count first, as in "3 .txt". */
    const char* passed_over;
} pixweld_totals;

typedef struct pixweld_file_result {
    size_t struct_size;
    const char* input;
    const char* output;
    const char* status; /* "ok", "failed" or "skipped". */
    const char* error;
    const char* warnings; /* Separated by newlines. */
} pixweld_file_result;

PIXWELD_API pixweld_status pixweld_report_totals(const pixweld_report* report, pixweld_totals* totals);

/* Describes one file of the batch. `index` counts from 0, and must be less than the totals' `files`. */
PIXWELD_API pixweld_status pixweld_report_file(const pixweld_report* report, size_t index,
                                               pixweld_file_result* file);

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
