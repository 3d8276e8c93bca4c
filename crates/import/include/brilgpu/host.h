// The host API, where `__BG_API` gives a name the vendor's prefix. Host code is only parsed, so
// these are declarations, and the constants need not have the vendor's values.
#pragma once

#pragma push_macro("API")
#pragma push_macro("STATUS")
#undef API
#undef STATUS
#define API __BG_API
#define STATUS API(Error_t)

typedef enum API(Error) {
  API(Success), API(ErrorInvalidValue), API(ErrorMemoryAllocation), API(ErrorOutOfMemory),
  API(ErrorInitializationError), API(ErrorInvalidConfiguration), API(ErrorInvalidDevice),
  API(ErrorInvalidDevicePointer), API(ErrorInvalidDeviceFunction), API(ErrorInsufficientDriver),
  API(ErrorNoDevice), API(ErrorNotReady), API(ErrorIllegalAddress), API(ErrorAssert),
  API(ErrorLaunchFailure), API(ErrorLaunchOutOfResources), API(ErrorLaunchTimeout),
  API(ErrorNotSupported), API(ErrorUnknown),
} STATUS;

STATUS API(GetLastError)(), API(PeekAtLastError)();
const char *API(GetErrorString)(STATUS), *API(GetErrorName)(STATUS);

// Devices.
struct __BG_DEVICE_PROPERTIES {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerBlockOptin,
      sharedMemPerMultiprocessor, memPitch, textureAlignment;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor,
      maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor,
      maxThreadsDim[3], maxGridSize[3], clockRate, memoryClockRate, memoryBusWidth, l2CacheSize,
      deviceOverlap, asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated,
      canMapHostMemory, computeMode, ECCEnabled, unifiedAddressing, managedMemory,
      concurrentManagedAccess, cooperativeLaunch, pciBusID, pciDeviceID, pciDomainID,
      pageableMemoryAccess;
};

typedef enum API(DeviceAttr) {
  __BG_ATTRIBUTE(MaxThreadsPerBlock), __BG_ATTRIBUTE(MaxSharedMemoryPerBlock),
  __BG_ATTRIBUTE(MaxSharedMemoryPerBlockOptin), __BG_ATTRIBUTE(MaxThreadsPerMultiProcessor),
  __BG_ATTRIBUTE(MaxBlockDimX), __BG_ATTRIBUTE(MaxBlockDimY), __BG_ATTRIBUTE(MaxBlockDimZ),
  __BG_ATTRIBUTE(MaxGridDimX), __BG_ATTRIBUTE(MaxGridDimY), __BG_ATTRIBUTE(MaxGridDimZ),
  __BG_ATTRIBUTE(MultiProcessorCount), __BG_ATTRIBUTE(MultiprocessorCount),
  __BG_ATTRIBUTE(ComputeCapabilityMajor), __BG_ATTRIBUTE(ComputeCapabilityMinor),
  __BG_ATTRIBUTE(WarpSize), __BG_ATTRIBUTE(ClockRate), __BG_ATTRIBUTE(MemoryClockRate),
  __BG_ATTRIBUTE(GlobalMemoryBusWidth), __BG_ATTRIBUTE(L2CacheSize), __BG_ATTRIBUTE(ComputeMode),
  __BG_ATTRIBUTE(Integrated), __BG_ATTRIBUTE(GpuOverlap), __BG_ATTRIBUTE(AsyncEngineCount),
  __BG_ATTRIBUTE(ConcurrentKernels), __BG_ATTRIBUTE(CooperativeLaunch),
  __BG_ATTRIBUTE(ManagedMemory), __BG_ATTRIBUTE(CanMapHostMemory),
  __BG_ATTRIBUTE(MemoryPoolsSupported), __BG_ATTRIBUTE(KernelExecTimeout),
  __BG_ATTRIBUTE(MaxRegistersPerBlock), __BG_ATTRIBUTE(MaxSharedMemoryPerMultiprocessor),
} API(DeviceAttribute_t);

enum API(ComputeMode) {
  API(ComputeModeDefault), API(ComputeModeExclusive), API(ComputeModeProhibited),
  API(ComputeModeExclusiveProcess),
};

