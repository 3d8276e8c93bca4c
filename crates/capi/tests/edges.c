/* Errors, null pointers, views, and handles freed early. */
#include <assert.h>
#include <brilgpu.h>
#include <stdio.h>
#include <string.h>

static void fails(BrilgpuError *error, const char *part) {
    assert(error && strstr(brilgpu_error_json(error), part));
    brilgpu_error_free(error);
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
    arg.kind = 99;
    fails(brilgpu_kernel_launch(kernel, &grid, &arg, 1, NULL), "kind");
    brilgpu_buffer_free(whole);
    brilgpu_buffer_free(part);
    brilgpu_kernel_free(kernel);
    puts("ok");
}
