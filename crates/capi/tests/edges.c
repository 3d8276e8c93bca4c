/* Errors, null pointers, views, and handles freed early. */
#include <assert.h>
#include <brilgpu.h>
#include <string.h>

static void fails(BrilgpuError *error, const char *part) {
    assert(error && strstr(brilgpu_error_json(error), part));
    brilgpu_error_free(error);
}

/* It ends by printing "ok" from a kernel, with no newline. */
static void host_code_and_data(void) {
    const char *source = "(data table (ptr.global i32) () 5)"
                         "(kernel k () (printf \"ok\"))"
                         "(function main ((n int)) (print (+ n 1)) (assert (> n 0)))";
    BrilgpuModule *module;
    BrilgpuDevice *device;
    BrilgpuProgram *program;
    BrilgpuKernel *kernel;
    BrilgpuBuffer *table;
    BrilgpuBytes *text;
    int32_t word;

    assert(strchr(brilgpu_version(), '.'));
    assert(!brilgpu_module_parse("sexp", source, strlen(source), NULL, &module));
    assert(!brilgpu_module_check(module) && !brilgpu_module_json(module, &text));
    assert(strstr(brilgpu_bytes_data(text), "\"functions\""));
    brilgpu_bytes_free(text);
    assert(!brilgpu_device_open("cpu", &device) && !brilgpu_device_info(device, &text));
    assert(strstr(brilgpu_bytes_data(text), "\"name\":\"cpu\""));
    brilgpu_bytes_free(text);
    assert(!brilgpu_device_run(device, module, (const char *[]){"41", NULL}, &text));
    assert(!strcmp(brilgpu_bytes_data(text), "42\n"));
    brilgpu_bytes_free(text);
    BrilgpuError *error = brilgpu_device_run(device, module, (const char *[]){"0", NULL}, &text);
    assert(!text && !strcmp(brilgpu_bytes_data(brilgpu_error_output(error)), "1\n"));
    fails(error, "assertion");
    assert(!brilgpu_program_load(device, module, &program));
    assert(!brilgpu_program_data(program, "table", &table));
    assert(!brilgpu_buffer_read(table, &word, sizeof word) && word == 5);
    assert(!brilgpu_program_kernel(program, "k", &kernel));
    BrilgpuGrid grid = {.axes = 1, .groups = {1}, .items = {1}};
    assert(!brilgpu_kernel_launch(kernel, &grid, NULL, 0, NULL));
    brilgpu_kernel_free(kernel);
    brilgpu_buffer_free(table);
    brilgpu_program_free(program);
    brilgpu_device_free(device);
    brilgpu_module_free(module);
}

int main(void) {
    const char *source = "(kernel k ((p (ptr i32))) (+= (at p (global_id.x)) 1))";
    BrilgpuModule *module;
    BrilgpuDevice *device;
    BrilgpuProgram *program;
    BrilgpuKernel *kernel;
    BrilgpuBuffer *whole, *part;
    BrilgpuBytes *code, *info;

    fails(brilgpu_module_parse("sexp", "\n(kernel", 8, NULL, &module), "\"line\":2");
    assert(!module);
    fails(brilgpu_module_parse(NULL, source, 1, NULL, &module), "null");
    fails(brilgpu_module_parse("sexp", source, 1, NULL, NULL), "null");
    fails(brilgpu_device_open("abacus", &device), "abacus");
    fails(brilgpu_device_sync(NULL), "null");
    brilgpu_kernel_free(NULL);

    assert(!brilgpu_module_parse("sexp", source, strlen(source), NULL, &module));
    assert(!brilgpu_module_build(module, "hsail", (const char *[]){"-O1", NULL}, &code, &info));
    assert(strlen(brilgpu_bytes_data(code)) == brilgpu_bytes_size(code));
    assert(strstr(brilgpu_bytes_data(info), "global_offset"));
    brilgpu_bytes_free(code);
    brilgpu_bytes_free(info);
    assert(!brilgpu_device_list(&info) && strstr(brilgpu_bytes_data(info), "\"interp\""));
    brilgpu_bytes_free(info);

    int32_t words[4] = {1, 2, 3, 4};
    assert(!brilgpu_device_open("interp", &device));
    assert(!brilgpu_program_load(device, module, &program));
    assert(!brilgpu_program_kernel(program, "k", &kernel));
    assert(!brilgpu_buffer_new(device, sizeof words, &whole));
    assert(!brilgpu_buffer_view(whole, 8, 8, &part));
    brilgpu_module_free(module);
    brilgpu_program_free(program);
    brilgpu_device_free(device);

    assert(!brilgpu_buffer_write(whole, words, sizeof words));
    fails(brilgpu_buffer_write(part, words, sizeof words), "not within");
    BrilgpuGrid grid = {.axes = 1, .groups = {1}, .items = {2}};
    BrilgpuArg arg = {.kind = BRILGPU_BUFFER, .pointer = part};
    double seconds = -1;
    assert(!brilgpu_kernel_launch(kernel, &grid, &arg, 1, &seconds) && seconds >= 0);
    assert(!brilgpu_buffer_read(whole, words, sizeof words));
    assert(words[1] == 2 && words[2] == 4 && words[3] == 5);
    grid.items[0] = 3;
    fails(brilgpu_kernel_launch(kernel, &grid, &arg, 1, NULL), "out-of-bounds");
    arg.element = BRILGPU_F32;
    fails(brilgpu_kernel_launch(kernel, &grid, &arg, 1, NULL), "holds `f32`");
    assert(brilgpu_buffer_size(part) == 8 && !brilgpu_buffer_read(part, NULL, 0));
    assert(brilgpu_buffer_address(part) == brilgpu_buffer_address(whole) + 8);
    arg.kind = 0;
    fails(brilgpu_kernel_launch(kernel, &grid, &arg, 1, NULL), "kind");
    brilgpu_buffer_free(whole);
    brilgpu_buffer_free(part);
    brilgpu_kernel_free(kernel);
    host_code_and_data();
}
