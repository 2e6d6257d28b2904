// Tests the C API's own logic: handles, struct versions, argument checks and error messages. tests/install
// compares a C program's results with the command line's.
#include <cstring>
#include <thread>
#include <vector>

#include "pixweld/pixweld.h"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

#define EXPECT_FAILS(call, status, words)                    \
    do {                                                     \
        EXPECT_EQ(call, status);                             \
        EXPECT_THAT(pixweld_last_error(), HasSubstr(words)); \
    } while (false)

class CApi : public testing::Test {
protected:
    void SetUp() override { ASSERT_EQ(pixweld_pipeline_create("invert()", &invert), PIXWELD_OK); }
    void TearDown() override { EXPECT_EQ(pixweld_pipeline_destroy(invert), PIXWELD_OK); }

    static pixweld_view gray(void* data, int width, int height = 1) {
        return {.struct_size = sizeof(pixweld_view),
                .data = data,
                .width = width,
                .height = height,
                .format = "gray"};
    }

    pixweld_status run(pixweld_view input, pixweld_view output,
                       const pixweld_run_options* options = nullptr) {
        return pixweld_pipeline_run(invert, &input, &output, 1, options);
    }

    static pixweld_view output_of(const char* text, pixweld_view input) {
        pixweld_pipeline* pipeline = nullptr;
        pixweld_view output{sizeof output};
        input.struct_size = sizeof input;
        EXPECT_EQ(pixweld_pipeline_create(text, &pipeline), PIXWELD_OK);
        EXPECT_EQ(pixweld_pipeline_output(pipeline, &input, &output), PIXWELD_OK) << pixweld_last_error();
        pixweld_pipeline_destroy(pipeline);
        return output;
    }

    pixweld_pipeline* invert = nullptr;
    std::vector<unsigned char> source = {0, 10, 200, 255};
    std::vector<unsigned char> target = {7, 7, 7, 7};
};

TEST_F(CApi, RunsABatchAndTimesIt) {
    pixweld_view inputs[] = {gray(&source[3], 1, 2), gray(source.data(), 2)};
    inputs[0].pitch = -1;
    const pixweld_view outputs[] = {gray(target.data(), 1, 2), gray(&target[2], 2)};
    pixweld_timing timing{sizeof timing, 5, 0, 5};
    const pixweld_run_options options{.struct_size = sizeof options, .device = "cpu", .timing = &timing};
    ASSERT_EQ(pixweld_pipeline_run(invert, inputs, outputs, 2, &options), PIXWELD_OK);
    EXPECT_THAT(target, ElementsAre(0, 55, 255, 245));
    EXPECT_GT(timing.compute_ms, 0);
    EXPECT_EQ(timing.upload_ms + timing.download_ms, 0);
    EXPECT_EQ(pixweld_pipeline_run(invert, nullptr, nullptr, 0, nullptr), PIXWELD_OK);
}

TEST_F(CApi, TakesTypesNodataAndWhite) {
    std::vector<float> floats(4);
    pixweld_view input = gray(source.data(), 4);
    input.has_nodata = 1;
    input.nodata = 10;
    pixweld_view output{sizeof output, floats.data(), 4, 1, 0, nullptr, "f32", 1};
    output.has_nodata = 1;
    output.nodata = -1;
    output.white = 255;
    ASSERT_EQ(run(input, output), PIXWELD_OK) << pixweld_last_error();
    EXPECT_THAT(floats, ElementsAre(255, -1, 55, 0));
}

TEST_F(CApi, DescribesTheOutput) {
    const pixweld_view halved =
        output_of("resize(scale=0.5)", {.width = 10, .height = 6, .format = "nv12", .range = "full"});
    EXPECT_EQ(std::pair(halved.width, halved.height), (std::pair<std::int64_t, std::int64_t>(6, 4)));
    EXPECT_STREQ(halved.format, "nv12");
    EXPECT_STREQ(halved.range, "full");
    std::size_t bytes = 0;
    EXPECT_EQ(pixweld_view_bytes(&halved, &bytes), PIXWELD_OK);
    EXPECT_EQ(bytes, 6 * 4 + 6 * 2);

    const pixweld_view grey =
        output_of("gray()", {.width = 1, .height = 1, .format = "bgra", .alpha = "premultiplied"});
    EXPECT_EQ(grey.format, nullptr);
    EXPECT_STREQ(grey.type, "u8");
    EXPECT_EQ(grey.channels, 2);
    EXPECT_STREQ(grey.alpha, "premultiplied");
}

