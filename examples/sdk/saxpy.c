/* Runs the kernel of examples/saxpy.bril on the host's own arrays. */
#include <brilgpu.h>
#include <stdio.h>

static void check(BrilgpuError *error) {
    if (error) {
        fprintf(stderr, "%s\n", brilgpu_error_message(error));
        exit(1);
    }
}

int main(void) {
    BrilgpuModule *module;
    BrilgpuDevice *device;
    BrilgpuProgram *program;
    BrilgpuKernel *saxpy;
    check(brilgpu_module_load((const char *[]){"examples/saxpy.bril", NULL}, NULL, &module));
    check(brilgpu_device_open(NULL, &device));
    check(brilgpu_program_load(device, module, &program));
    check(brilgpu_program_kernel(program, "saxpy", &saxpy));

    float x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
    BrilgpuGrid grid = {.axes = 1, .groups = {1}, .items = {256}};
    BrilgpuArg args[] = {
        {.kind = BRILGPU_REAL, .real = 2},
        {.kind = BRILGPU_CONST_ARRAY, .pointer = x, .bytes = sizeof x},
        {.kind = BRILGPU_ARRAY, .pointer = y, .bytes = sizeof y},
        {.kind = BRILGPU_INTEGER, .integer = 4},
    };
    check(brilgpu_kernel_launch(saxpy, &grid, args, 4, NULL));
    printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);

    brilgpu_kernel_free(saxpy);
    brilgpu_program_free(program);
    brilgpu_device_free(device);
    brilgpu_module_free(module);
}
