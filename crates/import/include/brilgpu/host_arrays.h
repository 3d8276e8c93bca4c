// The host's side of arrays, textures and surfaces. This is part of host.h.
#pragma once

typedef unsigned long long API(TextureObject_t), API(SurfaceObject_t);
typedef struct API(Array) *API(Array_t);
enum API(ChannelFormatKind) {
  API(ChannelFormatKindSigned), API(ChannelFormatKindUnsigned), API(ChannelFormatKindFloat),
};
enum API(TextureReadMode) { API(ReadModeElementType), API(ReadModeNormalizedFloat) };
enum {
  API(ResourceTypeArray), API(ResourceTypeLinear), API(ResourceTypePitch2D), API(AddressModeWrap),
  API(AddressModeClamp), API(AddressModeMirror), API(AddressModeBorder), API(FilterModePoint),
  API(FilterModeLinear), API(ArrayDefault),
  API(ArrayLayered), API(ArrayCubemap), API(ArraySurfaceLoadStore),
  API(BoundaryModeZero), API(BoundaryModeClamp), API(BoundaryModeTrap),
};
struct API(ChannelFormatDesc) { int x, y, z, w; API(ChannelFormatKind) f; };
struct API(TextureDesc) { int addressMode[3], filterMode, readMode, normalizedCoords; };
struct API(ResourceDesc) {
  int resType;
  union {
    struct { API(Array_t) array; } array;
    struct { void *devPtr; API(ChannelFormatDesc) desc; size_t sizeInBytes; } linear;
    struct {
      void *devPtr;
      API(ChannelFormatDesc) desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};

template <class T> API(ChannelFormatDesc) API(CreateChannelDesc)();
API(ChannelFormatDesc) API(CreateChannelDesc)(int, int, int, int, API(ChannelFormatKind));
STATUS API(MallocArray)(API(Array_t) *, const API(ChannelFormatDesc) *, size_t, size_t = 0,
                        unsigned = 0),
    API(FreeArray)(API(Array_t)), API(GetChannelDesc)(API(ChannelFormatDesc) *, API(Array_t)),
    API(Memcpy2DToArray)(API(Array_t), size_t, size_t, const void *, size_t, size_t, size_t,
                         API(MemcpyKind)),
    API(CreateTextureObject)(API(TextureObject_t) *, const API(ResourceDesc) *,
                             const API(TextureDesc) *, const void *),
    API(CreateSurfaceObject)(API(SurfaceObject_t) *, const API(ResourceDesc) *),
    API(DestroyTextureObject)(API(TextureObject_t)),
    API(DestroySurfaceObject)(API(SurfaceObject_t));

struct API(Extent) { size_t width, height, depth; };
struct API(Pos) { size_t x, y, z; };
struct API(PitchedPtr) { void *ptr; size_t pitch, xsize, ysize; };
struct API(Memcpy3DParms) {
  API(Array_t) srcArray, dstArray;
  API(Pos) srcPos, dstPos;
  API(PitchedPtr) srcPtr, dstPtr;
  API(Extent) extent;
  API(MemcpyKind) kind;
};

#define __BG_JOIN(a, b) a##b
#define __BG_MAKER(T, ...) T __BG_JOIN(make_, T)(__VA_ARGS__);
__BG_MAKER(API(Extent), size_t, size_t, size_t)
__BG_MAKER(API(Pos), size_t, size_t, size_t)
__BG_MAKER(API(PitchedPtr), void *, size_t, size_t, size_t)

STATUS API(Malloc3D)(API(PitchedPtr) *, API(Extent)), API(Memcpy3D)(const API(Memcpy3DParms) *),
    API(Malloc3DArray)(API(Array_t) *, const API(ChannelFormatDesc) *, API(Extent), unsigned = 0),
    API(MemcpyToArray)(API(Array_t), size_t, size_t, const void *, size_t, API(MemcpyKind));
