/* The C API, for C99 and later and for other languages.
 *
 * - A function that can fail returns a status, and pixweld_last_error() then says why. Nothing is thrown.
 * - Any thread may call any function. A handle that is null, destroyed or of another kind is an error.
 * - Zero a struct and set its `struct_size` to its sizeof. Zero is the default of every member, and later
 *   versions only add members at the end.
 * - Text is UTF-8, and paths are as the system has them. */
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
    PIXWELD_ERROR_USAGE = 1,    /* The request is wrong, and nothing was written. */
    PIXWELD_ERROR_PIPELINE = 2, /* A mistake in a pipeline's text. The message points at it. */
    PIXWELD_ERROR_FILE = 3,     /* A file could not be read or written. */
    PIXWELD_ERROR_DEVICE = 4,   /* There is no usable GPU, or it failed. */
    PIXWELD_ERROR_MEMORY = 5,   /* The host's memory ran out. */
    PIXWELD_ERROR_OTHER = 6
} pixweld_status;

/* The message of this thread's latest failure, until its next. Never null. */
PIXWELD_API const char* pixweld_last_error(void);

/* "major.minor.patch". */
PIXWELD_API const char* pixweld_version(void);

/* The name of a GPU, counted from 0, which lasts as long as the library. Fails with the reason if that GPU
 * is not usable. */
PIXWELD_API pixweld_status pixweld_gpu_name(int32_t gpu, const char** name);

/* Gives back the GPU memory and the pinned memory that pixweld keeps for later calls. It waits for the GPUs
 * that pixweld has used, so no thread may be capturing a CUDA graph on them. Other calls may be running. */
PIXWELD_API pixweld_status pixweld_release_gpu_memory(void);

/* Pixels */

enum { PIXWELD_MEMORY_HOST = 0, PIXWELD_MEMORY_PINNED = 1, PIXWELD_MEMORY_DEVICE = 2 };

/* Pixels that belong to the caller. The choices that are text take the words of the command line. */
typedef struct pixweld_view {
    size_t struct_size;
    void* data; /* The first pixel of the top row. An input's pixels are only read. */
    int64_t width;
    int64_t height;
    int64_t pitch; /* Bytes from a row to the next: 0 for no padding, negative for bottom-up. */

    const char* format; /* Such as "rgb24", "bgra" or "nv12"; or null, with the next three instead. */
    const char* type;   /* Such as "u8" or "f32". */
    int32_t channels;   /* Alpha included, which is the last. */
    int32_t planar;     /* Not 0 if each channel has a plane of its own. */
    const char* alpha;  /* "none", "straight" or "premultiplied" (straight if the format's name has alpha). */

    int32_t memory;     /* A PIXWELD_MEMORY_ value. */
    int32_t has_nodata; /* Not 0 if `nodata` marks the samples that hold no data. */
    double nodata;
    double white; /* The stored value that means 1 (the largest integer, or 1.0). */

    const char* matrix; /* Of YUV: "601", "709" or "2020" (709). */
    const char* range;  /* "limited" or "full" (limited). */
    const char* chroma; /* "auto", "linear" or "nearest" (auto). */

    /* The second and the third plane. By default each follows the last row of the one before. */
    void* plane_data[2];
    int64_t plane_pitch[2];
} pixweld_view;

/* The bytes that a buffer needs for `view` at its pitches, if its planes follow each other. The last row
 * needs no padding. The view needs no addresses. */
PIXWELD_API pixweld_status pixweld_view_bytes(const pixweld_view* view, size_t* bytes);

typedef struct pixweld_buffer pixweld_buffer;

/* Uninitialised bytes at `*data`. Pinned and device memory need a GPU, and come from a pool: do not destroy
 * a buffer while work on it is queued. A `gpu` of -1 is the thread's current one, or else the first usable.
 */
PIXWELD_API pixweld_status pixweld_buffer_create(size_t bytes, int32_t memory, int32_t gpu,
                                                 pixweld_buffer** buffer, void** data);

