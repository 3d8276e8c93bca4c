// The device API that CUDA and HIP share.
//
// Names that start with `__bg_` or `__BG_` are our own. Everything ends in an LLVM instruction, an
// `llvm.nvvm` intrinsic or a `__nv_` function, which the importer turns into opcodes.
#pragma once

#include <brilgpu/qualifiers.h>

// The device's overloads must be declared before the C++ library sees these names.
#include <brilgpu/libc.h>
#include <brilgpu/maths.h>

#include <brilgpu/vectors.h>

#include <brilgpu/atomics.h>
#include <brilgpu/group.h>
#include <brilgpu/intrinsics.h>
#include <brilgpu/special.h>
#include <brilgpu/textures.h>
#include <brilgpu/warp.h>
