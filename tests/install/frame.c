/* frame PIPELINE FORMAT WIDTH HEIGHT [OUTPUT_FORMAT] filters one frame from standard input to standard
 * output. */
#include <pixweld/pixweld.h>
#include <stdio.h>
#include <stdlib.h>

static void check(pixweld_status status) {
    if (status == PIXWELD_OK) return;
    fprintf(stderr, "%d: %s\n", (int)status, pixweld_last_error());
    exit(1);
}

static size_t allocate(pixweld_view* view, pixweld_buffer** buffer) {
    size_t bytes = 0;
    check(pixweld_view_bytes(view, &bytes));
    check(pixweld_buffer_create(bytes, PIXWELD_MEMORY_HOST, 0, buffer, &view->data));
    return bytes;
}

int main(int count, char** arguments) {
    if (count < 5) return 2;
    pixweld_pipeline* pipeline = NULL;
    pixweld_view input = {.struct_size = sizeof input, .format = arguments[2]};
    pixweld_view output = {.struct_size = sizeof output};
    input.width = atoi(arguments[3]);
    input.height = atoi(arguments[4]);
    check(pixweld_pipeline_create(arguments[1], &pipeline));
    check(pixweld_pipeline_output(pipeline, &input, &output));
    if (count > 5)
        output = (pixweld_view){sizeof output, .width = output.width, .height = output.height,
                                .format = arguments[5]};

    pixweld_buffer* source = NULL;
    pixweld_buffer* target = NULL;
    const size_t read = allocate(&input, &source);
    const size_t written = allocate(&output, &target);
    if (fread(input.data, 1, read, stdin) != read) return 2;
    check(pixweld_pipeline_run(pipeline, &input, &output, 1, NULL));
    fwrite(output.data, 1, written, stdout);
    check(pixweld_buffer_destroy(source));
    check(pixweld_buffer_destroy(target));
    check(pixweld_pipeline_destroy(pipeline));
    return 0;
}