enum API(Limit) { API(LimitStackSize), API(LimitPrintfFifoSize), API(LimitMallocHeapSize) };
enum API(FuncCache) {
  API(FuncCachePreferNone), API(FuncCachePreferShared), API(FuncCachePreferL1),
  API(FuncCachePreferEqual),
};

STATUS API(GetDeviceCount)(int *), API(GetDevice)(int *), API(SetDevice)(int),
    API(SetDeviceFlags)(unsigned), API(GetDeviceProperties)(__BG_DEVICE_PROPERTIES *, int),
    API(DeviceGetAttribute)(int *, API(DeviceAttr), int), API(DeviceSynchronize)(),
    API(ThreadSynchronize)(), API(DeviceReset)(), API(DriverGetVersion)(int *),
    API(RuntimeGetVersion)(int *), API(DeviceSetLimit)(API(Limit), size_t),
    API(DeviceGetLimit)(size_t *, API(Limit)), API(DeviceSetCacheConfig)(API(FuncCache)),
    API(DeviceCanAccessPeer)(int *, int, int), API(DeviceEnablePeerAccess)(int, unsigned),
    API(DeviceDisablePeerAccess)(int), API(DeviceGetStreamPriorityRange)(int *, int *),
    API(ProfilerStart)(), API(ProfilerStop)();

// Streams, events and graphs.
#define CUDART_CB
typedef struct __bg_stream *API(Stream_t);
typedef struct __bg_event *API(Event_t);
typedef struct __bg_graph *API(Graph_t), *API(GraphExec_t), *API(GraphNode_t);
constexpr API(Stream_t) API(StreamPerThread) = nullptr, API(StreamLegacy) = nullptr;

constexpr unsigned API(StreamDefault) = 0, API(StreamNonBlocking) = 1, API(EventDefault) = 0,
                   API(EventBlockingSync) = 1, API(EventDisableTiming) = 2,
                   API(DeviceScheduleAuto) = 0, API(DeviceScheduleBlockingSync) = 4,
                   API(DeviceBlockingSync) = 4, API(DeviceMapHost) = 8;
enum API(StreamCaptureMode) {
  API(StreamCaptureModeGlobal), API(StreamCaptureModeThreadLocal), API(StreamCaptureModeRelaxed),
};

STATUS API(StreamCreate)(API(Stream_t) *), API(StreamCreateWithFlags)(API(Stream_t) *, unsigned),
    API(StreamCreateWithPriority)(API(Stream_t) *, unsigned, int),
    API(StreamDestroy)(API(Stream_t)), API(StreamSynchronize)(API(Stream_t)),
    API(StreamQuery)(API(Stream_t)),
    API(StreamWaitEvent)(API(Stream_t), API(Event_t), unsigned = 0),
    API(StreamAddCallback)(API(Stream_t), void (*)(API(Stream_t), STATUS, void *), void *,
                           unsigned),
    API(StreamAttachMemAsync)(API(Stream_t), void *, size_t = 0, unsigned = 4),
    API(LaunchHostFunc)(API(Stream_t), void (*)(void *), void *);

STATUS API(EventCreate)(API(Event_t) *, unsigned = 0),
    API(EventCreateWithFlags)(API(Event_t) *, unsigned), API(EventDestroy)(API(Event_t)),
    API(EventRecord)(API(Event_t), API(Stream_t) = 0), API(EventSynchronize)(API(Event_t)),
    API(EventQuery)(API(Event_t)), API(EventElapsedTime)(float *, API(Event_t), API(Event_t));

STATUS API(StreamBeginCapture)(API(Stream_t), API(StreamCaptureMode)),
    API(StreamEndCapture)(API(Stream_t), API(Graph_t) *),
    API(GraphInstantiate)(API(GraphExec_t) *, API(Graph_t), ...),
    API(GraphLaunch)(API(GraphExec_t), API(Stream_t)), API(GraphDestroy)(API(Graph_t)),
    API(GraphExecDestroy)(API(GraphExec_t));

