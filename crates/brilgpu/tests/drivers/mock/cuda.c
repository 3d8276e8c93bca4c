// A mock of NVIDIA's driver. Its header checks the signatures, and gives the symbols their versions.

#include <cuda.h>

#define ERRORS(X)                                                                              \
    X(CUDA_ERROR_OUT_OF_MEMORY) X(CUDA_ERROR_NO_DEVICE) X(CUDA_ERROR_STUB_LIBRARY)             \
    X(CUDA_ERROR_DEVICE_UNAVAILABLE) X(CUDA_ERROR_INVALID_PTX) X(CUDA_ERROR_NOT_FOUND)         \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION) X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)                \
    X(CUDA_ERROR_ILLEGAL_ADDRESS) X(CUDA_ERROR_MISALIGNED_ADDRESS) X(CUDA_ERROR_LAUNCH_TIMEOUT) \
    X(CUDA_ERROR_UNKNOWN)

// A device's handle is not its index, and a context is a count of who has retained it.
enum { FIRST_HANDLE = 70, UNASKED_SHARED = 48 << 10 };
static int contexts[2];
static _Thread_local int *pushed;

static int current(void) { return pushed && *pushed ? pushed - contexts : -1; }

#include "devices.h"

static const struct { int major, minor, shared; } models[] = {{9, 0, 227 << 10}, {7, 5, 64 << 10}};
static bool started;

static int index_of(CUdevice device) {
    REQUIRE(started && device >= FIRST_HANDLE && device < FIRST_HANDLE + device_count());
    return device - FIRST_HANDLE;
}

__attribute__((destructor)) static void finish(void) {
    require_no_leaks();
    REQUIRE(!pushed && !contexts[0] && !contexts[1]);
}

CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0);
    started = true;
    return device_count() ? planned_error("init") : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    if (planned_error("init") == CUDA_ERROR_STUB_LIBRARY) return CUDA_ERROR_STUB_LIBRARY;
    return (*name = error_name(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version) { return *version = 12080, CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int *count) {
    REQUIRE(started);
    return *count = device_count(), CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index) {
    return index_of(*device = FIRST_HANDLE + index), CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device) {
    return snprintf(name, bytes, "Mock NVIDIA %d", index_of(device)), CUDA_SUCCESS;
}

static int attribute(CUdevice_attribute which, int device) {
    switch (which) {
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return 1024;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return 64;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y:
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return 65535;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return models[device].shared;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return 40 + device;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return models[device].major;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return models[device].minor;
    default: return -1;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    REQUIRE((*value = attribute(which, index_of(device))) >= 0);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    if (planned_error("retain")) return planned_error("retain");
    contexts[index_of(device)]++;
    return *context = (CUcontext)&contexts[index_of(device)], CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
    REQUIRE(contexts[index_of(device)]-- > 0 && !streams[index_of(device)].open);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    REQUIRE(!pushed && context);
    return pushed = (int *)context, CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    REQUIRE(pushed);
    *context = (CUcontext)pushed;
    return pushed = NULL, CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    REQUIRE(flags == CU_STREAM_NON_BLOCKING);
    return planned_error("stream") ?: create_stream((void **)stream);
}

CUresult cuStreamSynchronize(CUstream stream) { return wait_for(stream); }
CUresult cuCtxSynchronize(void) { return wait_for(own_stream()); }
CUresult cuStreamDestroy(CUstream stream) { return destroy_stream(stream); }
CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) { return allocate((void **)address, bytes); }
CUresult cuMemFree(CUdeviceptr address) { return release((void *)address); }

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return transfer("write", (void *)to, from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return transfer("read", to, (void *)from, bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return transfer("copy", (void *)to, (void *)from, bytes, stream);
}

CUresult cuModuleLoadDataEx(CUmodule *loaded, const void *ptx, unsigned count,
                            CUjit_option *options, void **values) {
    char *log = NULL, tool[256], said[TEXT] = "line 7; error: as the test asked";
    size_t log_bytes = 0;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = values[i];
        if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) log_bytes = (size_t)values[i];
    }
    if (own_stream()->fault) return own_stream()->fault;
    snprintf(tool, sizeof tool, "\"$CUDA_HOME/bin/ptxas\" -v -arch sm_%d%d \"$CODE\" -o /dev/null",
             models[current()].major, models[current()].minor);
    if (planned_error("load") || !inspect(ptx, strlen(ptx), tool, said)) {
        snprintf(log, log_bytes, "%s", said);
        return planned_error("load") ?: CUDA_ERROR_INVALID_PTX;
    }
    // CUDA 12.8 reads PTX up to 8.7.
    REQUIRE(atof(strstr(ptx, ".version") + strlen(".version")) < 8.75);
    Module *module = new_module(ptx);
    char *shared = strstr(said, " bytes smem");
    while (shared && shared[-1] != ' ') shared--;
    module->static_shared = shared ? atoi(shared) : 0;
    module->dynamic_shared_limit = UNASKED_SHARED - module->static_shared;
    return *loaded = (CUmodule)module, CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) { return unload((Module *)module); }

CUresult cuModuleGetFunction(CUfunction *function, CUmodule loaded, const char *name) {
    Module *module = (Module *)loaded;
    REQUIRE(module->device == current());
    char heading[300];
    snprintf(heading, sizeof heading, ".entry %s(", name);
    const char *at = strstr(module->description, heading);
    if (!at || planned_error("function")) return CUDA_ERROR_NOT_FOUND;
    for (const char *end = strchr(at, ')'); (at = strstr(at + 1, ".param .")) && at < end;)
        module->param_bytes[module->param_count++] = atoi(at + strlen(".param .u")) / 8;
    snprintf(module->name, sizeof module->name, "%s", name);
    return *function = (CUfunction)module, CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction function) {
    Module *kernel = (Module *)function;
    bool is_static = which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
    REQUIRE(kernel->device == current());
    REQUIRE(is_static || which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    return *value = is_static ? kernel->static_shared : kernel->dynamic_shared_limit, CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
    Module *kernel = (Module *)function;
    REQUIRE(kernel->device == current() && which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    REQUIRE(value + kernel->static_shared <= models[current()].shared);
    note("opt-in %d\n", value);
    return kernel->dynamic_shared_limit = value, CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned ix,
                        unsigned iy, unsigned iz, unsigned shared, CUstream stream, void **params,
                        void **extra) {
    REQUIRE(gx <= INT32_MAX && gy <= 65535 && gz <= 65535 && iz <= 64);
    const unsigned groups[] = {gx, gy, gz}, items[] = {ix, iy, iz};
    return launch((Module *)function, groups, items, shared, stream, params, extra);
}