TEST_F(CApi, NamesTheOutputFormatOnlyIfItsLayoutMatches) {
    for (const char* name : {"bgr0", "0rgb", "gray10", "gray16"})
        EXPECT_STREQ(output_of("invert()", {.width = 1, .height = 1, .format = name}).format, name);
    EXPECT_EQ(output_of("", {.width = 1, .height = 1, .type = "u8", .channels = 4}).format, nullptr);
}

TEST_F(CApi, SizesTheOutputForItsFormat) {
    pixweld_pipeline* pipeline = nullptr;
    ASSERT_EQ(pixweld_pipeline_create("resize(height=480)", &pipeline), PIXWELD_OK);
    const pixweld_view input{sizeof input, nullptr, 1280, 720, 0, "rgb24"};
    std::int64_t width = 0;
    std::int64_t height = 0;
    for (const auto& [format, expected] : {std::pair{"nv12", 854}, {"yuv444p", 853}}) {
        EXPECT_EQ(pixweld_pipeline_output_size(pipeline, &input, format, &width, &height), PIXWELD_OK);
        EXPECT_EQ(width, expected);
        EXPECT_EQ(height, 480);
    }
    EXPECT_EQ(pixweld_pipeline_output_size(pipeline, &input, nullptr, &width, &height), PIXWELD_ERROR_USAGE);
    pixweld_pipeline_destroy(pipeline);
}

TEST_F(CApi, MeasuresTheBytesThatAViewSpans) {
    std::size_t bytes = 1;
    const auto measure = [&](const char* format, std::int64_t height, std::int64_t pitch) {
        const pixweld_view view{sizeof view, nullptr, 6, height, pitch, format};
        return pixweld_view_bytes(&view, &bytes) == PIXWELD_OK ? static_cast<std::int64_t>(bytes) : -1;
    };
    EXPECT_EQ(measure("rgb24", 4, 0), 4 * 18);
    EXPECT_EQ(measure("rgb24", 4, -20), 3 * 20 + 18);
    EXPECT_EQ(measure("rgb24", 0, 20), 0);
    EXPECT_EQ(measure("yuv420p", 4, 16), 4 * 16 + 3 * 8 + 3);
    EXPECT_EQ(measure("rgb24", 4, 17), -1);
    EXPECT_EQ(measure("nv12", 4, -8), -1);

    pixweld_view wide{sizeof wide, nullptr, 6, 4, 16, "yuv420p"};
    wide.plane_pitch[0] = wide.plane_pitch[1] = 16;
    EXPECT_EQ(pixweld_view_bytes(&wide, &bytes), PIXWELD_OK);
    EXPECT_EQ(bytes, 7 * 16 + 3);
}

TEST_F(CApi, StaleAndForeignHandlesAreErrors) {
    pixweld_pipeline* gone = nullptr;
    const char* text = nullptr;
    ASSERT_EQ(pixweld_pipeline_create("gamma(2)", &gone), PIXWELD_OK);
    ASSERT_EQ(pixweld_pipeline_text(gone, &text), PIXWELD_OK);
    EXPECT_STREQ(text, "gamma(2)");
    ASSERT_EQ(pixweld_pipeline_destroy(gone), PIXWELD_OK);
    EXPECT_FAILS(pixweld_pipeline_text(gone, &text), PIXWELD_ERROR_USAGE, "destroyed");
    EXPECT_FAILS(pixweld_pipeline_destroy(gone), PIXWELD_ERROR_USAGE, "destroyed");
    EXPECT_FAILS(pixweld_pipeline_run(gone, nullptr, nullptr, 0, nullptr), PIXWELD_ERROR_USAGE, "destroyed");
    EXPECT_FAILS(pixweld_pipeline_text(nullptr, &text), PIXWELD_ERROR_USAGE, "null");
    EXPECT_FAILS(pixweld_buffer_destroy(reinterpret_cast<pixweld_buffer*>(invert)), PIXWELD_ERROR_USAGE,
                 "buffer");
    EXPECT_EQ(pixweld_pipeline_destroy(nullptr), PIXWELD_OK);

    pixweld_buffer* buffer = nullptr;
    void* data = nullptr;
    ASSERT_EQ(pixweld_buffer_create(100, PIXWELD_MEMORY_HOST, 0, &buffer, &data), PIXWELD_OK);
    std::memset(data, 1, 100);
    EXPECT_EQ(pixweld_buffer_destroy(buffer), PIXWELD_OK);
    EXPECT_FAILS(pixweld_buffer_destroy(buffer), PIXWELD_ERROR_USAGE, "destroyed");
    EXPECT_FAILS(pixweld_buffer_create(~std::size_t{0}, PIXWELD_MEMORY_HOST, 0, &buffer, &data),
                 PIXWELD_ERROR_MEMORY, "memory");
    EXPECT_EQ(buffer, nullptr);
}