/* As with free(), each of the destroy functions accepts null. */
PIXWELD_API pixweld_status pixweld_buffer_destroy(pixweld_buffer* buffer);

/* Pipelines */

typedef struct pixweld_pipeline pixweld_pipeline;

/* Such as "median(3) | exposure(1.5)". A pipeline remembers its plans and kernels, so keep it. */
PIXWELD_API pixweld_status pixweld_pipeline_create(const char* text, pixweld_pipeline** pipeline);

/* Calls that are under way with it finish normally. */
PIXWELD_API pixweld_status pixweld_pipeline_destroy(pixweld_pipeline* pipeline);

/* With every default spelled out. The text lasts as long as the pipeline. */
PIXWELD_API pixweld_status pixweld_pipeline_text(const pixweld_pipeline* pipeline, const char** text);

/* Overwrites `output` with the size and the format that the steps make of `input`, in the same kind of
 * memory and without data. Its texts last as long as the library. */
PIXWELD_API pixweld_status pixweld_pipeline_output(const pixweld_pipeline* pipeline,
                                                   const pixweld_view* input, pixweld_view* output);

/* The size of the result in a named `format`. Where that or the input has subsampled chroma, a side that
 * `resize` derives is the nearest even number. */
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
    const char* device;     /* "auto", "cpu", "gpu" or "gpu:N" (auto). */
    void* stream;           /* A cudaStream_t or CUstream of the GPU's primary context. */
    pixweld_timing* timing; /* If set, it gets the times of the stages, which then do not overlap. */
    int64_t threads;        /* (The cores that the process may use.) */
} pixweld_run_options;

/* Runs the steps on `count` images of any sizes, and converts each result to the format of its output.
 * `options` may be null.
 *
 * If all are in device memory, the work is queued on the stream and the call returns at once. An output may
 * be the very pixels of its own input; any other overlap is refused. */
PIXWELD_API pixweld_status pixweld_pipeline_run(const pixweld_pipeline* pipeline, const pixweld_view* inputs,
                                                const pixweld_view* outputs, size_t count,
                                                const pixweld_run_options* options);

/* Files */

typedef struct pixweld_report pixweld_report;

/* Does what `pixweld run` does. `inputs` and `options` are lists that end with null. An option is one of that
 * command's without its dashes, such as "suffix=_bright" or "recursive". `options` and `report` may be null,
 * and so may `output` with the option "in-place".
 *
 * PIXWELD_ERROR_FILE means that some files failed and the others were done. There is a report then, and
 * with PIXWELD_OK; otherwise `*report` is null. */
PIXWELD_API pixweld_status pixweld_pipeline_run_files(const pixweld_pipeline* pipeline,
                                                      const char* const* inputs, const char* output,
                                                      const char* const* options, pixweld_report** report);

PIXWELD_API pixweld_status pixweld_report_destroy(pixweld_report* report);

/* The texts in these two last as long as the report, and are never null. */
typedef struct pixweld_totals {
    size_t struct_size;
    size_t files; /* Written, failed and skipped. */
    size_t images;
    size_t failed;
    size_t skipped;
    int64_t pixels;
    double seconds;
    const char* device;
    const char* notes; /* One a line. */
    /* What was not read: a line for each kind, with its count and a space before it, such as "3 .txt". */
    const char* passed_over;
} pixweld_totals;

typedef struct pixweld_file_result {
    size_t struct_size;
    const char* input;
    const char* output;
    const char* status; /* "ok", "failed" or "skipped". */
    const char* error;
    const char* warnings; /* One a line. */
} pixweld_file_result;

PIXWELD_API pixweld_status pixweld_report_totals(const pixweld_report* report, pixweld_totals* totals);

PIXWELD_API pixweld_status pixweld_report_file(const pixweld_report* report, size_t index,
                                               pixweld_file_result* file);

/* NOLINTEND(modernize-use-using, readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif
