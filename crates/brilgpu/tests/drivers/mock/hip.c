// A mock of AMD's HIP runtime. Its header checks the signatures, and lays out the properties.

#define __HIP_PLATFORM_AMD__
#include <elf.h>
#include <hip/hip_runtime_api.h>

#define ERRORS(X)                                                                           \
    X(hipErrorOutOfMemory) X(hipErrorInvalidDevice) X(hipErrorNoBinaryForGpu)               \
    X(hipErrorNotFound) X(hipErrorLaunchOutOfResources) X(hipErrorIllegalAddress)           \
    X(hipErrorLaunchTimeOut) X(hipErrorUnknown)

static _Thread_local int chosen;

static int current(void) { return chosen; }

#include "devices.h"

enum { SHARED = 64 << 10, ABI_OF_CODE_OBJECT_5 = 3 };

// `machine` is the low byte of an ELF header's flags.
static const struct { const char *target; unsigned char machine; } models[] = {
    {"gfx90a:sramecc+:xnack-", 0x3f},
    {"gfx1100", 0x41},
};

static int index_of(hipDevice_t device) {
    REQUIRE(device >= 0 && device < device_count());
    return device;
}

__attribute__((destructor)) static void finish(void) {
    require_no_leaks();
    REQUIRE(chosen == 0);
}

hipError_t hipInit(unsigned flags) {
    REQUIRE(flags == 0);
    return device_count() ? planned_error("init") : hipErrorInvalidDevice;
}

const char *hipGetErrorName(hipError_t error) { return error_name(error) ?: "hipErrorUnknown"; }

hipError_t hipRuntimeGetVersion(int *version) {
    return *version = planned_error("version") ? 40421401 : 50731921, hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) { return *count = device_count(), hipSuccess; }
hipError_t hipDeviceGet(hipDevice_t *device, int i) { return *device = index_of(i), hipSuccess; }
hipError_t hipGetDevice(int *device) { return *device = chosen, hipSuccess; }
hipError_t hipSetDevice(int device) { return chosen = index_of(device), hipSuccess; }

hipError_t hipDeviceGetName(char *name, int bytes, hipDevice_t device) {
    return snprintf(name, bytes, "Mock AMD %d", index_of(device)), hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    memset(properties, '?', sizeof *properties);
    return strcpy(properties->gcnArchName, models[index_of(device)].target), hipSuccess;
}

static int attribute(hipDeviceAttribute_t which, int device) {
    switch (which) {
    case hipDeviceAttributeMaxThreadsPerBlock:
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
    case hipDeviceAttributeMaxBlockDimZ: return 1024;
    case hipDeviceAttributeMaxGridDimX: return INT32_MAX;
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ: return 65536;
    case hipDeviceAttributeMaxSharedMemoryPerBlock: return SHARED;
    case hipDeviceAttributeMultiprocessorCount: return 40 + device;
    default: return -1;
    }
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t which, int device) {
    REQUIRE((*value = attribute(which, index_of(device))) >= 0);
    return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    REQUIRE(flags == hipStreamNonBlocking);
    return planned_error("stream") ?: create_stream((void **)stream);
}

hipError_t hipStreamSynchronize(hipStream_t stream) { return wait_for(stream); }
hipError_t hipDeviceSynchronize(void) { return wait_for(own_stream()); }
hipError_t hipStreamDestroy(hipStream_t stream) { return destroy_stream(stream); }
hipError_t hipMalloc(void **address, size_t bytes) { return allocate(address, bytes); }
hipError_t hipFree(void *address) { return release(address); }

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t bytes, hipStream_t stream) {
    return transfer("write", to, from, bytes, stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    return transfer("read", to, from, bytes, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
    return transfer("copy", to, from, bytes, stream);
}

hipError_t hipModuleLoadDataEx(hipModule_t *loaded, const void *image, unsigned count,
                               hipJitOption *options, void **values) {
    int error = own_stream()->fault ?: planned_error("load");
    if (error) return error;
    const Elf64_Ehdr *elf = image;
    REQUIRE(count == 0 && !memcmp(elf->e_ident, ELFMAG, SELFMAG));
    REQUIRE(elf->e_type == ET_DYN && elf->e_machine == EM_AMDGPU);
    REQUIRE((elf->e_flags & 0xff) == models[current()].machine);
    // Only ROCm 6.3 and newer read a later one.
    REQUIRE(elf->e_ident[EI_ABIVERSION] <= ABI_OF_CODE_OBJECT_5);
    char metadata[TEXT];
    size_t bytes = elf->e_shoff + elf->e_shnum * elf->e_shentsize;
    REQUIRE(inspect(image, bytes, "llvm-readelf-22 --notes \"$CODE\"", metadata));
    return *loaded = (hipModule_t)new_module(metadata), hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t module) { return unload((Module *)module); }

// What follows the key's next use in the metadata, or null.
static const char *after(const char *at, const char *key) {
    if (!(at = strstr(at, key))) return NULL;
    at += strlen(key);
    return at + strspn(at, " ");
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t loaded, const char *name) {
    Module *module = (Module *)loaded;
    REQUIRE(module->device == current());
    const char *at = module->description;
    char descriptor[300];
    snprintf(descriptor, sizeof descriptor, " %s.kd\n", name);
    if (!strstr(at, descriptor) || planned_error("function")) return hipErrorNotFound;
    module->dynamic_shared_limit = SHARED - atoi(after(at, ".group_segment_fixed_size:"));
    while ((at = after(at, ".size:")) && strncmp(after(at, ".value_kind:"), "hidden", 6))
        module->param_bytes[module->param_count++] = atoi(at);
    snprintf(module->name, sizeof module->name, "%s", name);
    return *function = (hipFunction_t)module, hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz,
                                 unsigned ix, unsigned iy, unsigned iz, unsigned shared,
                                 hipStream_t stream, void **params, void **extra) {
    const unsigned groups[] = {gx, gy, gz}, items[] = {ix, iy, iz};
    for (int i = 0; i < 3; i++) REQUIRE((uint64_t)groups[i] * items[i] <= UINT32_MAX);
    return launch((Module *)function, groups, items, shared, stream, params, extra);
}
