// Textures and surfaces are declared so that a file that has them compiles. A kernel that uses one
// is refused, and the file's other kernels run.
#pragma once

extern "C" __device__ void __nv_tex_surf_handler(void *);

#define __BG_FETCH(name)                                                                \
  template <class T, class... Place> __BG_DEVICE T name(unsigned long long, Place...) { \
    T value;                                                                            \
    __nv_tex_surf_handler(&value);                                                      \
    return value;                                                                       \
  }                                                                                     \
  template <class T, class... Place> __BG_DEVICE void name(T *value, Place...) {        \
    __nv_tex_surf_handler(value);                                                       \
  }
__BG_FETCH(tex1Dfetch) __BG_FETCH(tex1D) __BG_FETCH(tex2D) __BG_FETCH(tex3D)
__BG_FETCH(tex1DLayered) __BG_FETCH(tex2DLayered) __BG_FETCH(texCubemap) __BG_FETCH(tex2Dgather)
__BG_FETCH(surf1Dread) __BG_FETCH(surf2Dread) __BG_FETCH(surf3Dread)

#define __BG_SURFACE_WRITE(name)                                                \
  template <class T, class... Place> __BG_DEVICE void name(T value, Place...) { \
    __nv_tex_surf_handler(&value);                                              \
  }
__BG_SURFACE_WRITE(surf1Dwrite) __BG_SURFACE_WRITE(surf2Dwrite) __BG_SURFACE_WRITE(surf3Dwrite)
__BG_SURFACE_WRITE(surf1DLayeredwrite) __BG_SURFACE_WRITE(surf2DLayeredwrite)