TEST_F(CApi, WrongArgumentsAreErrorsAndWriteNothing) {
    const pixweld_view input = gray(source.data(), 4);
    const auto with = [&](const auto& change) {
        pixweld_view output = gray(target.data(), 4);
        change(output);
        return run(input, output);
    };
    constexpr pixweld_status usage = PIXWELD_ERROR_USAGE;
    EXPECT_FAILS(with([](auto& view) { view.width = 3; }), usage, "gives 4x1");
    EXPECT_FAILS(with([](auto& view) { view.height = -1; }), usage, "not a possible size");
    EXPECT_FAILS(with([](auto& view) { view.data = nullptr; }), usage, "no data");
    EXPECT_FAILS(with([](auto& view) { view.format = "grey"; }), usage, "unknown memory format");
    EXPECT_FAILS(with([](auto& view) { view.format = nullptr; }), usage, "either a format");
    EXPECT_FAILS(with([](auto& view) { view.type = "u8"; }), usage, "either a format");
    EXPECT_FAILS(with([](auto& view) { view.memory = 9; }), usage, "PIXWELD_MEMORY_");
    EXPECT_FAILS(with([](auto& view) { view.struct_size = 0; }), usage, "struct_size");
    EXPECT_FAILS(with([&](auto& view) { view.data = &source[1]; }), usage, "overlaps");
    EXPECT_FAILS(pixweld_pipeline_run(invert, &input, nullptr, 1, nullptr), usage, "'outputs' is null");

    pixweld_run_options options{.struct_size = sizeof options, .device = "tpu"};
    EXPECT_FAILS(run(input, gray(target.data(), 4), &options), usage, "unknown device");
    options = {.struct_size = sizeof options, .device = "gpu:63"};
    EXPECT_FAILS(run(input, gray(target.data(), 4), &options), PIXWELD_ERROR_DEVICE, "GPU");
    options = {.struct_size = sizeof options, .threads = std::int64_t{1} << 32};
    EXPECT_FAILS(run(input, gray(target.data(), 4), &options), usage, "threads");

    const pixweld_view inputs[] = {gray(source.data(), 2), gray(target.data(), 2)};
    const pixweld_view outputs[] = {gray(target.data(), 2), gray(&target[2], 2)};
    EXPECT_FAILS(pixweld_pipeline_run(invert, inputs, outputs, 2, nullptr), usage,
                 "output 0 of the batch overlaps input 1");
    EXPECT_THAT(target, testing::Each(7));

    pixweld_pipeline* wrong = invert;
    EXPECT_FAILS(pixweld_pipeline_create("median(4)", &wrong), PIXWELD_ERROR_PIPELINE, "column 8");
    EXPECT_EQ(wrong, nullptr);
    EXPECT_FAILS(pixweld_pipeline_create(nullptr, &wrong), usage, "null");
}

TEST_F(CApi, StructsOfALaterVersionWorkUnlessTheyUseWhatIsNew) {
    struct Later {
        pixweld_view view;
        std::int64_t added;
    };
    Later inputs[] = {{gray(source.data(), 2), 0}, {gray(&source[2], 2), 0}};
    Later outputs[] = {{gray(target.data(), 2), 0}, {gray(&target[2], 2), 0}};
    for (Later* each : {&inputs[0], &inputs[1], &outputs[0], &outputs[1]})
        each->view.struct_size = sizeof(Later);
    ASSERT_EQ(pixweld_pipeline_run(invert, &inputs[0].view, &outputs[0].view, 2, nullptr), PIXWELD_OK);
    EXPECT_THAT(target, ElementsAre(255, 245, 55, 0));

    outputs[1].added = 1;
    EXPECT_FAILS(pixweld_pipeline_run(invert, &inputs[0].view, &outputs[0].view, 2, nullptr),
                 PIXWELD_ERROR_USAGE, "later version");
    ASSERT_EQ(pixweld_pipeline_output(invert, &inputs[0].view, &outputs[1].view), PIXWELD_OK);
    EXPECT_EQ(outputs[1].added, 0);
    EXPECT_EQ(outputs[1].view.struct_size, sizeof(Later));
}

