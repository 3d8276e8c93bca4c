#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include <check.h>

#if defined(__IMAGE_SUPPORT__) || defined(cl_khr_3d_image_writes) || defined(cl_amd_media_ops)
#error "an extension that we lack is advertised"
#endif

kernel void options() {
  half third = (half)(get_global_id(0) + 1) / 3;
  CHECK(as_ushort(third) == 0x3555);
  printf("%d %s %v2hld\n", TWICE(COUNT), __FAST_RELAXED_MATH__ ? "fast" : "", (int2)(1, -2));
}