// Memory.
enum API(MemcpyKind) {
  API(MemcpyHostToHost), API(MemcpyHostToDevice), API(MemcpyDeviceToHost),
  API(MemcpyDeviceToDevice), API(MemcpyDefault),
};
constexpr unsigned API(HostAllocDefault) = 0, API(HostAllocPortable) = 1, API(HostAllocMapped) = 2,
                   API(HostAllocWriteCombined) = 4, API(HostRegisterDefault) = 0,
                   API(HostRegisterMapped) = 2, API(MemAttachGlobal) = 1, API(MemAttachHost) = 2,
                   API(MemAttachSingle) = 4;
constexpr int API(CpuDeviceId) = -1;

// A template that host code calls must have a body if its argument is a type of the file's own.
#define __BG_GENERIC(name, ...) \
  template <class T> STATUS API(name)(__VA_ARGS__) { return {}; }
__BG_GENERIC(Malloc, T **, size_t)
__BG_GENERIC(MallocHost, T **, size_t, unsigned = 0)
__BG_GENERIC(MallocManaged, T **, size_t, unsigned = 1)
__BG_GENERIC(MallocAsync, T **, size_t, API(Stream_t))
__BG_GENERIC(MallocPitch, T **, size_t *, size_t, size_t)
__BG_GENERIC(HostAlloc, T **, size_t, unsigned)
__BG_GENERIC(HostGetDevicePointer, T **, void *, unsigned)
__BG_GENERIC(GetSymbolAddress, void **, const T &)
__BG_GENERIC(MemcpyToSymbol, const T &, const void *, size_t, size_t = 0, API(MemcpyKind) = {})
__BG_GENERIC(MemcpyFromSymbol, void *, const T &, size_t, size_t = 0, API(MemcpyKind) = {})
__BG_GENERIC(MemcpyToSymbolAsync, const T &, const void *, size_t, size_t = 0,
             API(MemcpyKind) = {}, API(Stream_t) = 0)
__BG_GENERIC(MemcpyFromSymbolAsync, void *, const T &, size_t, size_t = 0, API(MemcpyKind) = {},
             API(Stream_t) = 0)

STATUS API(Free)(void *), API(FreeHost)(void *), API(FreeAsync)(void *, API(Stream_t)),
    API(HostRegister)(void *, size_t, unsigned), API(HostUnregister)(void *),
    API(MemGetInfo)(size_t *, size_t *), API(Memcpy)(void *, const void *, size_t, API(MemcpyKind)),
    API(MemcpyAsync)(void *, const void *, size_t, API(MemcpyKind), API(Stream_t) = 0),
    API(Memcpy2D)(void *, size_t, const void *, size_t, size_t, size_t, API(MemcpyKind)),
    API(MemcpyPeer)(void *, int, const void *, int, size_t), API(Memset)(void *, int, size_t),
    API(MemsetAsync)(void *, int, size_t, API(Stream_t) = 0),
    API(Memset2D)(void *, size_t, int, size_t, size_t),
    API(MemPrefetchAsync)(const void *, size_t, int, API(Stream_t) = 0);

// Kernels.
enum API(FuncAttribute) {
  API(FuncAttributeMaxDynamicSharedMemorySize), API(FuncAttributePreferredSharedMemoryCarveout),
};
struct API(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes;
};

__BG_GENERIC(LaunchKernel, T, dim3, dim3, void **, size_t = 0, API(Stream_t) = 0)
__BG_GENERIC(LaunchCooperativeKernel, T, dim3, dim3, void **, size_t = 0, API(Stream_t) = 0)
__BG_GENERIC(FuncSetAttribute, T, API(FuncAttribute), int)
__BG_GENERIC(FuncGetAttributes, API(FuncAttributes) *, T)
__BG_GENERIC(FuncSetCacheConfig, T, API(FuncCache))
__BG_GENERIC(OccupancyMaxPotentialBlockSize, int *, int *, T, size_t = 0, int = 0)
__BG_GENERIC(OccupancyMaxActiveBlocksPerMultiprocessor, int *, T, int, size_t)

#include <brilgpu/host_arrays.h>

#pragma pop_macro("API")
#pragma pop_macro("STATUS")