TEST_F(CApi, EachThreadHasItsOwnMessage) {
    const char* text = nullptr;
    EXPECT_FAILS(pixweld_pipeline_text(nullptr, &text), PIXWELD_ERROR_USAGE, "null");
    std::thread([] {
        EXPECT_STREQ(pixweld_last_error(), "");
        const char* name = nullptr;
        EXPECT_FAILS(pixweld_gpu_name(63, &name), PIXWELD_ERROR_DEVICE, "GPU");
    }).join();
    EXPECT_THAT(pixweld_last_error(), HasSubstr("null"));
}

TEST_F(CApi, RunsFilesAndReports) {
    const support::ScratchFolder scratch;
    const std::string good = scratch.path / "good.pgm";
    const std::string bad = scratch.path / "bad.pgm";
    const std::string output = scratch.path / "out";
    std::ofstream(good) << "P5 2 1 255 ab";
    std::ofstream(bad) << "P5 2 1 255 a";
    const char* const inputs[] = {good.c_str(), bad.c_str(), nullptr};
    const char* const options[] = {"suffix=_a=b", "recursive", "device=cpu", nullptr};
    pixweld_report* report = nullptr;
    EXPECT_FAILS(pixweld_pipeline_run_files(invert, inputs, output.c_str(), options, &report),
                 PIXWELD_ERROR_FILE, bad);
    EXPECT_THAT(support::contents(output + "/good_a=b.pgm"), testing::EndsWith("\x9e\x9d"));

    pixweld_totals totals{sizeof totals};
    pixweld_file_result file{sizeof file};
    ASSERT_EQ(pixweld_report_totals(report, &totals), PIXWELD_OK);
    EXPECT_THAT((std::vector{totals.files, totals.images, totals.failed, totals.skipped}),
                ElementsAre(2, 1, 1, 0));
    ASSERT_EQ(pixweld_report_file(report, 1, &file), PIXWELD_OK);
    EXPECT_EQ(file.input, bad);
    EXPECT_STREQ(file.status, "failed");
    EXPECT_THAT(file.error, HasSubstr("truncated"));
    EXPECT_FAILS(pixweld_report_file(report, 2, &file), PIXWELD_ERROR_USAGE, "no file 2");
    EXPECT_EQ(pixweld_report_destroy(report), PIXWELD_OK);
    EXPECT_FAILS(pixweld_report_totals(report, &totals), PIXWELD_ERROR_USAGE, "destroyed");

    for (const char* option : {"sufix=a", "in-place=no", "quality"}) {
        const char* const wrong[] = {option, nullptr};
        EXPECT_FAILS(pixweld_pipeline_run_files(invert, inputs, output.c_str(), wrong, &report),
                     PIXWELD_ERROR_USAGE, std::string(option, 5));
        EXPECT_EQ(report, nullptr);
    }
}

TEST_F(CApi, ReplacesInputsWithoutAnOutputAndCountsUnreadFiles) {
    const support::ScratchFolder scratch;
    std::ofstream(scratch.path / "a.pgm") << "P5 2 1 255 ab";
    for (const char* name : {"a.md", "b.md", "c.nef"}) std::ofstream(scratch.path / name) << "other";
    const char* const inputs[] = {scratch.path.c_str(), nullptr};
    pixweld_report* report = nullptr;
    EXPECT_FAILS(pixweld_pipeline_run_files(invert, inputs, nullptr, nullptr, &report), PIXWELD_ERROR_USAGE,
                 R"(the output has no name: give one, or replace the inputs with "in-place")");

    const char* const options[] = {"in-place", "allow-loss", "background=#102030", "device=cpu", nullptr};
    ASSERT_EQ(pixweld_pipeline_run_files(invert, inputs, nullptr, options, &report), PIXWELD_OK);
    EXPECT_THAT(support::contents(scratch.path / "a.pgm"), testing::EndsWith("\x9e\x9d"));
    pixweld_totals totals{sizeof totals};
    ASSERT_EQ(pixweld_report_totals(report, &totals), PIXWELD_OK);
    EXPECT_STREQ(totals.passed_over, "2 .md\n1 camera raw");
    EXPECT_EQ(pixweld_report_destroy(report), PIXWELD_OK);
}

}  // namespace
